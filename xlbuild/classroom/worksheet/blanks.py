"""How a worksheet places its blocks: the tasks' cells stand out and bear their numbers, and given formulas wait."""

from collections.abc import Sequence
from dataclasses import replace

from xlbuild.classroom.samples.single_file import DRAWN
from xlbuild.classroom.worksheet.guide import TO_FILL
from xlbuild.families.lesson import Task
from xlbuild.formula import Expr, Ref, Values
from xlbuild.formula.functions import COUNT, IF, IFERROR
from xlbuild.xlsx import Block, Book, Role
from xlbuild.xlsx.book import shaped

_WORKED_SHEETS = ("Data", "Model", "Weights", "Nodes", "Results", "Predict")


def to_fill(book: Book, task: Task) -> list[Block]:
    """A constant column is given."""
    return [block for block in book.leaves(*task.ranges) if block.reads]


class Blanks:
    """`solved` has the same layout, and tells which blocks rest on which."""

    def __init__(self, solved: Book, tasks: Sequence[Task], cleared: Sequence[Task] = ()) -> None:
        self._numbers = {block.key: n for n, task in enumerate(tasks, start=1) for block in to_fill(solved, task)}
        self._awaited = _waiting(solved, set(self._numbers))
        self._cleared = {block.key for task in cleared for block in to_fill(solved, task)}

    def placed(self, block: Block) -> Block:
        if block.key in self._numbers:
            block = replace(block, style=TO_FILL.showing(block.style.number_format))
        elif block.part_of and block.part_of.key in self._numbers and isinstance(block.content, Values):
            words, number = block.content.item(), self._numbers[block.part_of.key]
            numbered = f"Task {number}\n{words}" if block.role is Role.NOTE else f"{words} (task {number})"
            return replace(block, content=Values.of([[numbered]]))
        if block.key in self._cleared:
            return replace(block, content=shaped(None, block.place.shape))
        if block.key in self._awaited and isinstance(block.content, Expr):
            awaited = self._awaited[block.key]
            return replace(block, content=IF(COUNT(*awaited).eq(len(awaited)), IFERROR(block.content, ""), ""))
        return block


def _waiting(book: Book, open_blocks: set[str]) -> dict[str, list[Ref]]:
    """For each given formula that rests on cells still to fill, the last cells of the nearest of those."""
    blocks = book.blocks
    found: dict[str, dict[str, None]] = {key: {key: None} for key in open_blocks | {DRAWN.key}}

    def rests_on(key: str) -> dict[str, None]:
        if key not in found:
            sources = book.spans.get(key) or [ref.key for ref in blocks[key].reads]
            found[key] = {each: None for source in sources for each in rests_on(source)}
        return found[key]

    def last_cell(key: str) -> Ref:
        return Ref(key)[book.places[key].rows - 1, book.places[key].columns - 1]

    given = (block for block in blocks.values() if block.place.sheet in _WORKED_SHEETS and block.key not in open_blocks)
    return {
        block.key: [last_cell(key) for key in list(rests_on(block.key))[-30:]]
        for block in given
        if rests_on(block.key) and DRAWN.key not in (ref.key for ref in block.reads)
    }
