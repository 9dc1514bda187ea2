"""The steps that every kind's verbs share."""

import heapq
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from evenhand.batch import Job, open_job
from evenhand.cli.terminal import progress, say, show_log, show_panels, show_ranking
from evenhand.cores import THREADS_VARIABLE
from evenhand.errors import InputError
from evenhand.evidence import Stats
from evenhand.files.atomic import check_writable
from evenhand.files.dates import parse_date
from evenhand.kind import Kind, Summary
from evenhand.learning.scorer import Scorer
from evenhand.reports.outputs import check_ending, write_scores

R = TypeVar("R")
S = TypeVar("S")


@contextmanager
def scoring(
    kind: Kind[R, S],
    inputs: Sequence[str],
    *,
    output: Path | None,
    as_json: bool,
    jobs: int | None,
    cluster: str | None,
    **reading: Any,
) -> Iterator[Job[R, S]]:
    """The job of a ``score`` command, once its options are known to be sound."""
    if output and as_json:
        raise InputError("Give -o or --json, not both. For JSON in a file, use -o scores.jsonl.")
    if output:
        check_ending(output)
        check_output(output, inputs)
    if jobs:
        os.environ[THREADS_VARIABLE] = str(jobs)
    with open_job(kind, inputs, cluster=cluster, jobs=jobs, watch=progress, **reading) as job:
        yield job
    if job.resumed:
        say(f"Resumed: an earlier run had finished {job.resumed:,} of the parts.")
    show_log(job.log)


def show_scores(
    job: Job[R, S],
    scorer: Scorer[R, S],
    *,
    output: Path | None,
    as_json: bool,
    top: int,
    summary: Summary[R, S] | None = None,
    watch: Callable[[R, S], None] | None = None,
) -> None:
    """Score the job and show or write it. ``watch`` sees each record, to count it in the log."""
    kind, ranked = job.kind, check_ending(output) == ".html" if output else not as_json
    scored = job.score(scorer, whole=ranked)
    if watch:
        scored = _watched(scored, watch)
    if as_json:
        for _, score in scored:
            sys.stdout.buffer.write(msgspec.json.encode(score) + b"\n")
        sys.stdout.flush()
    elif output:
        source = source_of(job.inputs)
        count = write_scores(
            output, kind, scored, card=scorer.card, source=source, log=job.log, summary=summary
        )
        say(f"Wrote {count:,} scored {kind.name[: -1 if count == 1 else None]} to {output}.")
    else:
        summary = summary or kind.summary()
        items = (kind.item(record, score) for record, score in _watched(scored, summary.add))
        show_ranking(heapq.nlargest(top, items, key=lambda item: item.rank))
        print()
        show_panels([panel for panel in summary.panels() if isinstance(panel, Stats)][:1])
        say("For all of them, with their evidence, add: -o report.html")


def _watched(scored: Iterable[tuple[R, S]], watch: Callable[[R, S], None]) -> Iterator[tuple[R, S]]:
    for record, score in scored:
        watch(record, score)
        yield record, score


def source_of(inputs: Sequence[Any]) -> str:
    """The inputs, as a report's subtitle names them."""
    names = ", ".join(Path(name).name or str(name) for name in inputs[:3])
    return f"{names} and {len(inputs) - 3:,} more" if len(inputs) > 3 else names


def check_output(output: Path, inputs: Iterable[str | Path | None]) -> None:
    """Refuse, before any long work, an output that cannot be written or would replace an input."""
    check_writable(output)
    for given in inputs:
        if given and output.exists() and os.path.exists(given):
            inside = Path(given).is_dir() and output.resolve().is_relative_to(Path(given).resolve())
            if output.samefile(given) or (
                inside and output.suffix in (".csv", ".jsonl", ".parquet")
            ):
                raise InputError(f"{output} is among the inputs. Give -o another name or folder.")


def save_model(scorer: Scorer[Any, Any], output: Path) -> None:
    scorer.save(output)
    say(f"Saved {output}. Use it with: evenhand {scorer.kind} score INPUT --model {output}")


def parse_now(text: str | None) -> datetime | None:
    """The value of ``--now``."""
    moment = parse_date(text) if text else None
    if text and moment is None:
        raise InputError(
            f'--now cannot read "{text}". Write it as 2027-01-31 or 2027-01-31T09:00Z.'
        )
    return moment
