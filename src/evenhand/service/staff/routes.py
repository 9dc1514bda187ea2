"""Routes that help to fill a queue's list of staff, which is one of its settings."""

import shutil
from typing import cast

from fastapi import APIRouter, Response, UploadFile
from sqlalchemy import select

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.service import queue_settings
from evenhand.service.api.forms import saved, upload_folder
from evenhand.service.api.replies import reply, shaped
from evenhand.service.feature import Feature
from evenhand.service.service import CurrentService
from evenhand.service.settings import Settings
from evenhand.service.staff.writers import Repliers, repliers_in
from evenhand.service.store import items, tables
from evenhand.service.wording import told
from evenhand.threads import KIND, Thread
from evenhand.threads.settings import ThreadSettings

router = APIRouter(prefix="/api", tags=["Staff"])
LATEST_THREADS = 10_000


def feature(_: Settings) -> Feature:
    return Feature(router)


@router.get("/sources/{source}/repliers")
@shaped(gives=Repliers)
def list_repliers(service: CurrentService, source: str) -> Response:
    """Who replies most in a queue's latest 10,000 threads, and who of them counts as staff."""
    if (target := service.source(source)).kind != KIND.name:
        raise InputError(f'The source "{source}" holds {target.kind}, and only threads have staff.')
    with service.store.read() as db:
        staff = cast(ThreadSettings, queue_settings.get(db, target).values).staff
    item = tables.items.c
    latest = select(item.key).where(item.source == target.id)
    latest = latest.order_by(item.sequence.desc(), item.key.desc()).limit(LATEST_THREADS)
    rows = items.scan(service.store, target.id, item.key.in_(latest))
    return reply(repliers_in((items.unpack(row.record, Thread) for row in rows), staff))


@router.post("/staff-lists")
def read_staff_list(service: CurrentService, staff: UploadFile) -> Response:
    """The people in a file, as `--staff` reads it, for a queue's settings. Nothing is stored."""
    log = ReadLog()
    with upload_folder(service) as folder:
        [file] = saved([staff], folder)
        entries = ThreadSettings().with_file("staff", file, log)
    shutil.rmtree(folder)
    return reply({"staff": entries, **told(log)})
