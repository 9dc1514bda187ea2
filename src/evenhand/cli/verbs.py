"""``evenhand KIND VERB``: the flags, made from typed options. ``results`` runs the verb."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.options import Field, Options, Several, verbs_of
from evenhand.registry import module_of
from evenhand.terminal import flag_of

Command = Callable[..., None]

Json = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else, on stdout.")]
_INPUTS = "Files, archives or folders, or - for standard input."
Inputs = Annotated[list[str], typer.Argument(metavar="INPUT...", help=_INPUTS)]
OptionalInputs = Annotated[list[str] | None, typer.Argument(metavar="[INPUT]...", help=_INPUTS)]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", min=1, metavar="N", help="Cores to use. By default, all of them."),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Score on the Dask scheduler at this address."),
]
Top = Annotated[int, typer.Option(min=1, metavar="N", help="Rows in the ranked table.")]
_SCORES = "Write .html, .jsonl, .csv or .parquet, by its ending."
_AUDIT = "The report (.html), its figures (.json) or every score (.jsonl, .csv, .parquet)."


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


def commands_of(kind: str) -> typer.Typer:
    verbs = verbs_of(kind)
    app = group(verbs.help)
    one = _model_flag(f"A saved model, or a shipped one's name. By default, {verbs.default_model}.")
    several = _model_flag(
        "A saved model, a shipped one's name, or a function as FILE.py:NAME. "
        f"{verbs.other_audited} Repeat it to compare models."
    )

    @app.command()
    @_taking(verbs.score)
    def score(
        inputs: Inputs,
        model: Annotated[str | None, one] = None,
        output: Annotated[Path | None, output_flag("FILE", _SCORES)] = None,
        as_json: Json = False,
        top: Top = 20,
        jobs: Jobs = None,
        cluster: Cluster = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.score(kind, inputs, model, output, as_json, top, jobs, cluster, options)

    @app.command()
    @_taking(verbs.train)
    def train(
        output: Annotated[Path, output_flag("MODEL", "Where to save the model.")],
        inputs: OptionalInputs = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.train(kind, inputs or [], output, options)

    @app.command()
    @_taking(verbs.evaluate)
    def evaluate(
        inputs: Inputs,
        model: Annotated[str | None, one] = None,
        as_json: Json = False,
        jobs: Jobs = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.evaluate(kind, inputs, model, as_json, jobs, options)

    @app.command()
    @_taking(verbs.audit)
    def audit(
        inputs: Inputs,
        models: Annotated[list[str] | None, several] = None,
        output: Annotated[Path | None, output_flag("FILE", _AUDIT)] = None,
        as_json: Json = False,
        jobs: Jobs = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.audit(kind, inputs, models or [], output, as_json, jobs, options)

    for name, options in verbs.commands.items():
        app.command(name)(_own_command(kind, name, options))
    return app


def _own_command(kind: str, name: str, options: type[Options]) -> Command:
    @_taking(options)
    def command(**given: Any) -> None:
        getattr(module_of(kind, "commands"), name.replace("-", "_"))(options.parse(given))

    return command


def _model_flag(help_text: str) -> Any:
    return typer.Option("--model", metavar="MODEL", help=" ".join(help_text.split()))


def output_flag(metavar: str, help_text: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help_text)


def _taking(options: type[Options]) -> Callable[[Command], Command]:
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
