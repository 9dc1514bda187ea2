"""The tree of commands."""

import importlib
import importlib.util
from typing import Annotated

import typer

from evenhand import __version__
from evenhand.cli import demo, models, serve
from evenhand.cli.options import group

app = group("Tells a community's stewards where to look, and shows that it is fair about it.")
for _name in ("edits", "threads", "reviews"):
    if importlib.util.find_spec(f"evenhand.cli.{_name}"):
        app.add_typer(importlib.import_module(f"evenhand.cli.{_name}").app, name=_name)
app.command()(demo.demo)
app.command()(serve.serve)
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
