"""Each student's result: their work, its flags, and what the instructor has decided."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from xlbuild.classroom import marks
from xlbuild.classroom.manifest import Manifest, Student
from xlbuild.classroom.marks import NOT_DONE, Work
from xlbuild.classroom.reports.owners import Owners
from xlbuild.errors import listed, quoted
from xlbuild.reading import folded
from xlbuild.textfile import digest

NO_FILE = {marks.MISSING: "No file was found."}


@dataclass(frozen=True)
class Decision:
    """What the instructor wrote in a row of the review sheet."""

    settled: bool = False
    score: float | None = None
    points: Mapping[str, float] = field(default_factory=dict)
    comment: str = ""
    version: str = ""  # of the work that it was made on

    @property
    def changes_marks(self) -> bool:
        return self.settled or self.score is not None or bool(self.points)


@dataclass
class Result:
    student: Student
    out_of: Mapping[str, float]
    works: list[Work] = field(default_factory=list)
    flags: dict[str, str] = field(default_factory=dict)
    decision: Decision = field(default_factory=Decision)

    @property
    def work(self) -> Work | None:
        """Of several files, the best."""
        readable = [work for work in self.works if not work.problem]
        return max(readable, key=lambda work: _total(_earned(work, self.out_of)), default=None)

    @property
    def ruling(self) -> Decision:
        """A decision on earlier work waits until it is settled again."""
        return Decision() if marks.CHANGED_SINCE in self.flags else self.decision

    @property
    def points(self) -> dict[str, float | None]:
        return _earned(self.work, self.out_of) | dict(self.ruling.points)

    @property
    def score(self) -> float | None:
        if self.ruling.score is not None:
            return self.ruling.score
        return None if None in self.points.values() else _total(self.points)

    @property
    def open_flags(self) -> list[str]:
        if self.score is not None and (self.ruling.settled or self.ruling.score is not None):
            return []
        answered = (marks.NEEDS_REVIEW, marks.MISSING, marks.UNREADABLE) if self.score is not None else ()
        return [flag for flag in self.flags if flag not in answered]

    @property
    def awaits_review(self) -> bool:
        return any(flag != marks.MISSING for flag in self.open_flags)

    @property
    def final(self) -> float | None:
        return None if self.awaits_review else self.score

    @property
    def version(self) -> str:
        facts = sorted(work.upload.sha256 for work in self.works) + sorted(self.flags.keys() - {marks.CHANGED_SINCE})
        return "v" + digest(" ".join(facts).encode())[:8]


def _earned(work: Work | None, out_of: Mapping[str, float]) -> dict[str, float | None]:
    """None where the marker cannot say."""
    worth = {"right": 1, "wrong": 0}
    return {
        task: points * worth[work.verdicts[task].state] if work and work.verdicts[task].state in worth else None
        for task, points in out_of.items()
    }


def _total(points: Mapping[str, float | None]) -> float:
    return round(sum(each or 0 for each in points.values()), 6)


def with_earlier(manifest: Manifest, works: Sequence[Work], earlier: Sequence[Work]) -> list[Work]:
    """New work replaces a student's earlier work, unless that earned more."""
    owners, digests = Owners(manifest, [*works, *earlier]), {work.upload.sha256 for work in works}

    def standing(work: Work) -> float:
        return -1 if work.problem else _total(_earned(work, manifest.tasks))

    best: dict[str, float] = defaultdict(lambda: -math.inf)
    for work in works:
        if not work.problem and (owner := owners.of(work)):
            best[folded(owner.id)] = max(best[folded(owner.id)], standing(work))
    owned = ((work, owners.of(work)) for work in earlier)
    kept = [work for work, owner in owned if owner and standing(work) > best[folded(owner.id)]]
    return [*works, *(work for work in kept if work.upload.sha256 not in digests or _is_others(work, works))]


def _is_others(work: Work, works: Sequence[Work]) -> bool:
    """The same bytes from another sender are a copy, and not a file that was only renamed."""
    senders = {each.upload.site_id for each in works if each.upload.sha256 == work.upload.sha256}
    return bool(work.upload.site_id) and not senders & {work.upload.site_id, ""}


def gather(manifest: Manifest, works: Sequence[Work]) -> tuple[list[Result], list[Work]]:
    """A result for each student, and the files that could be neither read nor traced to one."""
    owners, strays = Owners(manifest, works), []
    results = {folded(student.id): Result(student, manifest.tasks) for student in manifest.roster}
    stems = {student.stem.casefold() for student in manifest.roster}
    for work in works:
        if (owner := owners.of(work)) is None:
            strays.append(work)
            continue
        if folded(owner.id) not in results:
            while owner.stem.casefold() in stems:
                owner = replace(owner, stem=f"{owner.stem}_")
            stems.add(owner.stem.casefold())
            results[folded(owner.id)] = Result(owner, manifest.tasks)
        results[folded(owner.id)].works.append(work)
    senders = defaultdict(list)
    for result in results.values():
        result.flags = _flags(result, owners, bool(manifest.roster))
        if (best := result.work) and any(verdict.mistake != NOT_DONE for verdict in best.verdicts.values()):
            senders[best.upload.sha256].append(result)
    for same in (group for group in senders.values() if len(group) > 1):
        for result in same:
            others = listed(each.student.id for each in same if each is not result)
            result.flags[marks.DUPLICATE] = f"The file is the same, byte for byte, as that of {others}."
    return list(results.values()), strays


def _flags(result: Result, owners: Owners, has_roster: bool) -> dict[str, str]:
    student, work = result.student, result.work
    if not result.works:
        return dict(NO_FILE)
    unread = [f"{each.upload.name} was not marked, because {each.problem}." for each in result.works if each.problem]
    if work is None:
        return {marks.UNREADABLE: " ".join(unread)}
    flags = dict(work.flags)
    readable = [each for each in result.works if not each.problem]
    if len(readable) > 1:
        names = listed(f"{each.upload.name} ({_total(_earned(each, result.out_of)):g})" for each in readable)
        flags[marks.DUPLICATE] = f"There are {len(readable)} files, and the best counts: {names}."
    if any(each.problem and ".xls" in each.upload.name.lower()[-5:] for each in result.works):
        flags[marks.UNREADABLE] = " ".join(unread)
    holder, named = owners.known(work.sample_of), owners.named(work.upload)
    if has_roster and owners.known(student.id) is None:
        flags[marks.UNKNOWN_ID] = f"{work.upload.name} has the ID {quoted(work.typed_id)}."
    elif has_roster and work.sample_of and holder != student:
        flag = marks.OTHERS_SAMPLE if holder else marks.UNKNOWN_ID
        flags[flag] = f"{work.upload.name} holds the sample of the ID {quoted(work.sample_of)}."
    elif not work.upload.site and named and named != student:
        flags[marks.OTHERS_SAMPLE] = f"{work.upload.name} is named for {named.id}, but holds this student's sample."
    if doubts := {task: verdict for task, verdict in work.verdicts.items() if verdict.state == "review"}:
        lines = (f"{task} ({each.cell or each.mistake}): {each.explanation}" for task, each in doubts.items())
        flags[marks.NEEDS_REVIEW] = "\n".join(lines)
    return flags
