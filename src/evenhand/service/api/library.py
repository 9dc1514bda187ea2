"""The library's verbs over HTTP, on records or files that come with the request."""

from collections.abc import Callable
from datetime import datetime
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool

from evenhand.edits import Edit, EditScore
from evenhand.errors import InputError
from evenhand.files.json import to_record
from evenhand.reviews import Review, ReviewScore
from evenhand.service import mirror
from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import decoded, reply, shaped
from evenhand.service.api.uploads import saved, upload_folder
from evenhand.service.jobs import Job
from evenhand.service.kinds import KindName, kind_named
from evenhand.service.models import Model
from evenhand.service.refusals import TooLarge
from evenhand.service.running import Running, Service
from evenhand.threads import Thread, ThreadScore, ThreadScorer
from evenhand.threads.branches import newest
from evenhand.threads.readers import contract

router = APIRouter(prefix="/api", tags=["Library"])
MOST_RECORDS = 1000
Text = Annotated[str | None, Form()]


def chosen_model(service: Service, kind: str, source: str | None, model: str | None) -> Model:
    if source is None:
        return service.models.get(kind, model)
    if model is not None:
        raise InputError("Give source or model, not both.")
    if (found := service.source(source)).kind != kind:
        raise InputError(f'The source "{source}" holds {found.kind}, not {kind}.')
    return service.models.get(kind, service.models.history(found)[-1])


def _records(kind: str, body: bytes) -> tuple[list[Any], str]:
    """The records, and whether they came as "one", a "list" or "lines"."""
    try:
        value = decoded(body)
        values, shape = (value, "list") if isinstance(value, list) else ([value], "one")
    except InputError:
        lines = [line for line in body.splitlines() if line.strip()]
        if len(lines) < 2 or not lines[0].rstrip().endswith(b"}"):
            raise
        values = [decoded(line, what=f"line {n}") for n, line in enumerate(lines, 1)]
        shape = "lines"
    if len(values) > MOST_RECORDS:
        raise TooLarge(f"Send at most {MOST_RECORDS:,} records at once, or use /api/imports.")
    return [_record(kind, value, row) for row, value in enumerate(values, 1)], shape


def _record(kind: str, value: Any, row: int) -> Any:
    try:
        if not isinstance(value, dict):
            raise InputError("Expected a JSON object")
        if kind == "threads":
            return contract.read(value, row)
        if kind == "reviews":
            others = {k: v for k, v in value.items() if k not in Review.__struct_fields__}
            value = {"columns": others} | value
        return to_record(value, kind_named(kind).record_type, default_id=str(row))
    except (InputError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"Record {row} is not one of {kind}: {error}.") from error


@router.post("/{kind}/score")
@shaped(takes=[Edit, Thread, Review], gives=[EditScore, ThreadScore, ReviewScore])
async def score(
    service: Running,
    request: Request,
    kind: KindName,
    source: str | None = None,
    model: str | None = None,
    now: datetime | None = None,
) -> Response:
    """Score one record, a JSON list or JSON Lines. The reply has the same form; nothing is stored.

    `source` picks that source's model, and `model` a saved or shipped one. For threads, waiting
    counts up to `now`, by default the request's newest post.
    """
    body = await request.body()

    def prepare() -> tuple[Model, list[Any], str]:
        return chosen_model(service, kind, source, model), *_records(kind, body)

    chosen, records, shape = await service.scoring.run(prepare)
    scorer = chosen.scorer
    if isinstance(scorer, ThreadScorer):
        scorer = scorer.with_options(now=now or newest([p for t in records for p in t.posts]))
    scores = await service.scoring.score(scorer, records)
    service.metrics.scores.labels(kind).inc(len(scores))
    if shape == "lines":
        lines = msgspec.json.Encoder().encode_lines(scores)
        response = Response(lines, media_type="application/jsonl")
    else:
        response = reply(scores if shape == "list" else scores[0])
    response.headers["Evenhand-Model"] = chosen.id
    return response


async def _start(
    service: Service,
    function: Callable[..., Any],
    kind: str,
    files: tuple[list[UploadFile] | None, UploadFile | None, UploadFile | None],
    text_column: str | None,
    wait: bool,
    **arguments: Any,
) -> Response:
    def start() -> Job:
        with upload_folder(service) as folder:
            inputs = saved(files[0] or [], folder)
            labels, seeds = (next(iter(saved([file], folder)), None) for file in files[1:])
            given = mirror.Given(kind, inputs, labels, seeds, text_column)
            name = function.__name__
            return service.jobs.start(
                name, None, function, uploads=folder, given=given, **arguments
            )

    return await job_reply(service, await run_in_threadpool(start), wait=wait)


@router.post("/{kind}/train", status_code=202)
@shaped(gives=Job)
async def train(
    service: Running,
    kind: KindName,
    input: list[UploadFile] | None = None,
    labels: UploadFile | None = None,
    seeds: UploadFile | None = None,
    method: Text = None,
    name: Annotated[str, Form(max_length=64)] = "custom",
    seed: Annotated[int, Form(ge=0, lt=2**31)] = 0,
    text_column: Text = None,
    wait: bool = False,
) -> Response:
    """Train a model on the files. The job's result names it; no source adopts it by itself."""
    options = {"name": name, "seed": seed} | ({"method": method} if method else {})
    files = input, labels, seeds
    return await _start(service, mirror.train, kind, files, text_column, wait, options=options)


@router.post("/{kind}/evaluate", status_code=202)
@shaped(gives=Job)
async def evaluate(
    service: Running,
    kind: KindName,
    input: list[UploadFile],
    labels: UploadFile | None = None,
    source: Text = None,
    model: Text = None,
    text_column: Text = None,
    wait: bool = False,
) -> Response:
    """Measure a model on labelled files."""
    chosen = await run_in_threadpool(chosen_model, service, kind, source, model)
    files = input, labels, None
    return await _start(service, mirror.evaluate, kind, files, text_column, wait, model=chosen.id)
