"""`xlbuild grade`: from a class's submissions to its grades, feedback, summary and gradebook."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec
import pandas as pd

from xlbuild.classroom import marks
from xlbuild.classroom.course import Course, open_course
from xlbuild.classroom.manifest import STUDENTS, Manifest
from xlbuild.classroom.marking.marker import Marker
from xlbuild.classroom.marks import Record, Work
from xlbuild.classroom.reports import feedback, gradebook, review, summary
from xlbuild.classroom.reports.results import Result, gather, with_earlier
from xlbuild.classroom.saving import as_json, packed, save, set_aside
from xlbuild.classroom.submissions.inbox import Arrival, collect
from xlbuild.classroom.workers import Failure, Limits, in_workers
from xlbuild.errors import FileError, OptionError, OutputError, counted, listed, unless_forced
from xlbuild.progress import Report
from xlbuild.textfile import digest, read_bytes
from xlbuild.xlsx import checksum
from xlbuild.xlsx.destination import require_replaceable

LIMITS = Limits(seconds=60, memory=1.5e9)
GRADES, SUMMARY, FEEDBACK, RECORD = "grades.csv", "summary.xlsx", "feedback", "marks.json"
MOST_NAMED = 20


@dataclass(frozen=True)
class Request:
    course: Path
    submissions: Path
    folder: Path
    gradebook: Path | None = None
    assignment: str | None = None
    force: bool = False


@dataclass(frozen=True, eq=False)
class Grades:
    folder: Path
    table: pd.DataFrame  # as grades.csv, with a row for each ID
    files_read: int
    files_kept: int  # from earlier marking
    not_marked: list[tuple[str, str]]  # each file's name, and why
    missing: list[str]  # IDs
    awaiting_review: list[str]
    notes: list[str]  # on the gradebook, on results that had been edited, and the like

    def __str__(self) -> str:
        scores, students = self.table["score"].dropna().tolist(), counted(len(self.table), "student")
        out_of = self.table["out_of"].max()
        mean = f", with a mean of {sum(scores) / len(scores):.1f} out of {out_of:g}" if scores else ""
        lines = [f"Read {counted(self.files_read, 'file')}. {len(scores):,} of {students} marked{mean}."]
        if self.files_kept:
            lines.append(f"Kept {counted(self.files_kept, 'file')} from earlier marking.")
        lines += [f"Not marked: {name}, because {problem}." for name, problem in self.not_marked[:MOST_NAMED]]
        if others := self.not_marked[MOST_NAMED:]:
            lines.append(f"{SUMMARY} lists the other {len(others):,}.")
        if self.missing:
            lines.append(f"Missing: {listed(self.missing)}.")
        if self.awaiting_review:
            waiting = listed(self.awaiting_review)
            lines.append(f"Awaiting your review: {waiting}. Fill in {self.folder / review.NAME}, and run this again.")
        lines.append(f"Wrote {GRADES}, {SUMMARY}, {review.NAME} and the feedback in {self.folder}.")
        return "\n".join(lines + self.notes)


def grade_class(request: Request, report: Report) -> Grades:
    """All that can be refused is refused before the work."""
    folder = request.folder
    report("Opening the class", None)
    course = open_course(request.course)
    manifest = course.manifest
    if request.assignment is not None and not request.gradebook:
        message = "--assignment names a column of a gradebook. Give that with --gradebook FILE."
        raise OptionError(message, option="gradebook")
    site_file = gradebook.read_gradebook(request.gradebook, request.assignment) if request.gradebook else None
    earlier = _earlier_record(request, manifest)
    entries = review.read_entries(folder / review.NAME, manifest.tasks) if earlier else review.Entries()

    with tempfile.TemporaryDirectory(prefix="xlbuild-", ignore_cleanup_errors=True) as scratch:
        report("Collecting the files", None)
        arrivals = collect(request.submissions, Path(scratch), [folder, request.course])
        new = _mark_all(arrivals, partial(_start_marking, request.course, Path(scratch)), report)
    works = with_earlier(manifest, new, earlier.works if earlier else [])
    results, strays = gather(manifest, works)
    review.apply(entries.decisions, results, manifest.tasks)
    if not results:
        raise FileError(f"No file could be marked. {strays[0].upload.name} was not, because {strays[0].problem}.")

    report("Writing the results", None)
    files = _files(course, results, strays, entries.columns)
    notes, read = [], [work for work in new if not work.problem]
    if read and all(marks.CHANGED_DATA in work.flags for work in read):
        notes.append(f"No file holds the data that was handed out. Is {request.course} the right class?")
    if site_file:
        in_brief = partial(feedback.in_brief, worksheet=course.worksheet)
        files[gradebook.NAME], remarks = gradebook.fill(site_file, results, in_brief)
        notes.append(" ".join([f"Wrote {folder / gradebook.NAME}.", *remarks]))
    elif (folder / gradebook.NAME).exists():
        notes.append(f"{folder / gradebook.NAME} is from an earlier run. To renew it, give --gradebook.")
    if (site_file and site_file.site == "moodle") or any(work.upload.site == "moodle" for work in works):
        notes.append(gradebook.MOODLE_ORDER)

    written = earlier.written if earlier else {}
    notes += _keep_edits(folder, files, written)
    written = written | {name: digest(data) for name, data in files.items() if data is not None}
    save(folder / RECORD, as_json(Record(course=_identity(manifest), works=works, written=written)))
    for name, data in files.items():
        if data is None:
            (folder / name).unlink(missing_ok=True)
        else:
            save(folder / name, data)
    unread = [*strays, *(work for result in results if not result.work for work in result.works)]
    return Grades(
        folder,
        _table(results),
        files_read=len(new),
        files_kept=len(works) - len(new),
        not_marked=[(work.upload.name, work.problem) for work in unread],
        missing=[result.student.id for result in results if marks.MISSING in result.open_flags],
        awaiting_review=[result.student.id for result in results if result.awaits_review],
        notes=notes,
    )


def _identity(manifest: Manifest) -> str:
    facts = [manifest.seed, manifest.rows, manifest.sha256, manifest.recipe, manifest.tasks]
    return digest(msgspec.json.encode(facts, order="sorted"))


def _earlier_record(request: Request, manifest: Manifest) -> Record | None:
    """None unless the folder holds this class's results."""
    folder = request.folder
    if folder.exists() and not folder.is_dir():
        raise OutputError(f"{folder} is a file. Give a folder for the results.", option="output")
    handed_out, target = (request.course / STUDENTS).resolve(), folder.resolve()
    if target in (request.submissions.resolve(), handed_out) or handed_out in target.parents:
        message = f"{folder} holds the students' own files. Give the results a folder of their own."
        raise OutputError(message, option="output")
    outputs = [folder / name for name in (GRADES, SUMMARY, review.NAME, gradebook.NAME, FEEDBACK, f"{FEEDBACK}.zip")]
    for given in (request.gradebook, request.submissions):
        if given and given.resolve() in [path.resolve() for path in outputs]:
            raise OutputError(f"{given} is where a result would go, and xlbuild never replaces an input. Rename it.")
    for name in (review.NAME, SUMMARY):
        require_replaceable(folder / name, [], force=True)  # neither may be open
    if (folder / RECORD).exists():
        with suppress(msgspec.DecodeError):
            record = msgspec.json.decode(read_bytes(folder / RECORD), type=Record)
            if record.course == _identity(manifest):
                return record
    taken = [path for path in [*outputs, folder / RECORD] if path.exists()]
    if taken and not request.force:
        raise unless_forced(f"{taken[0]} exists, and is not from this class. Choose another folder, or give --force.")
    return None


