"""The arguments and options that every kind's verbs share."""

from pathlib import Path
from typing import Annotated

import typer


def group(help_text: str) -> typer.Typer:
    """A group of commands. Help is plain text, since loading rich would double its time."""
    return typer.Typer(
        help=help_text,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )


Inputs = Annotated[
    list[str],
    typer.Argument(metavar="INPUT...", help="Files, archives or folders, or - for standard input."),
]
Model = Annotated[
    str | None,
    typer.Option("--model", metavar="MODEL", help="A saved model, or a shipped one's name."),
]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="Write .html, .jsonl, .csv or .parquet, by its ending.",
    ),
]
ModelOutput = Annotated[
    Path, typer.Option("--output", "-o", metavar="MODEL", help="Where to save the model.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, metavar="N", help="Cores to use. By default, all of them."),
]
Cluster = Annotated[
    str | None,
    typer.Option(
        "--cluster", metavar="ADDRESS", help="Score on the Dask scheduler at this address."
    ),
]
Top = Annotated[int, typer.Option("--top", min=1, metavar="N", help="Rows in the ranked table.")]
Labels = Annotated[
    Path | None,
    typer.Option(
        "--labels", metavar="CSV", help="A table of id and label, for inputs that carry none."
    ),
]
Seed = Annotated[
    int, typer.Option("--seed", min=0, metavar="N", help="The seed of every random choice.")
]
Now = Annotated[
    str | None,
    typer.Option("--now", metavar="TIME", help="The time to count from, such as 2027-01-31."),
]
Data = Annotated[
    Path, typer.Option("--data", metavar="FOLDER", help="Where the database and models are kept.")
]
DATA = Path("evenhand-data")
