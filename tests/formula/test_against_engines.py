"""Rendering and evaluation cannot drift apart: spreadsheet programs calculate the text, numpy the values."""

import random

import numpy as np
import pytest
from support import Opened, save

from xlbuild.checking.lint import lint
from xlbuild.checking.stored import Error
from xlbuild.formula import Literal, functions, join, ones
from xlbuild.formula import functions as f
from xlbuild.formula.nodes import NEGATE, OPERATORS, Call, Function
from xlbuild.xlsx import Book
from xlbuild.xlsx.styles import FORMULA

ENGINES = ["ironcalc", "libreoffice", "gnumeric"]
ROWS, COLUMNS = 4, 3
FILLED, DOWN, SQUARE, ONE = (ROWS, COLUMNS), (ROWS, 1), (COLUMNS, COLUMNS), (1, 1)


class Bench:
    def __init__(self):
        self.book = Book("Bench", ["Inputs", "The formulas"])
        self.cases = []
        put, numbers = self.book.sheets["Inputs"].put, np.random.default_rng(3)
        self.matrix = put(1, 1, numbers.normal(size=FILLED).round(2), FORMULA, FILLED)
        self.column = put(1, 5, [0.5, -2, 0, 3], FORMULA, DOWN)
        self.row = put(6, 1, [2, -1.5, 0.25], FORMULA, (1, COLUMNS))
        self.cell = put(6, 5, 1.75, FORMULA)
        self.words = put(1, 6, ["Owner", 'a"<b>*', "OWNER", "rent"], FORMULA, DOWN)
        self.mixed = put(1, 7, [4, "word", None, -1], FORMULA, DOWN)
        self.counter = put(1, 8, [1, 2, 3, 9], FORMULA, DOWN)
        self.tails = put(1, 9, [-30, -8, 6, 1000], FORMULA, DOWN)
        self.ties = put(1, 10, [3, 1, 3, 3], FORMULA, DOWN)

    def add(self, expr, shape):
        ref = self.book.sheets["The formulas"].put(2 + 5 * len(self.cases), 2, expr, FORMULA, shape)
        self.cases.append(self.book.places[ref.key])

    def disagreements(self, path, engine):
        stored, live = Opened(save(self.book, path)), Opened(path, engine)
        assert list(lint(stored.book)) == []
        texts = {formula.place.row: formula.text for formula in stored.book.sheets["The formulas"].formulas}
        return [
            (texts[place.row], ours, theirs)
            for place in self.cases
            for ours, theirs in zip(stored.cells(place), live.cells(place), strict=True)
            if not same(ours, theirs)
        ]


def same(ours, theirs):
    if isinstance(ours, Error) or isinstance(theirs, Error):
        return isinstance(ours, Error) and isinstance(theirs, Error)
    if isinstance(ours, str):
        return ours == (theirs or "")
    return not isinstance(theirs, str) and theirs == pytest.approx(float(ours), rel=1e-9, abs=1e-12)


