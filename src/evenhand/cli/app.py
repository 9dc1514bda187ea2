"""The tree of commands."""

from typing import Annotated

import typer

from evenhand import __version__
from evenhand.cli import audit, backup, demo, edits, models, reviews, serve, threads
from evenhand.cli.options import group

app = group("Tells a community's stewards where to look, and shows that it is fair about it.")
audit.register()
app.add_typer(edits.app, name="edits")
app.add_typer(threads.app, name="threads")
app.add_typer(reviews.app, name="reviews")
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