def _mark_all(
    arrivals: Sequence[Arrival], start: Callable[[], Callable[[Arrival], Work]], report: Report
) -> list[Work]:
    works = [Work(arrival.upload, arrival.problem) for arrival in arrivals]
    positions = [position for position, arrival in enumerate(arrivals) if not arrival.problem]
    report("Marking", None)
    for done, (number, work) in enumerate(in_workers(start, [arrivals[at] for at in positions], LIMITS), start=1):
        at = positions[number]
        works[at] = Work(arrivals[at].upload, work.reason) if isinstance(work, Failure) else work
        report("Marking", done / len(positions))
    return works


def _start_marking(course: Path, scratch: Path) -> Callable[[Arrival], Work]:
    marker = Marker(open_course(course), Path())
    os.chdir(scratch)  # the engine takes only paths in UTF-8, which this folder's need not be
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the engine's dying words are no use to an instructor

    def mark(arrival: Arrival) -> Work:
        assert arrival.path
        try:
            return marker.mark(arrival.upload, arrival.path)
        except BaseException as error:  # a panic in the engine is not an Exception
            return Work(arrival.upload, f"the marker failed on it ({type(error).__name__})")

    return mark


def _files(
    course: Course, results: Sequence[Result], strays: Sequence[Work], added: Sequence[review.Added]
) -> dict[str, bytes | None]:
    """By their paths in the folder. None is for one that must no longer be there."""
    worksheet = course.worksheet
    return {
        review.NAME: packed(review.describe(results, worksheet.points, added)),
        GRADES: summary.grades_csv(results, worksheet),
        SUMMARY: packed(summary.describe(results, strays, worksheet)),
        **{
            f"{FEEDBACK}/{result.student.stem}.txt": feedback.as_plain_text(result, worksheet) if result.works else None
            for result in results
        },
        f"{FEEDBACK}.zip": feedback.as_zip([result for result in results if result.works], worksheet),
    }


def _keep_edits(folder: Path, names: Iterable[str], written: Mapping[str, str]) -> list[str]:
    """Copy the files that were edited by hand, and say so. A record from before 0.4.0 has no digests."""
    lines = []
    for name in names:
        path = folder / name
        if not path.is_file():
            continue
        if path.suffix == ".xlsx":
            is_edited = not checksum.is_intact(path)
        else:
            is_edited = name in written and digest(read_bytes(path)) != written[name]
        if is_edited and name == review.NAME:
            lines.append(
                f"{name} keeps your entries, and the values in any columns that you added. Your own version, with any "
                f"other notes, sheets or formulas, is kept as {set_aside(path, folder)}."
            )
        elif is_edited:
            lines.append(f"{name} is written afresh. Your edited version is kept as {set_aside(path, folder)}.")
    return lines


def _table(results: Sequence[Result]) -> pd.DataFrame:
    tasks = results[0].out_of
    rows = [
        [each.student.id, each.student.name, each.score, sum(tasks.values()), each.open_flags, *each.points.values()]
        for each in results
    ]
    table = pd.DataFrame(rows, columns=["id", "name", "score", "out_of", "flags", *tasks]).set_index("id")
    return table.astype(dict.fromkeys(["score", "out_of", *tasks], float))
