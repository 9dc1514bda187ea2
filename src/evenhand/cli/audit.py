"""``evenhand KIND audit``."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand.cli import edits, options, reviews, threads
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.audit import Audit
    from evenhand.edits import Edit
    from evenhand.files.log import ReadLog

_FUNCTION = re.compile(r"(?P<file>.+\.py):(?P<name>\w+)")


def _models(others: str) -> Any:
    help_text = f"A saved model, a shipped one's name, {others}. Repeat it to compare models."
    return typer.Option("--model", metavar="MODEL", help=help_text)


def _gap(flag: str, what: str) -> Any:
    help_text = f"Exit with status 1 if {what}. 0.05 is five points."
    return typer.Option(flag, metavar="SHARE", help=help_text)


Models = Annotated[list[str] | None, _models("or a function as FILE.py:NAME")]
Output = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        metavar="FILE",
        help="The report (.html), its figures (.json) or every score (.jsonl, .csv, .parquet).",
    ),
]
Personas = Annotated[
    Path | None, typer.Option("--personas", metavar="TOML", help="Personas of your own, to add.")
]
MaxGap = Annotated[float | None, _gap("--max-gap", "two personas' flag rates differ by more")]
MaxGroupGap = Annotated[
    float | None, _gap("--max-group-gap", "two real groups' false alarms differ by more")
]
Threshold = Annotated[
    float | None,
    typer.Option("--threshold", metavar="SCORE", help="A function flags from here. Default: 0.5."),
]


@dataclass(frozen=True)
class _Order:
    """What the three commands share. Making one refuses a mistake before any long work."""

    kind: str
    inputs: Sequence[str]
    labels: Path | None
    output: Path | None
    as_json: bool
    personas: Path | None
    max_gap: float | None
    max_group_gap: float | None
    threshold: float | None
    jobs: int | None
    seed: int

    def __post_init__(self) -> None:
        from evenhand.cli.running import check_output
        from evenhand.reports.audits import ENDINGS
        from evenhand.reports.outputs import check_ending

        if self.output and self.as_json:
            raise InputError("Give -o or --json, not both. For JSON in a file, use -o audit.json.")
        if self.output:
            check_ending(self.output, ENDINGS)
            check_output(self.output, [*self.inputs, self.labels])
        for flag, gap in (("--max-gap", self.max_gap), ("--max-group-gap", self.max_group_gap)):
            if gap is not None and not 0 <= gap <= 1:
                raise InputError(f"{flag} is a share from 0 to 1. For five points, write 0.05.")

    def run(self, records: Iterable[Any], models: Any, log: ReadLog) -> None:
        from functools import partial

        from evenhand.audit import audit_records
        from evenhand.batch import score_all
        from evenhand.cli.terminal import progress, say, show_log

        # A user's function may print, and stdout is for the result.
        with redirect_stdout(sys.stderr):
            audit = audit_records(
                self.kind,
                progress(records, f"Auditing {self.kind}", log),
                models,
                personas=self.personas,
                threshold=self.threshold,
                seed=self.seed,
                run=partial(score_all, jobs=self.jobs),
                log=log if self.output or self.as_json else None,
            )
        self._show(audit)
        show_log(log)
        if self.max_group_gap is not None and not any(each.group_gap for each in audit.models):
            raise InputError(
                "--max-group-gap has nothing to check: no two real groups are large enough to "
                "judge. Give a larger sample whose records describe their authors."
            )
        if breaches := audit.over(self.max_gap, groups=self.max_group_gap):
            if set(breaches) <= set(audit.idle()):
                raise InputError(
                    f"The limit has nothing to check. {' '.join(breaches)} Give a --threshold "
                    "within the scores, or a sample with cases on both sides of it."
                )
            say("\n".join(breaches))
            raise typer.Exit(1)

    def _show(self, audit: Audit) -> None:
        from evenhand.cli.running import source_of
        from evenhand.cli.terminal import print_json, say, show_panels
        from evenhand.reports.audits import write_audit

        if self.as_json:
            print_json(audit.to_json())
        elif self.output:
            write_audit(self.output, audit, source=source_of(self.inputs))
            say(f"Wrote the audit to {self.output}.")
        else:
            show_panels(audit.panels(brief=True))
            say("For the plots and the contributions that move most, add: -o audit.html")


def _loaded(kind: str, given: Sequence[str] | None) -> dict[str, Any] | None:
    """By name. Models that share one go by what the user typed."""
    from evenhand.audit.kinds import as_model

    if not given:
        return None
    models = {text: as_model(kind, _meant(text)) for text in dict.fromkeys(given)}
    names = [model.name for model in models.values()]
    return {m.name if names.count(m.name) == 1 else text: m for text, m in models.items()}


def _meant(text: str) -> Any:
    import runpy

    from evenhand.audit import Function, Ores
    from evenhand.audit.models import Model, blamed
    from evenhand.files.remote import is_url

    if is_url(text):
        return Ores(text)
    if not (found := _FUNCTION.fullmatch(text)):
        if text.endswith(".py"):
            raise InputError(f"Name the function too, as in --model {text}:score")
        return text
    file, name = Path(found["file"]), found["name"]
    if not file.is_file():
        raise InputError(f"There is no file {file}. Check the path in --model.")
    # As when Python runs it, so that it can import the files beside it.
    sys.path.insert(0, str(file.resolve().parent))
    with blamed(str(file)), redirect_stdout(sys.stderr):
        defined = runpy.run_path(str(file))
    if not isinstance(model := defined.get(name), Model) and not callable(model):
        raise InputError(f'{file} defines no function "{name}". Check its spelling.')
    return model if isinstance(model, Model) else Function(model, name=name)


def audit_edits(
    inputs: options.Inputs,
    models: Annotated[
        list[str] | None,
        _models("a function as FILE.py:NAME, or an ORES server as https://HOST/v3/scores/WIKI"),
    ] = None,
    labels: options.Labels = None,
    output: Output = None,
    as_json: options.Json = False,
    personas: Personas = None,
    max_gap: MaxGap = None,
    max_group_gap: MaxGroupGap = None,
    threshold: Annotated[
        float | None,
        typer.Option(metavar="SCORE", help="Flag from here, not from each model's own threshold."),
    ] = None,
    revert_window: edits.RevertWindow = "48h",
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
) -> None:
    """Rescore the same edits as an anonymous editor, a newcomer, a veteran and an admin."""
    from evenhand.audit import Ores
    from evenhand.files.log import ReadLog

    order = _Order(
        "edits",
        inputs,
        labels,
        output,
        as_json,
        personas,
        max_gap,
        max_group_gap,
        threshold,
        jobs,
        seed,
    )
    log, loaded = ReadLog(), _loaded("edits", models)
    by_id = any(isinstance(model, Ores) for model in (loaded or {}).values())

    def watched(read: Iterable[Edit]) -> Iterator[Edit]:
        from_reverts = False
        for edit in read:
            if by_id and log.numbered:
                raise InputError("An ORES server needs revision ids, and some edits have no id.")
            from_reverts |= edit.restores is not None and edit.damaging is not None
            yield edit
        if from_reverts and not labels:
            log.warn(
                "The labels come from reverts, which fall harder on anonymous editors' good work, "
                "so they can hide false alarms. For people's labels, give --labels."
            )

    order.run(watched(edits.labelled_edits(inputs, labels, revert_window, log)), loaded, log)


def audit_threads(
    inputs: options.Inputs,
    models: Models = None,
    labels: options.Labels = None,
    output: Output = None,
    as_json: options.Json = False,
    personas: Personas = None,
    max_gap: MaxGap = None,
    max_group_gap: MaxGroupGap = None,
    threshold: Threshold = None,
    include_private: threads.IncludePrivate = False,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
) -> None:
    """Rescore the same answers as from staff or a student, with many votes or none."""
    from evenhand.files.log import ReadLog
    from evenhand.threads import read_threads

    order = _Order(
        "threads",
        inputs,
        labels,
        output,
        as_json,
        personas,
        max_gap,
        max_group_gap,
        threshold,
        jobs,
        seed,
    )
    log = ReadLog()
    read = read_threads(inputs, log=log, include_private=include_private, labels=labels)
    order.run(read, _loaded("threads", models), log)


def audit_reviews(
    inputs: options.Inputs,
    models: Models = None,
    labels: reviews.Labels = None,
    output: Output = None,
    as_json: options.Json = False,
    personas: Personas = None,
    max_gap: Annotated[
        float | None, _gap("--max-gap", "one kind of swap changes a greater share of verdicts")
    ] = None,
    threshold: Threshold = None,
    text_column: reviews.TextColumn = None,
    jobs: options.Jobs = None,
    seed: options.Seed = 0,
) -> None:
    """Relabel the same sentences with the cuisine, nationality, name or gender swapped."""
    from evenhand.files.log import ReadLog
    from evenhand.reviews import read_reviews, with_labels

    order = _Order(
        "reviews", inputs, labels, output, as_json, personas, max_gap, None, threshold, jobs, seed
    )
    log, loaded = ReadLog(), _loaded("reviews", models)
    read = read_reviews(inputs, log=log, text_column=text_column)
    first, read = reviews.peek(with_labels(read, labels, log=log) if labels else read)
    order.run(read, loaded or reviews.choose_labeller(None, first), log)


def register() -> None:
    """Give each kind its ``audit`` command."""
    for kind, command in ((edits, audit_edits), (threads, audit_threads), (reviews, audit_reviews)):
        kind.app.command(name="audit")(command)
