"""``evenhand backup`` and ``evenhand restore``."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.cli.flags import DATA, Data
from evenhand.terminal import say

File = Annotated[Path, typer.Argument(metavar="FILE", help="The backup.")]


def backup(file: File, data: Data = DATA) -> None:
    """Copy the service's database and models into one private file. The service may be running."""
    from evenhand.service.backup import back_up

    made = back_up(data, file)
    for name in made.missing:
        say(f"{data / name} is missing, so the backup lacks that model.")
    say(f"Saved {_contents(made.models)} to {file}.")


def restore(file: File, data: Data) -> None:
    """Check a backup, and put it in a data folder. What the folder held is set aside."""
    from evenhand.service import backup

    made, replaced = backup.restore(file, data)
    say(f"Restored {_contents(made.models)} to {data}, as of {made.created:%Y-%m-%d %H:%M} UTC.")
    if replaced:
        say(f"What the folder held is in {replaced}. Delete that once you are sure.")


def _contents(models: int) -> str:
    return "the database" + f" and {models:,} model{'s' * (models > 1)}" * bool(models)
