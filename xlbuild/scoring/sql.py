"""A scorecard as one standard SELECT.

Every column is cast, since a table that was loaded from a CSV may hold its numbers as text, and blanks as ''.
"""

import math
import re
from collections.abc import Iterator, Sequence

from xlbuild.errors import printable
from xlbuild.formula import Kind, Scalar, as_text
from xlbuild.formula.values import ERROR_TEXTS
from xlbuild.reading import folded, tidy
from xlbuild.reading.numbers import readings
from xlbuild.reading.spelling import BLANKS
from xlbuild.scoring.card import Card, Rule, Variable
from xlbuild.scoring.cases import Cases
from xlbuild.sheets.card.points import BLANK, RANGE

TABLE = "applicants"
_BLANK_WORDS = (*BLANKS, *ERROR_TEXTS)

Branch = tuple[str, float]  # a condition, and its points


def select(card: Card, cases: Cases, table: str, workbook: str) -> str:
    """The columns are named as the cases have them."""
    remark = f"-- The scorecard in {printable(workbook)}. An unseen level gets 0 points, which is neutral."
    lines = [f"SELECT {_shown(cases)},", f"  {remark}", f"  {_number(card.base_points)}"]
    for variable in card.variables:
        column, blanks = f"a.{_name(cases.headers[variable.column.name])}", cases.blanks(variable.column)
        branches = _levels if variable.column.kind == Kind.TEXT else _numbers
        lines.append(f"  + CASE -- {printable(variable.label)}")
        lines += [f"      WHEN {test} THEN {_number(points)}" for test, points in branches(variable, column, blanks)]
        lines += ["      ELSE 0", "    END"]
    return "\n".join([*lines, "  AS score", f"FROM {'.'.join(map(_name, table.split('.')))} a;", ""])


def _shown(cases: Cases) -> str:
    """The ID, or else every column. One that is itself called score is renamed."""
    headers = [cases.identifier] if cases.identifier else [each for each in cases.cells.headers if each]
    if not cases.identifier and "score" not in map(folded, headers):
        return "a.*"
    return ", ".join(f"a.{_name(each)}" + (" AS given_score" if folded(each) == "score" else "") for each in headers)


def _numbers(variable: Variable, column: str, blanks: Sequence[str]) -> Iterator[Branch]:
    text, number = f"LOWER({_trimmed(column)})", f"CAST({column} AS DOUBLE PRECISION)"
    blank, codes = _blank_points(variable), [rule for rule in variable.rules if rule.kind not in (BLANK, RANGE)]
    yield f"{column} IS NULL OR {_among(text, _spellings([*_BLANK_WORDS, *blanks]))}", blank
    for rule in (rule for rule in codes if isinstance(rule.value, str | bool)):
        yield _among(text, _spellings([as_text(rule.value)])), rule.points
    yield _is_no_number(text), 0  # a cast would refuse it, or take it for 0
    if missing := [next(iter(found.values())) for each in blanks if (found := readings(each))]:
        yield f"{number} IN ({', '.join(map(_number, missing))})", blank
    for rule in codes:
        if isinstance(rule.value, int | float):
            yield f"{number} = {_number(rule.value)}", rule.points
    reached = -math.inf
    for rule in sorted((rule for rule in variable.rules if rule.kind == RANGE), key=lambda each: each.bounds):
        lower, upper = rule.bounds
        tests = [f"{number} >= {_number(lower)}"] if lower > reached or (-math.inf < lower < upper == math.inf) else []
        tests += [f"{number} < {_number(upper)}"] if upper < math.inf else []
        yield " AND ".join(tests) or f"{column} IS NOT NULL", rule.points
        reached = upper


def _is_no_number(text: str) -> str:
    """Standard SQL has no pattern for a number, so this takes away all that one may hold."""

    def without(marks: str) -> str:
        return "REPLACE(" * len(marks) + text + "".join(f", '{mark}', '')" for mark in marks)

    has_inner_minus = f"({text} LIKE '_%-%' AND {text} NOT LIKE '%e-%')"
    return f"{without('0123456789.+-e')} <> '' OR {without('.+-e')} = '' OR {has_inner_minus}"


def _levels(variable: Variable, column: str, blanks: Sequence[str]) -> Iterator[Branch]:
    rules = [rule for rule in variable.rules if rule.kind != BLANK]
    text, known = _trimmed(column), {folded(as_text(rule.value)) for rule in rules}
    if any(" " in level for level in known):  # runs of up to four spaces
        text = f"REPLACE(REPLACE({text}, '  ', ' '), '  ', ' ')"
    words = [*(word for word in _BLANK_WORDS if folded(word) not in known), *blanks]
    yield f"{column} IS NULL OR {_among(f'LOWER({text})', _spellings(_as_floats_too(words)))}", _blank_points(variable)
    groups: dict[tuple[str, float], list[Rule]] = {}
    for rule in rules:
        groups.setdefault((rule.bin, rule.points), []).append(rule)
    for (_, points), group in groups.items():
        levels = _as_floats_too([tidy(as_text(rule.value)) for rule in group], known)
        yield _among(text, levels) if variable.is_exact else _among(f"LOWER({text})", _spellings(levels)), points


def _blank_points(variable: Variable) -> float:
    return next((rule.points for rule in variable.rules if rule.kind == BLANK), 0)


def _as_floats_too(levels: list[str], known: set[str] | None = None) -> list[str]:
    """A column of floats spells the code 3 as 3.0."""
    floats = (f"{level}.0" for level in levels if re.fullmatch(r"0|-?[1-9]\d*", level))
    return [*levels, *(each for each in floats if each not in (known or ()))]


def _spellings(levels: Sequence[str]) -> list[str]:
    """As LOWER may give them. In SQLite it leaves all but ASCII letters as they are."""
    forms = (form for each in levels for form in (each.lower(), each, each.upper(), each.title(), each.capitalize()))
    return list(dict.fromkeys(re.sub("[A-Z]+", lambda letters: letters[0].lower(), form) for form in forms))


def _among(text: str, levels: Sequence[str]) -> str:
    literals = ("'" + level.replace("'", "''") + "'" for level in levels)
    return f"{text} IN ({', '.join(literals)})"


def _trimmed(column: str) -> str:
    return f"TRIM(CAST({column} AS VARCHAR(1000)))"


def _name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _number(number: Scalar) -> str:
    assert isinstance(number, int | float)
    return repr(number + 0.0).removesuffix(".0")
