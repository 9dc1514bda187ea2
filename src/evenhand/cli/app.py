"""The tree of commands, and the two that need no kind or service: ``card`` and ``--version``."""

from typing import Annotated

import typer

from evenhand import __version__
from evenhand.cli import service
from evenhand.cli.verbs import Json, commands_of, group
from evenhand.errors import InputError
from evenhand.registry import kind_names
from evenhand.terminal import print_json, show_panels

app = group("Tells a community's stewards where to look, and shows that it is fair about it.")
app.command()(service.demo)
app.command()(service.serve)
app.command()(service.backup)
app.command()(service.restore)


@app.command()
def card(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A saved model, or a shipped one's name.")
    ],
    as_json: Json = False,
) -> None:
    """Show what a model learnt from, how well it did and where it falls short."""
    from evenhand.learning.modelfile import ModelFile, card_panels

    found = ModelFile.read(model).card
    if as_json:
        print_json(found)
    else:
        show_panels(card_panels(found))


for kind in kind_names():
    if kind in {each.callback.__name__ for each in app.registered_commands if each.callback}:
        raise InputError(f'A kind cannot be named "{kind}", which is a command. Rename its folder.')
    app.add_typer(commands_of(kind), name=kind)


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
