"""The tree of commands."""

from typing import Annotated

import typer

from evenhand import __version__
from evenhand.cli import backup, demo, models, serve
from evenhand.cli.flags import group
from evenhand.cli.verbs import commands_of
from evenhand.registry import kind_names

app = group("Tells a community's stewards where to look, and shows that it is fair about it.")
for kind in kind_names():
    app.add_typer(commands_of(kind), name=kind)
app.command()(demo.demo)
app.command()(serve.serve)
app.command()(backup.backup)
app.command()(backup.restore)
app.command()(models.card)


def _show_version(asked: bool) -> None:
    if asked:
        print(f"evenhand {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    pass
