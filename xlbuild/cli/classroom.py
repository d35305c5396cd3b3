"""The instructor's commands."""

from xlbuild.cli.arguments import Commands


def add_commands(commands: Commands) -> None:
    pass
