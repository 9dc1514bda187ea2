"""Routes behind the app's frame and its first page."""

from fastapi import APIRouter, Response
from sqlalchemy import select

from evenhand.service.api.replies import reply, shaped
from evenhand.service.jobs import importing
from evenhand.service.jobs.runner import Job
from evenhand.service.service import CurrentService
from evenhand.service.store.tables import jobs

router = APIRouter(prefix="/api", tags=["Jobs"])


@router.get("/app", include_in_schema=False)
def app_state(service: CurrentService) -> Response:
    """The app asks often, so this leaves out finished jobs, whose results may be large."""
    unfinished = select(jobs.c.id).where(jobs.c.status.in_(["waiting", "running"]))
    with service.store.read() as db:
        ids = db.scalars(unfinished).all()
    active = [job for job in map(service.jobs.get, ids) if job.unfinished]
    return reply(
        {
            "jobs": active,
            "signed_in": bool(service.settings.token),
            "embed_origins": service.settings.embed_origins,
            "upload_megabytes": service.settings.upload_megabytes,
        }
    )


@router.post("/samples", status_code=202)
@shaped(gives=Job)
def start_samples(service: CurrentService) -> Response:
    """Import the model-written samples, as a source for each kind."""
    return reply(service.jobs.start("samples", None, importing.import_samples), 202)