def every_function(b):
    x, c, word, mixed = b.matrix.each, b.column.each, b.words.each, b.mixed.each
    gram = f.MMULT(f.TRANSPOSE(b.matrix), b.matrix)
    for operator in OPERATORS.values():
        yield operator(f.ABS(x), c), FILLED
    for function in (f.ABS, f.EXP, f.INT, f.LN, f.NORMSDIST, f.SQRT, f.TANH, NEGATE):
        yield function(x), FILLED
        if function is not f.NORMSDIST:
            yield function(b.matrix * b.matrix), FILLED
    yield from [
        (f.ROUND(x * 3.3, 1), FILLED),
        (f.ROUND(c, 0), DOWN),
        (f.DATE(2020, b.counter.each, 29) - f.DATE(1900, 3, 1), DOWN),
        (f.PI() * b.column, DOWN),
        (f.LN(f.NORMSDIST(b.tails.each)), DOWN),
        (f.EXP(-b.tails), DOWN),
        (f.TANH(b.tails), DOWN),
        (-(Literal(2) ** 2) + (-Literal(2)) ** 2 * Literal(2) ** Literal(3) ** -2, ONE),
        (word.eq("owner"), DOWN),
        (word.eq('a"<b>*'), DOWN),
        (word.ne("a*"), DOWN),
        (mixed.eq(""), DOWN),
        (mixed.eq(0), DOWN),
        (mixed > 1000, DOWN),
        (mixed + 1, DOWN),
        (mixed, DOWN),
        (join(word, " ", c, "%"), DOWN),
        (f.LEN(word), DOWN),
        (f.EXACT(word, "Owner"), DOWN),
        (f.EXACT(mixed, "word"), DOWN),
        (f.SUMPRODUCT(ones(f.EXACT(b.words, "OWNER"))), ONE),
        (f.TRIM(b.words), DOWN),
        (f.FIND("n", f.MID(word, 2, 3)), DOWN),
        (f.UPPER(word), DOWN),
        (f.MOD(b.tails.each, 7), DOWN),
        (f.SUBSTITUTE(mixed, "o", "-"), DOWN),
        (f.ROWS(b.matrix), ONE),
        (f.TRIM(join("  ", mixed, "  a ")), DOWN),
        (f.LEN("x" * 600), ONE),
        (f.LEFT(word, 3), DOWN),
        (f.ISNUMBER(mixed), DOWN),
        (f.ISNUMBER(f.LN(c)), DOWN),
        (f.NOT(c > 0), DOWN),
        (f.IF(c > 0, word, x), FILLED),
        (f.IF(f.LN(c) > 0, 1, 0), DOWN),
        (f.IF(b.cell > 0, b.row, 0), (1, COLUMNS)),
        (f.IF(b.cell < 0, b.row, 0), (1, COLUMNS)),
        (f.IF(b.matrix > 0, b.matrix, 0), FILLED),
        (f.IFERROR(f.LN(c), "none"), DOWN),
        (f.IFERROR(f.LN(b.tails), 7), DOWN),
        (f.IFERROR(f.MINVERSE(gram * 0), "none"), SQUARE),
        (f.AND(x > 0, c > 0), FILLED),
        (f.OR(f.LN(c) > 0, x > 0), FILLED),
        (f.AND(b.matrix > -9), ONE),
        (f.COUNT(b.mixed, b.row), ONE),
        (f.COUNT(mixed, c), DOWN),
        (f.COUNTA(b.mixed), ONE),
        (f.COUNTIF(b.mixed, "<>"), ONE),
        (f.SUM(b.mixed), ONE),
        (f.MAX(x, 0), FILLED),
        (f.MIN(b.matrix.each_row), DOWN),
        (f.MAX(b.words), ONE),
        (f.MAX(f.ABS(b.matrix)), ONE),
        (f.SUMPRODUCT(b.row, b.matrix.each_row), DOWN),
        (f.SUMPRODUCT(b.mixed, f.SQRT(b.counter)), ONE),
        (f.SUMPRODUCT(ones(b.words.eq(word))), DOWN),
        (f.SUMPRODUCT(b.row[0, 1:], b.matrix[:, :2].each_row), DOWN),
        (f.INDEX(b.row, 1, b.counter.each), DOWN),
        (f.INDEX(b.matrix.each_row, 1, b.counter.each), DOWN),
        (f.INDEX(b.words, 2, 1), ONE),
        (f.SUMPRODUCT(f.INDEX_COLUMN(b.matrix, 0, b.counter.each) * 2), DOWN),
        (f.COLUMN(b.matrix[0, 1]), ONE),
        (f.CLEAN(b.words.each), DOWN),
        (f.SUMPRODUCT(ones(f.SUBSTITUTE(f.UPPER(b.words), "E", "").eq(f.UPPER(b.words)))), ONE),
        (f.RIGHT(b.words.each, 2), DOWN),
        (f.MATCH(1, (b.column < 0) * 1, 0), ONE),
        (f.MATCH(f.MAX(b.matrix.each_row), b.matrix.each_row, 0), DOWN),
        (f.MATCH(77, b.column, 0), ONE),
        (f.ROW(b.row[0, 0]), ONE),
        (f.SUMPRODUCT(f.ROW(b.column), b.column), ONE),
        (f.MINVERSE(gram), SQUARE),
        (f.MINVERSE(f.MMULT(f.TRANSPOSE(b.column), b.column)), ONE),
        (f.MMULT(f.TRANSPOSE(b.matrix), b.matrix * b.column), SQUARE),
        (b.column + b.row, FILLED),
        (f.NORMSINV(f.ABS(x) / 3), FILLED),
        (f.CHIDIST(f.ABS(x) * 9, b.counter.each - 1), FILLED),
        (f.FIXED(b.tails.each * 1.2345, 1), DOWN),
        (f.FIXED(f.ABS(c), 0), DOWN),
        (f.SMALL(b.mixed, b.counter.each), DOWN),
        (f.LARGE(b.matrix, b.counter.each), DOWN),
        (f.SMALL(f.IF(b.column > 0, b.tails, ""), 2), ONE),
        (f.PERCENTILE(b.matrix, b.counter.each / 9), DOWN),
        (f.PERCENTILE(f.IF(b.column >= 0, b.tails, ""), 0.3), ONE),
        (f.RANK(b.ties.each, b.ties), DOWN),
        (f.MATCH(c + 1, b.counter, 1), DOWN),
        (f.SUMIF(b.ties, b.counter.each, b.mixed), DOWN),
        (f.FREQUENCY(f.IF(b.column >= 0, b.ties, ""), b.counter), DOWN),
        (f.RUNNING_TOTAL(mixed), DOWN),
        (b.matrix - b.row, FILLED),
    ]


