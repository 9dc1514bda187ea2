"""``evenhand KIND VERB``: the flags. ``results`` runs the verb and shows what it gives."""

from pathlib import Path
from typing import Annotated, Any

import typer

from evenhand.cli.flags import Command, Json, group, taking
from evenhand.options import Options, verbs_of
from evenhand.registry import module_of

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


def commands_of(kind: str) -> typer.Typer:
    verbs = verbs_of(kind)
    app = group(verbs.help)
    one = _model(f"A saved model, or a shipped one's name. By default, {verbs.default_model}.")
    several = _model(
        "A saved model, a shipped one's name, or a function as FILE.py:NAME. "
        f"{verbs.other_audited} Repeat it to compare models."
    )

    @app.command()
    @taking(verbs.score)
    def score(
        inputs: Inputs,
        model: Annotated[str | None, one] = None,
        output: Annotated[Path | None, _output("FILE", _SCORES)] = None,
        as_json: Json = False,
        top: Top = 20,
        jobs: Jobs = None,
        cluster: Cluster = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.score(kind, inputs, model, output, as_json, top, jobs, cluster, options)

    @app.command()
    @taking(verbs.train)
    def train(
        output: Annotated[Path, _output("MODEL", "Where to save the model.")],
        inputs: OptionalInputs = None,
        **options: Any,
    ) -> None:
        from evenhand.cli import results

        results.train(kind, inputs or [], output, options)

    @app.command()
    @taking(verbs.evaluate)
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
    @taking(verbs.audit)
    def audit(
        inputs: Inputs,
        models: Annotated[list[str] | None, several] = None,
        output: Annotated[Path | None, _output("FILE", _AUDIT)] = None,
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
    @taking(options)
    def command(**given: Any) -> None:
        getattr(module_of(kind, "commands"), name.replace("-", "_"))(options.parse(given))

    return command


def _model(help_text: str) -> Any:
    return typer.Option("--model", metavar="MODEL", help=" ".join(help_text.split()))


def _output(metavar: str, help_text: str) -> Any:
    return typer.Option("--output", "-o", metavar=metavar, help=help_text)
