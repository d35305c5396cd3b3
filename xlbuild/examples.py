"""The bundled examples: a folder each, with a recipe of the same name and its data, unless it borrows another's."""

import tomllib
from importlib import import_module
from pathlib import Path, PurePosixPath

from xlbuild.errors import OptionError, OutputError, quoted, suggestion, unless_forced

DEFAULT = "credit-scoring"


def recipes() -> dict[str, Path]:
    folder = Path(import_module("xlbuild_templates").__path__[0])  # importlib.resources would slow --help by a tenth
    return {path.stem: path for path in sorted(folder.glob("*/*.toml"))}


def recipe_path(name: str) -> Path:
    if name not in (known := recipes()):
        raise OptionError(f"There is no example {quoted(name)}. {suggestion(name, known)}")
    return known[name]


def titles() -> dict[str, str]:
    return {name: tomllib.loads(path.read_text(encoding="utf-8"))["title"] for name, path in recipes().items()}


def copy_example(name: str, folder: Path | None = None, force: bool = False) -> Path:
    """Returns the copy of the recipe."""
    recipe, folder = recipe_path(name), folder or Path(name)
    text = recipe.read_text(encoding="utf-8")
    data = PurePosixPath(tomllib.loads(text)["data"])
    beside = (path for path in (recipe.parent / data.parent).iterdir() if path.is_file() and path.suffix != ".toml")
    copies = {folder / path.name: path.read_bytes() for path in beside}
    copies[folder / recipe.name] = text.replace(f'"{data}"', f'"{data.name}"').encode()
    try:
        for path, content in copies.items():
            if not force and path.exists() and path.read_bytes() != content:
                raise unless_forced(f"{path} exists and differs. Choose another folder, or replace it with --force.")
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in copies.items():
            path.write_bytes(content)
    except OSError as error:
        raise OutputError(f"Cannot write to {folder}: {error.strerror}.") from error
    return folder / recipe.name