def functions_in(expr):
    if isinstance(expr, Call):
        yield expr.function
        for argument in expr.arguments:
            yield from functions_in(argument)


def test_every_function_in_the_table_has_a_case():
    table = {each for each in vars(functions).values() if isinstance(each, Function)} | {*OPERATORS.values(), NEGATE}
    assert table == {function for expr, _ in every_function(Bench()) for function in functions_in(expr)}


@pytest.mark.parametrize("engine", ENGINES)
def test_every_function(tmp_path, engine):
    bench = Bench()
    for expr, shape in every_function(bench):
        if engine != "gnumeric" or f.INDEX_COLUMN not in functions_in(expr):  # it has no such form
            bench.add(expr, shape)
    assert bench.disagreements(tmp_path / "bench.xlsx", engine) == []


def random_expression(choose, leaves, depth, filled):
    """It stays off the ground where programs differ among themselves, which docs/architecture.md lists."""
    if depth == 0 or choose.random() < 0.15:
        return choose.choice([*leaves, Literal(choose.choice([-3, -0.5, 0, 1, 2, 1e-7]))])

    def inner():
        return random_expression(choose, leaves, depth - 1, filled)

    def condition():
        return OPERATORS[choose.choice(["<", "<=", ">", ">=", "=", "<>"])](choose.choice(leaves), inner() + 0.1234)

    makers = [
        *[lambda: OPERATORS[choose.choice("+-*/")](inner(), inner())] * 5,
        lambda: inner() ** choose.choice([2, 3, -1]),
        lambda: -(inner() + choose.choice(leaves)),
        lambda: -choose.choice(leaves),
        lambda: -inner(),
        lambda: choose.choice([f.ABS, f.LN, f.SQRT, f.TANH])(inner()),
        lambda: choose.choice([f.EXP, f.NORMSDIST] if filled else [f.EXP])(3 * f.TANH(inner())),
        lambda: condition() * inner(),
        lambda: f.IF(condition(), inner(), inner()),
        lambda: f.IFERROR(inner(), inner()),
    ]
    if filled:
        makers += [
            lambda: choose.choice([f.MAX, f.MIN, f.SUM])(inner(), inner()),
            lambda: f.IF(choose.choice([f.AND, f.OR])(f.NOT(condition()), leaves[0] > 0), inner(), inner()),
        ]
    return choose.choice(makers)()


@pytest.mark.parametrize("engine", ENGINES)
def test_random_expressions(tmp_path, engine):
    choose, b = random.Random(20), Bench()
    cells = [b.matrix.each, b.column.each, b.row.each, b.cell, f.SUMPRODUCT(b.row, b.matrix.each_row)]
    ranges = [b.matrix, b.cell, b.matrix * b.column, f.MMULT(b.matrix, f.MMULT(f.TRANSPOSE(b.matrix), b.matrix))]
    for _ in range(400):
        b.add(random_expression(choose, cells, 4, filled=True), FILLED)
        b.add(b.matrix + random_expression(choose, ranges, 3, filled=False), FILLED)
    assert b.disagreements(tmp_path / "bench.xlsx", engine) == []
