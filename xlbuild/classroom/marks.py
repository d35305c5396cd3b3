"""What marking finds in one file. The results folder keeps these, so that late work can join them."""

from typing import Literal

import msgspec

from xlbuild.classroom.manifest import Site

FORMAT = 1

# The flags
MISSING = "missing"
UNREADABLE = "unreadable"
CHANGED_DATA = "changed data"
OTHERS_SAMPLE = "another student's sample"
LINKS = "links to other workbooks"
DUPLICATE = "duplicate"
UNKNOWN_ID = "ID not on the roster"
NO_ID = "no ID"
NEEDS_REVIEW = "review a formula"
CHANGED_SINCE = "changed since review"


class Verdict(msgspec.Struct, frozen=True, omit_defaults=True):
    state: Literal["right", "wrong", "review"]
    mistake: str = ""  # a few words, the same for all who make it
    cell: str = ""
    explanation: str = ""


RIGHT = Verdict("right")
NOT_DONE = "Not done"


class Upload(msgspec.Struct, frozen=True, omit_defaults=True):
    """A file as it came. A course site's name for it says who sent it."""

    name: str
    sha256: str = ""
    site: Site | None = None
    site_id: str = ""
    sender: str = ""


class Work(msgspec.Struct, frozen=True, omit_defaults=True):
    upload: Upload
    problem: str = ""  # why it could not be marked
    typed_id: str = ""
    typed_name: str = ""
    sample_of: str = ""  # the ID that draws its data
    verdicts: dict[str, Verdict] = {}
    flags: dict[str, str] = {}  # each with its details


class Record(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    course: str
    works: list[Work]
    written: dict[str, str] = {}  # the digest of each result that was saved, by which an edit is known
