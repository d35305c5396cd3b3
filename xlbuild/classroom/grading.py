"""`xlbuild grade`: from a class's submissions to its grades, feedback, summary and gradebook."""

import os
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgspec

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
from xlbuild.errors import InputError, counted, listed
from xlbuild.progress import Report
from xlbuild.textfile import digest, read_bytes
from xlbuild.xlsx import checksum
from xlbuild.xlsx.destination import require_replaceable

LIMITS = Limits(seconds=60, memory=1.5e9)
GRADES, SUMMARY, FEEDBACK, RECORD = "grades.csv", "summary.xlsx", "feedback", "marks.json"


@dataclass(frozen=True)
class Request:
    course: Path
    submissions: Path
    folder: Path
    gradebook: Path | None = None
    assignment: str | None = None
    force: bool = False


def grade_class(request: Request, report: Report) -> list[str]:
    """It returns what to tell the instructor. All that can be refused is refused before the work."""
    folder = request.folder
    report("Opening the class", None)
    course = open_course(request.course)
    manifest = course.manifest
    if request.assignment is not None and not request.gradebook:
        raise InputError("--assignment names a column of a gradebook. Give that with --gradebook FILE.")
    site_file = request.gradebook and gradebook.read_gradebook(request.gradebook, request.assignment)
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
        raise InputError(f"No file could be marked. {strays[0].upload.name} was not, because {strays[0].problem}.")

    report("Writing the results", None)
    lines = _account(results, strays, len(new), len(works) - len(new), folder)
    files = _files(course, results, strays, entries.columns)
    if (read := [work for work in new if not work.problem]) and all(marks.CHANGED_DATA in w.flags for w in read):
        lines.append(f"No file holds the data that was handed out. Is {request.course} the right class?")
    if site_file:
        in_brief = partial(feedback.in_brief, worksheet=course.worksheet)
        files[gradebook.NAME], notes = gradebook.fill(site_file, results, in_brief)
        lines.append(" ".join([f"Wrote {folder / gradebook.NAME}.", *notes]))
    elif (folder / gradebook.NAME).exists():
        lines.append(f"{folder / gradebook.NAME} is from an earlier run. To renew it, give --gradebook.")
    if (site_file and site_file.site == "moodle") or any(work.upload.site == "moodle" for work in works):
        lines.append(gradebook.MOODLE_ORDER)

    written = earlier.written if earlier else {}
    lines += _keep_edits(folder, files, written)
    written = written | {name: digest(data) for name, data in files.items() if data is not None}
    save(folder / RECORD, as_json(Record(course=_identity(manifest), works=works, written=written)))
    for name, data in files.items():
        if data is None:
            (folder / name).unlink(missing_ok=True)
        else:
            save(folder / name, data)
    return lines


def _identity(manifest: Manifest) -> str:
    facts = [manifest.seed, manifest.rows, manifest.sha256, manifest.recipe, manifest.tasks]
    return digest(msgspec.json.encode(facts, order="sorted"))


def _earlier_record(request: Request, manifest: Manifest) -> Record | None:
    """None unless the folder holds this class's results."""
    folder = request.folder
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Give a folder for the results.")
    handed_out, target = (request.course / STUDENTS).resolve(), folder.resolve()
    if target in (request.submissions.resolve(), handed_out) or handed_out in target.parents:
        raise InputError(f"{folder} holds the students' own files. Give the results a folder of their own.")
    outputs = [folder / name for name in (GRADES, SUMMARY, review.NAME, gradebook.NAME, FEEDBACK, f"{FEEDBACK}.zip")]
    for given in (request.gradebook, request.submissions):
        if given and given.resolve() in [path.resolve() for path in outputs]:
            raise InputError(f"{given} is where a result would go, and xlbuild never replaces an input. Rename it.")
    for name in (review.NAME, SUMMARY):
        require_replaceable(folder / name, [], force=True)  # neither may be open
    if (folder / RECORD).exists():
        try:
            record = msgspec.json.decode(read_bytes(folder / RECORD), type=Record)
        except msgspec.DecodeError:
            record = None
        if record and record.course == _identity(manifest):
            return record
    if not request.force and (taken := [path for path in [*outputs, folder / RECORD] if path.exists()]):
        raise InputError(f"{taken[0]} exists, and is not from this class. Choose another folder, or give --force.")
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
        if not (path := folder / name).is_file():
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


def _account(results: Sequence[Result], strays: Sequence[Work], new: int, kept: int, folder: Path) -> list[str]:
    scores = [result.score for result in results if result.score is not None]
    mean = (
        f", with a mean of {sum(scores) / len(scores):.1f} out of {sum(results[0].out_of.values()):g}" if scores else ""
    )
    lines = [f"Read {counted(new, 'file')}. {len(scores):,} of {counted(len(results), 'student')} marked{mean}."]
    lines += [f"Kept {counted(kept, 'file')} from earlier marking."] * bool(kept)
    unread = [*strays, *(work for result in results if not result.work for work in result.works)]
    lines += [f"Not marked: {work.upload.name}, because {work.problem}." for work in unread[:20]]
    lines += [f"{SUMMARY} lists the other {len(unread) - 20:,}."] * (len(unread) > 20)
    if missing := [result.student.id for result in results if marks.MISSING in result.open_flags]:
        lines.append(f"Missing: {listed(missing)}.")
    if waiting := [result.student.id for result in results if result.awaits_review]:
        lines.append(f"Awaiting your review: {listed(waiting)}. Fill in {folder / review.NAME}, and run this again.")
    return [*lines, f"Wrote {GRADES}, {SUMMARY}, {review.NAME} and the feedback in {folder}."]
