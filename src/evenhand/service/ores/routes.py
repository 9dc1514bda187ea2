"""The routes of ORES v3 and Lift Wing. They only read, and what they score is fetched afresh."""

import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from msgspec import Struct

from evenhand.edits import EditScorer
from evenhand.edits.readers.live import edits_by_id
from evenhand.edits.readers.wiki import VALUES_AT_ONCE
from evenhand.errors import InputError
from evenhand.files.limits import MEGABYTE
from evenhand.files.remote import origin_of
from evenhand.service import disconnects
from evenhand.service.access import Door
from evenhand.service.api.replies import Body, decoded, reply, shaped
from evenhand.service.feature import Feature
from evenhand.service.ores import scores
from evenhand.service.ores.extension import local_settings
from evenhand.service.ores.follower import WikiFollower, wikis_in
from evenhand.service.ores.model_info import model_info
from evenhand.service.refusals import NotFound
from evenhand.service.service import CurrentService, Service
from evenhand.service.settings import Settings

router = APIRouter(tags=["ORES"])
MODEL_NAME = "damaging"
AT_ONCE = 24
_PATHS = re.compile(r"/v3/scores(/.*)?|/v1/models/[^/]+:predict")
_MOST_PATHS = 50
_PATIENCE_SECONDS = 10
_REVISION = re.compile(r"[0-9]{1,18}")


class Prediction(Struct):
    rev_id: int | str
    extended_output: bool = False


def feature(settings: Settings) -> Feature:
    return Feature(
        router,
        doors=[Door(_PATHS, 4 * MEGABYTE, AT_ONCE, needs_token=not settings.open_ores)],
        sites=dict.fromkeys(wikis_in(settings.wikis), WikiFollower),
        announce=_announce,
    )


def _announce(service: Service, url: str) -> Iterator[str]:
    for wiki in _wikis(service):
        yield f"To point the ORES extension of {wiki} here, add this to its LocalSettings.php:\n"
        yield _extension_settings(service, wiki, url)
    if _wikis(service) and service.settings.token and not service.settings.open_ores:
        yield "The extension cannot send the token. For it to work, add --open-ores."


def _wikis(service: Service) -> list[str]:
    return [name for name, each in service.followers.items() if isinstance(each, WikiFollower)]


def _follower(service: Service, wiki: str) -> tuple[WikiFollower, str, EditScorer]:
    if not isinstance(follower := service.followers.get(wiki), WikiFollower):
        raise NotFound(f"No scorers available for {wiki[:80]}")
    model = service.models.of(follower.source)
    assert isinstance(model.scorer, EditScorer)
    return follower, model.id, model.scorer


def _parameters(request: Request, body: bytes) -> dict[str, str]:
    form = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
    return dict([*request.query_params.multi_items(), *form])


def _split(text: str | None) -> list[str]:
    return text.split("|") if text else []


def _revisions(text: str | None) -> list[int]:
    given = _split(text)
    if len(given) > VALUES_AT_ONCE:
        raise InputError(f"Too many values for 'revids' parameter.  Max of {VALUES_AT_ONCE}.")
    if not all(_REVISION.fullmatch(each.strip()) for each in given):
        raise InputError("Could not interpret revids. Give whole numbers, joined by |.")
    return list(dict.fromkeys(map(int, given)))


def _answer(service: Service, wiki: str, asked: Mapping[str, str]) -> dict[str, Any]:
    follower, version, scorer = _follower(service, wiki)
    if unknown := tuple(name[:80] for name in _split(asked.get("models")) if name != MODEL_NAME):
        raise NotFound(f"Models {unknown[:5]} not available for {wiki}")
    info = {"version": version}
    if "model_info" in asked:
        if len(paths := asked["model_info"].split("|")) > _MOST_PATHS:
            raise InputError(f"Too many values for 'model_info' parameter.  Max of {_MOST_PATHS}.")
        info = model_info(scorer, version, paths)
    answer: dict[str, Any] = {"models": {MODEL_NAME: info}}
    if revisions := _revisions(asked.get("revids")):
        injected = _injected(asked, revisions)
        names = {name for values in injected.values() for name in values}
        private = follower.wiki.has_login and service.settings.open_ores
        scores.check_names(scorer, names, private=private)
        disconnects.check()
        found = edits_by_id(follower.wiki.impatient(_PATIENCE_SECONDS), revisions)
        edits = {id_: live.edit for id_, live in found.items()}
        listed = asked.get("features", "false").lower() != "false"
        answer["scores"] = {}
        for id_, values in injected.items():
            disconnects.check()
            entry = scores.scored(scorer, id_, edits.get(id_), values, listed)
            answer["scores"][str(id_)] = {MODEL_NAME: entry}
        service.metrics.scores.labels("edits").inc(len(edits))
    return {wiki: answer}


