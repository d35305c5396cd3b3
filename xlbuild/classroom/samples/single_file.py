"""One worksheet for everyone, in which formulas draw a sample from the ID that the student types.

A formula cannot try again, so every sample holds a core of rows that can be fitted by themselves: more
rows never bring back separation or collinearity.
"""

import math
import string
from dataclasses import dataclass

import numpy as np

from xlbuild.classroom.names import STUDENT_ID
from xlbuild.classroom.samples.chance import Positions, shuffled, uniform
from xlbuild.classroom.samples.population import Population, Sample
from xlbuild.errors import InputError, OptionError
from xlbuild.formula import Expr, Place, Ref, Values
from xlbuild.formula.functions import FIND, IF, IFERROR, INDEX, LEN, MID, MOD, SUMPRODUCT, TRIM, UPPER
from xlbuild.layout import HEADER_ROW, Grid, heading, repeat_header
from xlbuild.xlsx import Book, Sheet, styles

DRAW, POOL = "Draw", "Pool"
LARGEST_POOL, LONGEST_ID = 20_000, 64
ALPHABET = string.digits + string.ascii_uppercase + "@._-+/ "
DRAWN = Ref("drawn rows")  # the sample's rows of the pool, and then the new case's


def find_core(population: Population) -> list[int]:
    """The reference sample, less all the rows that it can spare."""
    core = population.reference.rows
    for size in [len(core) >> halvings for halvings in range(1, len(core).bit_length())]:
        for start in reversed(range(0, len(core), size)):
            fewer = np.delete(core, np.s_[start : start + size])
            try:
                population.fit(fewer)
            except InputError:
                continue
            core = fewer
        if len(core) <= population.sample_size / 20:
            break
    return [int(position) for position in core]


def pool_rows(population: Population, core: list[int]) -> list[int]:
    """The core, then a prime number of other rows: steps of any size round those never meet a row twice."""
    order = shuffled(len(population), population.seed, "pool")
    others = order[~np.isin(order, core)][:LARGEST_POOL]
    primes = (n for n in range(len(others), 6, -1) if all(n % d for d in range(2, math.isqrt(n) + 1)))
    count = next(primes, 0)
    if not 1 < population.sample_size - len(core) < count:
        raise OptionError(
            f"--single-file cannot draw different samples of {population.sample_size:,} from these "
            f"{len(population):,} rows. Choose another size with --rows, or leave out --single-file.",
            option="single_file",
            values=[False],
        )
    return core + [int(position) for position in others[:count]]


@dataclass(frozen=True, eq=False)
class Pool:
    population: Population
    core: list[int]
    rows: Positions

    def sample(self, student: str) -> Sample:
        """By the worksheet's own formulas."""
        book = Book("", [DRAW, POOL])
        book.sheets[DRAW].put(1, 9, student, styles.INPUT, name=STUDENT_ID)
        self.describe_draw(book)
        drawn = self.rows[book.calculate()[DRAWN.key].numbers.ravel().astype(np.intp) - 1]
        return Sample(drawn[:-1], self.population.case_from(drawn[-1]))

    def describe_draw(self, book: Book) -> None:
        sheet, core, seed = book.sheets[DRAW], len(self.core), self.population.seed
        count = len(self.rows) - core
        heading(sheet, "The draw", "These formulas turn your ID into rows of the Pool sheet. Leave them as they are.")
        letters = Grid(sheet, HEADER_ROW, LONGEST_ID, column=4)
        place, typed = letters.count("Place in the ID").each, TRIM(STUDENT_ID)
        # Programs disagree on where FIND finds an empty text, so it is never asked to.
        code = IF(place > LEN(typed), 0, IFERROR(FIND(MID(UPPER(typed), place, 1), ALPHABET), 0))
        codes = letters.add("Its code", code, styles.FORMULA)
        keys = []
        for name, lowest in [("a", 1), ("b", 0), ("c", 1), ("d", 0)]:
            multipliers = np.floor(uniform(LONGEST_ID, seed, "multipliers", name) * 100_000)
            total = SUMPRODUCT(codes, letters.add(f"Multiplier {name}", multipliers, styles.RECORD))
            keys.append(
                sheet.put(HEADER_ROW - 1, letters.column - 1, lowest + MOD(total, count - lowest), styles.FORMULA)
            )
        a, b, c, d = keys
        book.sheets[POOL].put(HEADER_ROW, 1, "Shuffle", styles.HEADER)
        shuffle = book.sheets[POOL].put(HEADER_ROW + 1, 1, shuffled(count, seed, "shuffle"), styles.RECORD, (count, 1))
        grid = Grid(sheet, HEADER_ROW, self.population.sample_size + 1)
        number = grid.count("No.").each
        other = core + 1 + MOD(c * INDEX(shuffle, 1 + MOD(a * number + b, count), 1) + d, count)
        drawn = IF(LEN(typed).eq(0), "", IF(number <= core, number, other))
        grid.add("Row of the pool", drawn, styles.FORMULA, DRAWN)
        repeat_header(sheet, columns=0)

    def describe(self, sheet: Sheet, columns: dict[str, tuple[str, Values]], formats: dict[str, str]) -> dict[str, Ref]:
        """`columns` has a header and the whole file's values for each key."""
        self.describe_draw(sheet.book)
        heading(sheet, "The pool", "Every student's sample is drawn from these rows. Leave them as they are.")
        grid = Grid(sheet, HEADER_ROW, len(self.rows), column=2)
        repeat_header(sheet, columns=0)
        sheet.printed = Place(POOL, 1, 1, 50, 1 + len(columns))
        return {
            key: grid.add(header, values[self.rows], styles.RECORD.showing(formats.get(key, "General")))
            for key, (header, values) in columns.items()
        }


def looked_up(column: Ref, row: Expr) -> Expr:
    """Empty until there is an ID, and where the pool is empty, which INDEX alone would show as 0."""
    found = INDEX(column, row, 1)
    return IF(row.eq(""), "", IF(found.eq(""), "", found))
