"""The long verbs as jobs, on uploaded files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from evenhand import verbs
from evenhand.files.inputs import InputFile
from evenhand.files.log import ReadLog
from evenhand.service.jobs.worker import JobContext
from evenhand.service.wording import as_field, told

Uploads = Sequence[InputFile]


def train(
    work: JobContext, *, kind: str, inputs: Uploads, options: Mapping[str, Any], name: str
) -> dict[str, Any]:
    kept: list[str] = []
    trained = verbs.train(
        kind,
        inputs,
        name=name,
        keep=lambda scorer: kept.append(work.models.keep(scorer)),
        **_reporting(work),
        **options,
    )
    return {"model": kept[0], "card": trained.scorer.card, **told(trained.log)}


def evaluate(
    work: JobContext, *, kind: str, inputs: Uploads, options: Mapping[str, Any], model: str | None
) -> dict[str, Any]:
    scorer = work.models.get(kind, model).scorer if model else None
    found = verbs.evaluate(kind, inputs, scorer, **_reporting(work), **options)
    used = work.models.get(kind, model or found.scorer.card.name).id
    return {"model": used, "evaluation": found.figures, **told(found.log)}


def audit(
    work: JobContext,
    *,
    kind: str,
    inputs: Uploads,
    options: Mapping[str, Any],
    models: Sequence[str],
) -> dict[str, Any]:
    scorers = [work.models.get(kind, model).scorer for model in models]
    found = verbs.audit(kind, inputs, scorers, **_reporting(work), **options)
    return {
        "models": models or [work.models.get(kind, found.audit.models[0].name).id],
        "audit": found.audit.to_json(),
        "breaches": found.breaches(),
        **told(found.log),
    }


def _reporting(work: JobContext) -> dict[str, Any]:
    def watch(records: Iterable[Any], label: str, log: ReadLog) -> Iterator[Any]:
        for count, record in enumerate(records, 1):
            work.progress(f"{label}: {count:,}", log.share_read)
            yield record
        work.progress("Working on them", force=True)

    return {"log": ReadLog(as_field), "watch": watch}
