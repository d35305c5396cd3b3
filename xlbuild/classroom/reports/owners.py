"""Whose each file is. A course site knows who sent it; failing that, the file says, whatever it is called."""

import re
from collections.abc import Iterable, Sequence
from pathlib import PurePosixPath
from typing import TypeVar

from xlbuild.classroom.manifest import Manifest, Student
from xlbuild.classroom.marks import Upload, Work
from xlbuild.classroom.roster import file_stem
from xlbuild.reading import folded

Owner = TypeVar("Owner")


def name_keys(name: str) -> set[str]:
    """Sites put the surname first or last, and Canvas runs the words together."""
    words = re.findall(r"[^\W_]+", folded(name))
    return {"".join(words[turn:] + words[:turn]) for turn in range(len(words))}


def unique(pairs: Iterable[tuple[str, Owner]]) -> dict[str, Owner]:
    """The keys that have only one owner."""
    found: dict[str, Owner] = {}
    shared = {""}
    for key, owner in pairs:
        if found.setdefault(key, owner) != owner:
            shared.add(key)
    return {key: owner for key, owner in found.items() if key not in shared}


class Owners:
    def __init__(self, manifest: Manifest, works: Sequence[Work]) -> None:
        self._manifest, roster = manifest, manifest.roster
        self._by_id = unique((folded(alias), student) for student in roster for alias in student.aliases)
        self._by_id |= {folded(student.id): student for student in roster}
        self._by_stem = {folded(student.stem): student for student in roster}
        self._by_site = unique((student.site_id, student) for student in roster)
        self._by_name = unique((key, student) for student in roster for key in name_keys(student.name))
        claims = [(self._inside(work), self.named(work.upload)) for work in works]
        self._named_for_themselves = {inside.id for inside, named in claims if inside and inside == named}

    def of(self, work: Work) -> Student | None:
        inside, named = self._inside(work), self.named(work.upload)
        if sender := self._sender(work.upload):
            return sender
        if named and (inside is None or inside.id in self._named_for_themselves):
            return named
        return inside or self._stranger(work)

    def known(self, student_id: str) -> Student | None:
        return self._by_id.get(folded(student_id))

    def _inside(self, work: Work) -> Student | None:
        return self.known(work.typed_id) or self.known(work.sample_of)

    def _sender(self, upload: Upload) -> Student | None:
        if upload.site and upload.site == self._manifest.site and upload.site_id in self._by_site:
            return self._by_site[upload.site_id]
        return self._by_name.get("".join(re.findall(r"[^\W_]+", folded(upload.sender))))

    def named(self, upload: Upload) -> Student | None:
        """By the file's name or its folder's, which the student may have changed."""
        path = PurePosixPath(upload.name)
        stem = path.stem.split(f"{upload.site_id}_", 1)[-1].partition("_")[2] if upload.site == "canvas" else path.stem
        students = (self._by_stem.get(folded(each)) for each in (stem, path.stem, path.parent.name))
        return next(filter(None, students), None)

    def _stranger(self, work: Work) -> Student | None:
        """Someone on no roster."""
        upload = work.upload
        if work.problem and (self._manifest.roster or not upload.site):
            return None
        student_id = work.typed_id or upload.site_id or str(PurePosixPath(upload.name).with_suffix(""))
        return Student(student_id, work.typed_name or upload.sender, file_stem(student_id))
