"""What Summary is made of."""

from typing import NamedTuple

from xlbuild.formula import Ref
from xlbuild.xlsx import Book, Content


class Line(NamedTuple):
    figure: Content
    words: Content
    link: tuple[str, Ref] | None = None
    number_format: str = "General"
    length: int = 0  # that its words may come to after an edit
    is_warning: bool = False


def top_of(book: Book, sheet: str) -> tuple[str, Ref]:
    return sheet, Ref(book.sheets[sheet].blocks[0].key)
