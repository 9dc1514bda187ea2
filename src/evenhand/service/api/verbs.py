"""Train, evaluate and audit over HTTP: jobs on the files that come with the request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from evenhand.errors import InputError
from evenhand.options import Labelled, verbs_of
from evenhand.service.api.forms import KindName, Text, form_of, form_options, saved, upload_folder
from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import shaped
from evenhand.service.api.scores import chosen_model
from evenhand.service.jobs import verbs
from evenhand.service.jobs.runner import Job
from evenhand.service.service import CurrentService

router = APIRouter(prefix="/api", tags=["Library"])
_OWN_FIELDS = "input", "source", "model", "name"


@dataclass
class _Order:
    """The parameters that the three verbs share."""

    service: CurrentService
    request: Request
    kind: KindName
    input: list[UploadFile] | None = None
    wait: bool = False

    async def start(self, verb: Callable[..., Any], takes: type[Labelled], **own: Any) -> Response:
        if takes.needs_inputs and not self.input:
            raise InputError("Send at least one file, in the form field input.")
        form = await form_of(self.request)

        def start() -> Job:
            with upload_folder(self.service) as folder:
                inputs = saved(self.input or [], folder)
                options = form_options(form, takes, folder, besides=_OWN_FIELDS)
                given = {"kind": self.kind, "inputs": inputs, "options": options}
                return self.service.jobs.start(
                    verb.__name__, None, verb, uploads=folder, **given, **own
                )

        job = await run_in_threadpool(start)
        try:
            return await job_reply(self.service, job, wait=self.wait)
        except ClientDisconnect:
            # The reply was the only place for its result.
            await run_in_threadpool(self.service.jobs.cancel, job.id)
            raise

    async def model(self, source: str | None, model: str | None) -> str | None:
        return await run_in_threadpool(chosen_model, self.service, self.kind, source, model)


Order = Annotated[_Order, Depends()]


@router.post("/{kind}/train", status_code=202)
@shaped(gives=Job, form="train")
async def train(order: Order, name: Annotated[str, Form(max_length=64)] = "custom") -> Response:
    """Train a model on the files. The job's result names it; no source adopts it by itself."""
    return await order.start(verbs.train, verbs_of(order.kind).train, name=name)


@router.post("/{kind}/evaluate", status_code=202)
@shaped(gives=Job, form="evaluate")
async def evaluate(order: Order, source: Text = None, model: Text = None) -> Response:
    """Measure a model on labelled files."""
    chosen = await order.model(source, model)
    return await order.start(verbs.evaluate, verbs_of(order.kind).evaluate, model=chosen)


@router.post("/{kind}/audit", status_code=202)
@shaped(gives=Job, form="audit")
async def audit(
    order: Order,
    source: Text = None,
    model: Annotated[list[str] | None, Form(max_length=8)] = None,
) -> Response:
    """Score the files' records under other identities, and say what changed. `model` may repeat."""
    models = [await order.model(source, each) for each in model or [""]]
    takes = verbs_of(order.kind).audit
    return await order.start(verbs.audit, takes, models=list(filter(None, models)))
