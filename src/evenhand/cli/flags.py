"""Typed options as a command's flags, and the flags that several commands share."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.options import Field, Options, Several
from evenhand.terminal import flag_of

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
Data = Annotated[
    Path, typer.Option("--data", metavar="FOLDER", help="Where the database and models are kept.")
]
DATA = Path("evenhand-data")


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


def taking(options: type[Options]) -> Callable[[Command], Command]:
    """Give a command a flag for each option, in place of its ``**options``, and their help.

    The flags arrive as they were typed, so that ``Options.parse`` checks every interface alike.
    """

    def decorate(command: Command) -> Command:
        *own, _ = inspect.signature(command).parameters.values()
        every = [*own, *map(_parameter, options.fields.values())]
        vars(command)["__signature__"] = inspect.Signature(every)
        command.__doc__ = options.__doc__
        return command

    return decorate


def _parameter(field: Field) -> inspect.Parameter:
    option = field.option
    flag = flag_of(field.name) + (f"/{flag_of(option.opposite)}" if option.opposite else "")
    shown: dict[str, Any] = {"help": option.help, "metavar": option.metavar or None}
    if option.positional:
        declared = typer.Argument(**shown)
    else:
        declared = typer.Option(flag, *filter(None, [option.short]), **shown)
    typed: Any = {bool: bool, Several: list[str]}.get(field.type, str)
    return inspect.Parameter(
        field.name,
        inspect.Parameter.KEYWORD_ONLY,
        annotation=Annotated[typed | None, declared],
        default=inspect.Parameter.empty if field.required else None,
    )
