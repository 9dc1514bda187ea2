"""Run a verb for the command, and show or write its result."""

import heapq
import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from typing import Any

import msgspec
import typer

from evenhand import verbs
from evenhand.cores import THREADS_VARIABLE
from evenhand.errors import InputError, NoRecords
from evenhand.evidence import Item, grouping, groups_in
from evenhand.files.atomic import check_output
from evenhand.files.log import ReadLog
from evenhand.options import File, Options, verbs_of
from evenhand.reports.outputs import check_ending, write_scores
from evenhand.terminal import (
    as_flag,
    print_json,
    progress,
    say,
    show_log,
    show_panels,
    show_ranking,
    working,
)

Given = Mapping[str, Any]
"""A verb's options, as they were typed."""


def score(
    kind: str,
    inputs: Sequence[str],
    model: str | None,
    output: Path | None,
    as_json: bool,
    top: int,
    jobs: int | None,
    cluster: str | None,
    given: Given,
) -> None:
    if output:
        _one_output(as_json, "scores.jsonl")
        check_ending(output)
        _check_output(output, inputs, verbs_of(kind).score, given)
    if jobs:
        os.environ[THREADS_VARIABLE] = str(jobs)
    log = ReadLog(as_flag)
    with verbs.score(
        kind, inputs, model, jobs=jobs, cluster=cluster, log=log, watch=progress, **given
    ) as scored:
        if as_json:
            for _, each in scored.pairs(whole=False):
                sys.stdout.buffer.write(msgspec.json.encode(each) + b"\n")
            sys.stdout.flush()
        elif output:
            _write(scored, output, _source_of(inputs))
        else:
            first = heapq.nlargest(top, _tallied(scored), key=lambda item: item.rank)
            panels = scored.summary.briefly()
            show_ranking(list(map(grouping(groups_in(panels)), first)))
            print()
            show_panels(panels)
            say("For all of them, with their evidence, add: -o report.html")
    show_log(log)


def _write(scored: verbs.Scored, output: Path, source: str) -> None:
    count = write_scores(
        output,
        scored.kind,
        scored.pairs(whole=check_ending(output) == ".html"),
        card=scored.scorer.card,
        source=source,
        log=scored.log,
        summary=scored.summary,
    )
    say(f"Wrote {count:,} scored {scored.kind.name[: -1 if count == 1 else None]} to {output}.")


def _tallied(scored: verbs.Scored) -> Iterator[Item]:
    for pair in scored:
        scored.summary.add(*pair)
        yield scored.kind.item(*pair)


def train(kind: str, inputs: Sequence[str], output: Path, given: Given) -> None:
    _check_output(output, inputs, verbs_of(kind).train, given)
    log, spinner = ReadLog(as_flag), ExitStack()

    def watch(records: Iterable[Any], label: str, log: ReadLog) -> Iterator[Any]:
        yield from progress(records, label, log)
        spinner.enter_context(working("Training"))

    try:
        with spinner:
            trained = verbs.train(
                kind,
                inputs,
                name=output.stem,
                keep=lambda scorer: scorer.save(output),
                log=log,
                watch=watch,
                **given,
            )
    except InputError as error:
        # What was read and left out often explains why there was too little to learn from.
        if not isinstance(error, NoRecords):
            show_log(log)
        raise
    show_panels(trained.panels)
    show_log(log)
    say(f"Saved {output}. Use it with: evenhand {kind} score INPUT --model {output}")


def evaluate(
    kind: str,
    inputs: Sequence[str],
    model: str | None,
    as_json: bool,
    jobs: int | None,
    given: Given,
) -> None:
    log = ReadLog(as_flag)
    found = verbs.evaluate(kind, inputs, model, jobs=jobs, log=log, watch=progress, **given)
    if as_json:
        print_json(found.figures)
    else:
        show_panels(found.figures.panels())
    show_log(log)


def audit(
    kind: str,
    inputs: Sequence[str],
    models: Sequence[str],
    output: Path | None,
    as_json: bool,
    jobs: int | None,
    given: Given,
) -> None:
    from evenhand.cli.audit_models import models_named
    from evenhand.reports.audits import ENDINGS, write_audit

    if output:
        _one_output(as_json, "audit.json")
        check_ending(output, ENDINGS)
        _check_output(output, inputs, verbs_of(kind).audit, given)
    log = ReadLog(as_flag)
    # A user's function may print, and stdout is for the result.
    with redirect_stdout(sys.stderr):
        named = models_named(kind, models)
        found = verbs.audit(kind, inputs, named, jobs=jobs, log=log, watch=progress, **given)
    if as_json:
        print_json(found.audit.to_json())
    elif output:
        write_audit(output, found.audit, source=_source_of(inputs))
        say(f"Wrote the audit to {output}.")
    else:
        show_panels(found.audit.panels(brief=True))
        say("For the plots and the contributions that move most, add: -o audit.html")
    show_log(log)
    if breaches := found.breaches():
        say("\n".join(breaches))
        raise typer.Exit(1)


def _one_output(as_json: bool, example: str) -> None:
    if as_json:
        raise InputError(f"Give -o or --json, not both. For JSON in a file, use -o {example}.")


def _check_output(
    output: Path, inputs: Sequence[str], options: type[Options], given: Given
) -> None:
    """The files that options name are inputs too."""
    files = [given[name] for name, field in options.fields.items() if field.type == File]
    check_output(output, [*inputs, *files])


def _source_of(inputs: Sequence[str]) -> str:
    """The inputs, as a report's subtitle names them."""
    names = ", ".join(Path(name).name or name for name in inputs[:3])
    return f"{names} and {len(inputs) - 3:,} more" if len(inputs) > 3 else names
