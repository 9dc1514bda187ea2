"""Health, metrics and the API's own description."""

from pathlib import Path
from typing import Any

import jinja2
import msgspec
from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.openapi.utils import get_openapi
from fastapi.responses import HTMLResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from evenhand import __version__
from evenhand.options import File
from evenhand.service.api.forms import described
from evenhand.service.api.replies import SHAPES, Shape, reply
from evenhand.service.guard import error_of
from evenhand.service.service import CurrentService
from evenhand.service.store import queue, sources

router = APIRouter(tags=["Status"])


@router.get("/health")
def health(service: CurrentService) -> Response:
    """503, with `problems`, while the disk is full, the database is damaged or scoring is stuck.

    Otherwise 200, and `status` is "ok", or "degraded" while a followed site does not answer.
    """
    problems = service.health.problems()
    sites = {name: follower.health() for name, follower in service.followers.items()}
    status = "degraded" if any(site.error for site in sites.values()) else "ok"
    body = {"status": status, "version": __version__, "problems": problems, "sites": sites}
    if not problems:
        return reply(body)
    error = error_of(503, " ".join(problem.message for problem in problems))
    return reply(body | {"status": "bad", "error": error}, 503)


@router.get("/metrics")
def metrics(service: CurrentService) -> Response:
    """Requests, scores, queue sizes and each site's delay, for Prometheus."""
    measured = service.metrics
    measured.items.clear()
    with service.store.read() as db:
        for source in sources.every(db):
            for status, count in queue.totals(db, source.id).items():
                measured.items.labels(source.id, status).set(count)
    for name, follower in service.followers.items():
        measured.behind.labels(name).set(follower.health().behind_seconds)
    return Response(generate_latest(measured.registry), media_type=CONTENT_TYPE_LATEST)


@router.get("/docs", include_in_schema=False)
def docs(request: Request) -> Response:
    """Swagger UI would load its scripts from another site."""
    template = Path(__file__).with_name("docs.html").read_text(encoding="utf-8")
    page = jinja2.Environment(autoescape=True).from_string(template)
    policy = {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'"}
    return HTMLResponse(page.render(api=request.app.openapi()), headers=policy)


def openapi(app: FastAPI) -> dict[str, Any]:
    """FastAPI's document, with the shapes of our own records, which it does not know."""
    document = get_openapi(title=app.title, version=app.version, routes=app.routes)
    bodies: list[tuple[dict[str, Any], list[Any]]] = []
    for operation in (each for path in document["paths"].values() for each in path.values()):
        takes, gives, query, form = SHAPES.get(operation["operationId"], Shape())
        for field, schema in described(query) if query else ():
            if field.type != File:
                parameter = {"name": field.name, "in": "query", "schema": schema}
                operation["parameters"].append(parameter)
        if form:
            [content] = operation["requestBody"]["content"].values()
            body = document["components"]["schemas"][content["schema"]["$ref"].rpartition("/")[2]]
            body["properties"] |= {field.name: schema for field, schema in described(form)}
        responses = operation["responses"]
        responses.pop("422", None)
        responses["default"] = {"description": '{"error": {"code", "message"}}'}
        if takes:
            operation["requestBody"] = {"required": True}
            bodies.append((operation["requestBody"], takes if isinstance(takes, list) else [takes]))
        if gives:
            bodies.append(
                (responses[min(responses)], gives if isinstance(gives, list) else [gives])
            )
    listed, components = msgspec.json.schema_components(
        [each for _, types in bodies for each in types], ref_template="#/components/schemas/{name}"
    )
    schemas = iter(listed)
    for body, types in bodies:
        choices = [next(schemas) for _ in types]
        schema = choices[0] if len(choices) == 1 else {"anyOf": choices}
        body["content"] = {"application/json": {"schema": schema}}
    document["components"]["schemas"] |= components
    document["components"]["securitySchemes"] = {"token": {"type": "http", "scheme": "bearer"}}
    document["security"] = [{}, {"token": []}]
    return document
