"""Scoring over HTTP, for records that come with the request."""

import codecs
import json
from collections.abc import Generator, Iterator
from typing import Any, cast

import msgspec
from fastapi import APIRouter, Request, Response
from starlette.datastructures import QueryParams

from evenhand import verbs
from evenhand.batch.run import Lookahead, greatest
from evenhand.errors import InputError, TooLarge
from evenhand.files.json import plainly
from evenhand.files.log import ReadLog
from evenhand.kind import Kind, kind_named
from evenhand.options import Options
from evenhand.registry import kind_names
from evenhand.service import queue_settings
from evenhand.service.api.forms import KindName, form_options
from evenhand.service.api.replies import decoded, reply, shaped
from evenhand.service.models import LoadedModel
from evenhand.service.queue_settings import Kept
from evenhand.service.scoring import TURN_BYTES
from evenhand.service.service import CurrentService, Service
from evenhand.service.wording import as_field

router = APIRouter(prefix="/api", tags=["Library"])
MOST_RECORDS = 1000
_RECORDS_A_TURN = 8
_KINDS = [kind_named(name) for name in kind_names()]


def chosen_model(service: Service, kind: str, source: str | None, model: str | None) -> str | None:
    """The id of the model that a request or the operator names. None leaves it to the kind."""
    if not source:
        named = model or service.models.given_for_kind(kind)
        return service.models.get(kind, named).id if named else None
    if model:
        raise InputError("Give source or model, not both.")
    if (found := service.source(source)).kind != kind:
        raise InputError(f'The source "{source}" holds {found.kind}, not {kind}.')
    return service.models.in_use(found)


def _values(body: bytes) -> tuple[list[Any], str]:
    """The JSON values, and whether they came as "one", a "list" or "lines"."""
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
    return values, shape


def _records(kind: Kind[Any, Any], values: list[Any], asked: Options, log: ReadLog) -> list[Any]:
    """One that was skipped would leave a hole that nobody saw."""
    records = []
    for row, value in enumerate(values, 1):
        try:
            if not isinstance(value, dict):
                raise InputError("Expected a JSON object")
            records += kind.from_json(value, row, asked, log)
        except TooLarge as error:
            raise TooLarge(f"Cannot score record {row}: {error}.") from error
        except (InputError, ValueError) as error:
            raise InputError(
                f"Record {row} is not one of {kind.name}: {plainly(error)}."
            ) from error
    return records


def _asked(service: Service, kind: Kind[Any, Any], query: QueryParams) -> Options:
    """What a queue could keep is read as its setting is, so names can stand for a file of them."""
    takes, keeps = kind.verbs.score, kind.settings_type
    others = {"source", "model", *keeps.fields}
    asked = takes.parse(form_options(query, takes, None, besides=others))
    if not keeps.fields:
        return asked
    kept = Kept(kind.name, {})
    if source := query.get("source"):
        with service.store.read() as db:
            kept = queue_settings.get(db, service.source(source))
    given = form_options(query, keeps, None, besides=query.keys() - keeps.fields.keys())
    return cast(Options, kept.changed(given).values.over(asked))


def _prepared(
    service: Service, kind: Kind[Any, Any], query: QueryParams, body: bytes, log: ReadLog
) -> tuple[LoadedModel, list[Any], str]:
    """We read the query ourselves: FastAPI would take a tenth of a request's time over it."""
    model = chosen_model(service, kind.name, query.get("source"), query.get("model"))
    asked = _asked(service, kind, query)
    values, shape = _values(body)
    records = _records(kind, values, asked, log)
    first = Lookahead(iter(records)).first
    # No summary is sent, but its options are refused where the command would refuse them.
    kind.summary_for(asked, first)
    loaded = service.models.get(kind.name, model or kind.choose_model(first, log))
    scorer = verbs.tuned(kind, loaded.scorer, asked)
    scorer = verbs.timed(kind, scorer, lambda key: greatest(map(key, records)))
    return LoadedModel(loaded.id, scorer), records, shape


@router.post("/{kind}/score")
@shaped(
    takes=[kind.record_type for kind in _KINDS],
    query="score",
    gives=[kind.score_type for kind in _KINDS],
)
async def score(service: CurrentService, request: Request, kind: KindName) -> Response:
    """Score one record, a JSON list or JSON Lines. The reply has the same form; nothing is stored.

    `source` picks that source's model and settings, and `model` a saved or shipped one. The other
    options are the command's, and its notes are in the header `Evenhand-Notes`. One record that
    gives several scores, or none, gets a list.
    """
    of, body, log = kind_named(kind), await request.body(), ReadLog(as_field)

    def turns() -> Generator[int, None, Response]:
        chosen, records, shape = _prepared(service, of, request.query_params, body, log)
        scores: list[Any] = []
        for batch, size in _turns(records, of.bulk) if len(records) > 1 else [(records, 0)]:
            if scores:
                yield size
            scores += chosen.scorer.score(batch)
        for pair in zip(records, scores, strict=True):
            of.remark(*pair, log)
        service.metrics.scores.labels(kind).inc(len(scores))
        return _reply(scores, shape, chosen.id, log.lines())

    return await service.scoring.in_turns(turns(), len(body) // of.bulk)


def _turns(records: list[Any], bulk: int) -> Iterator[tuple[list[Any], int]]:
    """A few records at a time, with their size. One that makes a long turn has it alone."""
    batch: list[Any] = []
    size = 0
    for record in records:
        own = len(msgspec.json.encode(record)) // bulk
        if batch and (len(batch) == _RECORDS_A_TURN or size + own > TURN_BYTES):
            yield batch, size
            batch, size = [], 0
        batch.append(record)
        size += own
    if batch:
        yield batch, size


def _reply(scores: list[Any], shape: str, model: str, notes: list[str]) -> Response:
    if shape == "lines":
        lines = msgspec.json.Encoder().encode_lines(scores)
        response = Response(lines, media_type="application/jsonl")
    else:
        response = reply(scores[0] if shape == "one" and len(scores) == 1 else scores)
    response.headers["Evenhand-Model"] = model
    if notes:
        response.headers["Evenhand-Notes"] = json.dumps(notes)
    return response