def _injected(asked: Mapping[str, str], revisions: list[int]) -> dict[int, dict[str, Any]]:
    """Parameters hold for every revision, and ``inject`` for those that it names."""

    def value(name: str, type_: Any = Any) -> Any:
        return decoded(asked[name].encode(), type_, f"the JSON in {name[:80]}")

    shared = {name: value(name) for name in asked if name.startswith(scores.INJECTED_PREFIXES)}
    own = value("inject", dict[int, dict[str, Any]]) if "inject" in asked else {}
    if stray := own.keys() - set(revisions):
        raise InputError(f"inject names revision {min(stray)}, which is not among the revids.")
    return {id_: shared | own.get(id_, {}) for id_ in revisions}


def ores_wikis(service: CurrentService, request: Request, body: Body) -> Response:
    """The wikis, and the version of each one's model. Takes `model_info`."""
    asked = {k: v for k, v in _parameters(request, body).items() if k == "model_info"}
    answers = (_answer(service, wiki, asked) for wiki in _wikis(service))
    return reply({wiki: each for answer in answers for wiki, each in answer.items()})


def ores_scores(service: CurrentService, request: Request, body: Body, wiki: str) -> Response:
    """Takes `revids`, `models`, `model_info`, `features`, `feature.NAME` and `inject`."""
    return reply(_answer(service, wiki, _parameters(request, body)))


def ores_revision(
    service: CurrentService, request: Request, body: Body, wiki: str, revid: str
) -> Response:
    """One revision's score."""
    if not _REVISION.fullmatch(revid):
        raise NotFound("A revision's id is a whole number.")
    named = {"models": request.path_params.get("model", MODEL_NAME), "revids": revid}
    return reply(_answer(service, wiki, _parameters(request, body) | named))


for _path, _route, _listed in (
    ("/v3/scores", ores_wikis, True),
    ("/v3/scores/{wiki}", ores_scores, True),
    ("/v3/scores/{wiki}/{revid}", ores_revision, False),
    ("/v3/scores/{wiki}/{revid}/{model}", ores_revision, False),
):
    router.add_api_route(f"{_path}/", _route, methods=["GET"], include_in_schema=_listed)
    router.add_api_route(f"{_path}/", _route, methods=["POST"], include_in_schema=False)
    router.add_api_route(_path, _route, methods=["GET", "POST"], include_in_schema=False)


@router.post("/v1/models/{name}:predict")
@shaped(takes=Prediction)
def lift_wing(service: CurrentService, name: str, body: Body) -> Response:
    """Lift Wing's form, where `name` is WIKI-damaging. The reply is that of ORES v3."""
    wiki, _, model = name.rpartition("-")
    asked = decoded(body, Prediction)
    if not _REVISION.fullmatch(str(asked.rev_id)):
        raise InputError("rev_id must be one whole number.")
    named = {"models": model, "revids": str(asked.rev_id), "features": str(asked.extended_output)}
    return reply(_answer(service, wiki or name, named))


def _extension_settings(service: Service, wiki: str, url: str) -> str:
    public = service.settings.public_urls
    return local_settings(
        wiki, origin_of(public[0] if public else url), _follower(service, wiki)[2]
    )


@router.get("/api/sources/{source}/ores-settings", response_class=PlainTextResponse)
def get_ores_settings(service: CurrentService, request: Request, source: str) -> str:
    """The lines for LocalSettings.php, with the thresholds of the wiki's present model."""
    return _extension_settings(service, source, str(request.base_url))
