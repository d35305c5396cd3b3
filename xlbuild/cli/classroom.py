"""The instructor's commands."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from xlbuild.cli.arguments import DONE, Commands, add_command, add_options, options_given
from xlbuild.errors import counted
from xlbuild.progress import reporting

_MODEL_OPTIONS = (
    "data",
    "model",
    "event",
    "base",
    "order",
    "reference",
    "weights",
    "trials",
    "tab",
    "decimal",
    "encoding",
    "skip",
    "missing",
    "exact",
    "where",
    "title",
)


def add_commands(commands: Commands) -> None:
    sub = add_command(commands, class_)
    sub.add_argument("source", type=Path, metavar="RECIPE", help="a .toml recipe, or a data file")
    sub.add_argument("formula", nargs="?", metavar="FORMULA", help="the model, after a data file")
    sub.add_argument("--roster", type=Path, metavar="FILE", help="id,name, or a Canvas or Moodle export")
    sub.add_argument("-o", "--output", dest="folder", type=Path, default=Path("class"), help="by default class")
    sub.add_argument("--rows", metavar="N", help="the size of each sample, by default half the file")
    sub.add_argument("--seed", metavar="N", help="by default random; keep it from the students")
    sub.add_argument("--mode", metavar="MODE", help="practice (the default), with hints and ticks, or exam")
    sub.add_argument("--single-file", action="store_const", const=True, help="one worksheet to post for everyone")
    sub.add_argument("--add", action="store_true", help="the roster holds only late students of the folder's class")
    sub.add_argument("--force", action="store_const", const=True, help="replace another class in the folder")
    add_options(sub, _MODEL_OPTIONS)

    sub = add_command(commands, grade)
    sub.add_argument("course", type=Path, metavar="FOLDER", help="the folder that xlbuild class wrote")
    sub.add_argument("submissions", type=Path, metavar="SUBMISSIONS", help="a folder, or the course site's zip")
    sub.add_argument("-o", "--output", dest="folder", type=Path, default=Path("marks"), help="by default marks")
    sub.add_argument("--gradebook", type=Path, metavar="FILE", help="Canvas's or Moodle's file, to fill in a copy of")
    sub.add_argument("--assignment", metavar="NAME", help="the column of a Canvas gradebook")
    sub.add_argument("--force", action="store_true", help="replace results that are not this class's")


def class_(arguments: Namespace) -> int:
    """Make a worksheet and a key for each student, on a sample of their own."""
    with reporting() as report:
        from xlbuild.classroom.handout import hand_out
        from xlbuild.classroom.manifest import KEYS, STUDENTS
        from xlbuild.recipe import recipe_for

        own = {key: getattr(arguments, key) for key in ("seed", "mode", "single_file")}
        recipe = recipe_for(arguments.source, options_given(arguments) | own)
        handout = hand_out(recipe, arguments.roster, arguments.folder, report, arguments.add)
    folder, manifest = arguments.folder, handout.manifest

    def tally(files: Sequence[tuple[str, object]]) -> str:
        keys = sum(subfolder == KEYS for subfolder, _ in files)
        return f"{counted(len(files) - keys, 'worksheet')} and {counted(keys, 'key')}"

    facts = f"{recipe.mode} mode, {counted(manifest.rows, 'row')} each, out of {sum(manifest.tasks.values()):g} points"
    for note in handout.notes:
        print(note)
    if handout.written or not handout.renewed:
        print(f"Wrote {tally(handout.written)}: {facts}.")
    if handout.renewed:
        print(
            f"Renewed {tally(handout.renewed)} that an older xlbuild wrote, with the same samples. "
            "Files that were already handed out are still marked."
        )
    if handout.outdated:
        print(
            "An older xlbuild wrote these, but they were changed, so they are left. To renew one, move it away first:"
        )
        print("\n".join(f"  {path}" for path in handout.outdated))
    if handout.copies:
        print("Files of the replaced class had been edited. They are kept as:")
        print("\n".join(f"  {path}" for path in handout.copies))
    print(
        f"Hand out only what is in {folder / STUDENTS}. Keep the rest private: marking needs it.\n"
        f'Then run: xlbuild grade "{folder}" SUBMISSIONS'
    )
    return DONE


def grade(arguments: Namespace) -> int:
    """Mark a class's submissions, and write grades, feedback and a gradebook."""
    with reporting() as report:
        from xlbuild.classroom.grading import Request, grade_class

        request = Request(**{field: getattr(arguments, field) for field in Request.__dataclass_fields__})
        lines = grade_class(request, report)
    print("\n".join(lines))
    return DONE
