"""A study as it is stored, and its cases as raters see them: bare text, with no score or mark."""

from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Float, Integer, Row, Text, select

from evenhand.evidence import Block, Span
from evenhand.service.refusals import NotFound
from evenhand.service.store import items
from evenhand.service.store.tables import Json, table
from evenhand.service.studies.guide import Guide
from evenhand.threads.model.branches import same_author, shape_of
from evenhand.threads.records import Thread

studies = table(
    "studies",
    id=Integer,
    source=Text,
    unit=Text,
    model=Text,
    least_seconds=Integer,
    guide=Json,
    created=Float,
)
study_cases = table(
    "study_cases",
    id=Integer,
    study=Integer,
    sheet=Integer,
    label=Text,
    text=Text,
    item=Integer,
    posts=Json,
)


class Study(Struct, frozen=True):
    id: int
    source: str
    unit: str
    model: str
    least_seconds: int
    guide: Guide
    created: float


def get(db: Connection, study: int) -> Study:
    if row := db.execute(select(studies).filter_by(id=study)).first():
        return msgspec.convert(dict(zip(Study.__struct_fields__, row, strict=True)), Study)
    raise NotFound(
        f"There is no study {study}. It may have been removed: open the list of studies."
    )


def of_study(db: Connection, study: Study) -> dict[int, Row[Any]]:
    return {row.id: row for row in db.execute(select(study_cases).filter_by(study=study.id))}


def blocks(db: Connection, case: Row[Any]) -> list[Block] | None:
    """None once the forum has hidden any of the posts that the model read."""
    if case.text is not None:
        return [Block([Span(case.text)])]
    if (thread := items.record(db, case.item, Thread)) is None:
        return None
    shape, posts = (
        shape_of(thread),
        {post.id: post for post in thread.posts if post.kind != "deleted"},
    )
    if not posts.keys() >= set(case.posts):
        return None
    answer, *replies = (posts[each] for each in case.posts)
    question = f"{thread.title}\n{shape.opening.text}".strip()
    shown = [Block([Span(question)], "Question"), Block([Span(answer.text)], "Answer")]
    for reply in replies:
        who = "Answerer" if same_author(reply, answer) else "Someone else"
        shown.append(Block([Span(reply.text)], "Asker" if shape.by_asker(reply) else who, indent=1))
    return shown
