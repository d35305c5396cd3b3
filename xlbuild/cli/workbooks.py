"""The commands that build and check one workbook."""

from argparse import Namespace
from pathlib import Path

from xlbuild import examples
from xlbuild.cli.arguments import CHECK_FAILED, DONE, Commands, add_command, add_options, options_given
from xlbuild.progress import reporting

HEAVY_FILE = 20e6  # bytes


def add_commands(commands: Commands) -> None:
    sub = add_command(commands, example)
    sub.add_argument("name", nargs="?", default="credit-scoring", metavar="NAME", help="by default credit-scoring")
    sub.add_argument("--list", action="store_true", help="list the examples")
    add_options(sub)

    sub = add_command(commands, init)
    sub.add_argument("name", metavar="NAME", help="the example to copy")
    sub.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="by default a folder of that name")
    sub.add_argument("--force", action="store_true", help="replace files that differ")

    sub = add_command(commands, build)
    sub.add_argument("source", type=Path, metavar="DATA", help="a data file, or a .toml recipe")
    sub.add_argument("formula", nargs="?", metavar="FORMULA", help='such as "default ~ age + C(region) + log(income)"')
    add_options(sub)

    sub = add_command(commands, blank)
    sub.add_argument("--model", default="logit", metavar="NAME", help="logit (the default) or probit")
    sub.add_argument("--rows", type=int, default=2000, metavar="N", help="room for this many rows, by default 2000")
    sub.add_argument("--predictors", type=int, default=12, metavar="N", help="and this many predictors, by default 12")
    add_options(sub, ["output", "force"])

    sub = add_command(commands, check)
    sub.add_argument("file", type=Path, metavar="FILE", help="a workbook that xlbuild wrote")
    sub.add_argument("--engine", choices=["ironcalc", "libreoffice", "gnumeric"], default="ironcalc")


def example(arguments: Namespace) -> int:
    """Build a bundled example's workbook, by default into output/."""
    if arguments.list:
        for name, recipe in examples.recipes().items():
            print(f"{name:<18}{examples.title_of(recipe)}")
        return DONE
    arguments.source, arguments.formula = examples.recipe_path(arguments.name), None
    arguments.output = arguments.output or Path("output", f"{arguments.name}.xlsx")
    return build(arguments)


def init(arguments: Namespace) -> int:
    """Copy an example's recipe and data, to edit."""
    recipe = examples.copy_example(arguments.name, arguments.folder or Path(arguments.name), arguments.force)
    print(f'Wrote {recipe} and its data. Edit them, then run: xlbuild build "{recipe}"')
    return DONE


def build(arguments: Namespace) -> int:
    """Build the workbook for your own data and model, or for a recipe."""
    with reporting() as report:
        from xlbuild.api import Fit
        from xlbuild.fitting import fit_recipe
        from xlbuild.recipe import recipe_for
        from xlbuild.xlsx.destination import require_replaceable

        recipe = recipe_for(arguments.source, options_given(arguments))
        output = Path(recipe.output or f"{arguments.source.stem}-{recipe.model}.xlsx")
        require_replaceable(output, [arguments.source, *recipe.inputs], recipe.force)  # before the work, not after
        report("Reading and fitting", None)
        fit = Fit(fit_recipe(recipe))
        report("Calculating the sheets", None)
        fit.save(output, progress=lambda share: report("Writing", share))
    print(f"{fit}\n")
    if (size := output.stat().st_size) > HEAVY_FILE and recipe.sheets is None:
        print(f"The workbook takes {size / 1e6:.0f} MB. With --sheets none it would be smaller, and quicker to edit.")
    print(f"Wrote {output}")
    return DONE


def blank(arguments: Namespace) -> int:
    """Write a workbook that fits whatever table is pasted into it."""
    output = arguments.output or "paste-your-data.xlsx"
    with reporting() as report:
        report("Writing", None)
        from xlbuild.api import save_blank

        size = {"rows": arguments.rows, "predictors": arguments.predictors}
        save_blank(output, model=arguments.model, force=bool(arguments.force), **size)
    print(f"Wrote {output}")
    return DONE


def check(arguments: Namespace) -> int:
    """Recalculate a workbook, compare it with its stored values and with Python, and lint it for Excel."""
    with reporting() as report:
        report(f"Recalculating in {arguments.engine}", None)
        from xlbuild.checking import check_workbook

        findings = check_workbook(arguments.file, arguments.engine)
    print(findings)
    return DONE if findings.passed else CHECK_FAILED
