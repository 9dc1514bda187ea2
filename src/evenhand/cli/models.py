"""``evenhand card``."""

from typing import Annotated

import typer

from evenhand.cli.flags import Json


def card(
    model: Annotated[
        str, typer.Argument(metavar="MODEL", help="A saved model, or a shipped one's name.")
    ],
    as_json: Json = False,
) -> None:
    """Show what a model learnt from, how well it did and where it falls short."""
    from evenhand.learning.modelfile import ModelFile, card_panels
    from evenhand.terminal import print_json, show_panels

    found = ModelFile.read(model).card
    if as_json:
        print_json(found)
    else:
        show_panels(card_panels(found))
