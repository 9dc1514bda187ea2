"""Train, evaluate and audit over HTTP: jobs on the files that come with the request."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Form, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from evenhand.errors import InputError
from evenhand.reviews.columns import one_text_column
from evenhand.service import mirror
from evenhand.service.api.jobs import job_reply
from evenhand.service.api.replies import shaped
from evenhand.service.api.scores import chosen_model
from evenhand.service.api.uploads import Flag, Text, saved, upload_folder
from evenhand.service.jobs import Job
from evenhand.service.kinds import KindName, options_for
from evenhand.service.running import Running

router = APIRouter(prefix="/api", tags=["Library"])
Seed = Annotated[int, Form(ge=0, lt=2**31)]


@dataclass
class _Order:
    """The parameters that the three verbs share."""

    service: Running
    kind: KindName
    input: list[UploadFile] | None = None
    labels: UploadFile | None = None
    text_column: Annotated[list[str] | None, Form()] = None
    include_private: Flag = None
    revert_hours: Annotated[float | None, Form(gt=0, lt=1e6)] = None
    wait: bool = False

    async def start(
        self, verb: Callable[..., Any], files: dict[str, UploadFile | None], **arguments: Any
    ) -> Response:
        if not self.input and not files.get("seeds"):
            raise InputError("Send at least one file, in the form field input.")
        reading = options_for(
            self.kind,
            text_column=one_text_column(self.text_column),
            include_private=self.include_private,
            revert_hours=self.revert_hours,
        )

        def start() -> Job:
            with upload_folder(self.service) as folder:
                inputs, named = saved(self.input or [], folder), files | {"labels": self.labels}
                others = {name: saved([file], folder)[0] for name, file in named.items() if file}
                given = mirror.Given(self.kind, inputs, others, reading)
                return self.service.jobs.start(
                    verb.__name__, None, verb, uploads=folder, given=given, **arguments
                )

        job = await run_in_threadpool(start)
        try:
            return await job_reply(self.service, job, wait=self.wait)
        except ClientDisconnect:
            # The reply was the only place for its result.
            await run_in_threadpool(self.service.jobs.cancel, job.id)
            raise

    async def model(self, source: str | None, model: str | None) -> str:
        return (await run_in_threadpool(chosen_model, self.service, self.kind, source, model)).id


Order = Annotated[_Order, Depends()]


@router.post("/{kind}/train", status_code=202)
@shaped(gives=Job)
async def train(
    order: Order,
    seeds: UploadFile | None = None,
    method: Text = None,
    name: Annotated[str, Form(max_length=64)] = "custom",
    use_author: Flag = None,
    adapt: Flag = None,
    seed: Seed = 0,
) -> Response:
    """Train a model on the files. The job's result names it; no source adopts it by itself."""
    options_for(order.kind, seeds=seeds)
    options = options_for(order.kind, use_author=use_author, adapt=adapt)
    options |= {"name": name, "seed": seed} | ({"method": method} if method else {})
    return await order.start(mirror.train, {"seeds": seeds}, options=options)


@router.post("/{kind}/evaluate", status_code=202)
@shaped(gives=Job)
async def evaluate(order: Order, source: Text = None, model: Text = None) -> Response:
    """Measure a model on labelled files."""
    return await order.start(mirror.evaluate, {}, model=await order.model(source, model))


@router.post("/{kind}/audit", status_code=202)
@shaped(gives=Job)
async def audit(
    order: Order,
    source: Text = None,
    model: Annotated[list[str] | None, Form(max_length=8)] = None,
    personas: UploadFile | None = None,
    seed: Seed = 0,
) -> Response:
    """Score the files' records under other identities, and say what changed. `model` may repeat."""
    models = [await order.model(source, each) for each in model or ()]
    models = models or [await order.model(source, None)]
    return await order.start(mirror.audit, {"personas": personas}, models=models, seed=seed)
