"""Scoring over HTTP, for records that come with the request."""

import codecs
from collections.abc import Generator, Iterator
from datetime import datetime
from typing import Any

import msgspec
from fastapi import APIRouter, Request, Response

from evenhand.batch.job import greatest
from evenhand.edits import Edit, EditScore, EditScorer
from evenhand.errors import InputError
from evenhand.files.json import to_record
from evenhand.files.log import ReadLog
from evenhand.files.validation import plainly
from evenhand.reviews import Review, ReviewScore
from evenhand.reviews.limits import too_long
from evenhand.service.api.replies import decoded, reply, shaped
from evenhand.service.kinds import KindName, kind_named, options_for
from evenhand.service.models import Model
from evenhand.service.refusals import TooLarge
from evenhand.service.running import Running, Service
from evenhand.service.scoring import TURN_BYTES
from evenhand.threads import Thread, ThreadScore, ThreadScorer, newest_post
from evenhand.threads.readers import contract
from evenhand.threads.readers.finishing import finish

router = APIRouter(prefix="/api", tags=["Library"])
MOST_RECORDS = 1000
_RECORDS_A_TURN = 8
_EDIT_BYTES_PER_BYTE = 8
"""Most of an edit is the page around its change, which is only passed over."""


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
    body = body.removeprefix(codecs.BOM_UTF8)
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
            # As in a file, all else is a column. Scoring reads only the text.
            others = {k: v for k, v in value.items() if k not in ("id", "text", "labels")}
            value = {name: value.get(name) for name in ("id", "text")}
            value["columns"] = others.get("columns", others)
        return to_record(value, kind_named(kind).record_type, default_id=str(row))
    except (InputError, ValueError, msgspec.ValidationError) as error:
        raise InputError(f"Record {row} is not one of {kind}: {plainly(error)}.") from error


def _finished(threads: list[Thread], include_private: bool) -> list[Thread]:
    """As a file's threads are read. A skipped one would leave a hole that nobody saw."""
    log = ReadLog()
    found = [each for t in threads for each in finish(t, log, include_private=include_private)]
    if log.skipped:
        raise TooLarge(f"Cannot score {log.examples[0]}.")
    return found


def _check_lengths(reviews: list[Review]) -> None:
    for row, review in enumerate(reviews, 1):
        if reason := too_long(review.text):
            raise TooLarge(f"Cannot score record {row}: {reason}.")


class Options(msgspec.Struct, forbid_unknown_fields=True):
    """We read these ourselves: FastAPI would take a tenth of a request's time over them."""

    source: str | None = None
    model: str | None = None
    now: datetime | None = None
    include_private: bool | None = None
    population_rate: float | None = None
    min_precision: float | None = None
    min_recall: float | None = None
    max_false_alarms: float | None = None


def _prepared(
    service: Service, kind: str, query: dict[str, str], body: bytes
) -> tuple[Model, list[Any], str]:
    try:
        given = msgspec.structs.asdict(msgspec.convert(query, Options, strict=False))
    except msgspec.ValidationError as error:
        names = ", ".join(Options.__struct_fields__)
        raise InputError(
            f"Cannot read the options: {plainly(error)}. They are: {names}."
        ) from error
    chosen = chosen_model(service, kind, given.pop("source"), given.pop("model"))
    scorer, options = chosen.scorer, options_for(kind, **given)
    records, shape = _records(kind, body)
    if kind == "reviews":
        _check_lengths(records)
    elif isinstance(scorer, ThreadScorer):
        records = _finished(records, options.get("include_private", False))
        scorer = scorer.with_options(now=options.get("now") or greatest(map(newest_post, records)))
    elif isinstance(scorer, EditScorer) and options:
        scorer = scorer.tuned(**options)
    return Model(chosen.id, scorer), records, shape


@router.post("/{kind}/score")
@shaped(takes=[Edit, Thread, Review], query=Options, gives=[EditScore, ThreadScore, ReviewScore])
async def score(service: Running, request: Request, kind: KindName) -> Response:
    """Score one record, a JSON list or JSON Lines. The reply has the same form; nothing is stored.

    `source` picks that source's model, and `model` a saved or shipped one. The other options are
    the command's. A megathread gives several scores and a private thread none, so either gets a
    list.
    """
    query, body = dict(request.query_params), await request.body()
    ease = _EDIT_BYTES_PER_BYTE if kind == "edits" else 1

    def turns() -> Generator[int, None, Response]:
        chosen, records, shape = _prepared(service, kind, query, body)
        scores: list[Any] = []
        for batch, size in _turns(records, ease) if len(records) > 1 else [(records, 0)]:
            if scores:
                yield size
            scores += chosen.scorer.score(batch)
        service.metrics.scores.labels(kind).inc(len(scores))
        return _reply(scores, shape, chosen.id)

    return await service.scoring.in_turns(turns(), len(body) // ease)


def _turns(records: list[Any], ease: int) -> Iterator[tuple[list[Any], int]]:
    """A few records at a time, with their size. One that makes a long turn has it alone."""
    batch: list[Any] = []
    size = 0
    for record in records:
        own = len(msgspec.json.encode(record)) // ease
        if batch and (len(batch) == _RECORDS_A_TURN or size + own > TURN_BYTES):
            yield batch, size
            batch, size = [], 0
        batch.append(record)
        size += own
    if batch:
        yield batch, size


def _reply(scores: list[Any], shape: str, model: str) -> Response:
    if shape == "lines":
        lines = msgspec.json.Encoder().encode_lines(scores)
        response = Response(lines, media_type="application/jsonl")
    else:
        response = reply(scores[0] if shape == "one" and len(scores) == 1 else scores)
    response.headers["Evenhand-Model"] = model
    return response
