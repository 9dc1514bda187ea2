"""Write the pages that come from the code: python -m docs.generate"""

from collections.abc import Iterator
from pathlib import Path

import typer.main

from evenhand.cli.app import app
from evenhand.evidence import Grid, Heading, Quotes
from evenhand.learning.modelfile import ModelFile, card_panels, shipped_models

NOTICE = "<!-- Written by `python -m docs.generate`. Change the source, not this page. -->"


def commands() -> Iterator[str]:
    yield "# Command reference"
    yield (
        "Results go to stdout, and progress and notes to stderr. The exit status is 0 on success, "
        "2 for a mistake that the message explains, and 1 for an audit over its `--max-gap`."
    )
    yield from _help(typer.main.get_command(app), "evenhand", None)


def _help(command, name, parent) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=96)
    for inner, each in getattr(command, "commands", {}).items():
        yield from _help(each, inner, context)
    if not hasattr(command, "commands"):
        yield f"## {context.command_path}"
        yield f"```text\n{command.get_help(context)}\n```"


def models() -> Iterator[str]:
    yield "# Model cards"
    yield (
        "Every model file holds its card, and `evenhand card MODEL` shows it. These are the cards "
        "of the models in the package. [Figures](figures.md) has the benchmarks."
    )
    for name in shipped_models():
        for panel in card_panels(ModelFile.read(name).card):
            if isinstance(panel, Heading):
                yield from (f"## {name}", panel.caption)
            elif isinstance(panel, Quotes):
                yield f"**{panel.title}**"
                yield "\n".join(f"- {quote.heading}" for quote in panel.quotes)
            elif isinstance(panel, Grid):
                rows = [[panel.title, ""], ["---", "---"], *panel.rows]
                yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def pages() -> dict[Path, str]:
    folder = Path(__file__).parent
    return {
        folder / f"{page.__name__}.md": "\n\n".join([NOTICE, *page()]) + "\n"
        for page in (commands, models)
    }


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
