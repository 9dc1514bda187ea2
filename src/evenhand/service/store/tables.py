"""The general tables' columns, for queries. Constraints and triggers are in the migrations."""

import time
from typing import Any

from sqlalchemy import JSON, Boolean, Column, Float, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()
Json = JSON(none_as_null=True)


def table(name: str, /, **columns: Any) -> Table:
    """The first column is the key, and one named ``created`` fills itself in."""
    return Table(
        name,
        metadata,
        *(
            Column(
                each, type_, primary_key=not at, default=time.time if each == "created" else None
            )
            for at, (each, type_) in enumerate(columns.items())
        ),
    )


sources = table("sources", id=Text, kind=Text, type=Text, url=Text, created=Float, revision=Integer)
notes = table("notes", name=Text, value=Json)
items = table(
    "items",
    key=Integer,
    source=Text,
    id=Text,
    rank=Float,
    model=Text,
    updated=Float,
    place=Text,
    due=Float,
    site=Json,
    closed=Text,
    verdict=Json,
    digest=Text,
    version=Integer,
    given_id=Text,
    sequence=Integer,
    tags=Json,
    words=Text,
    view=LargeBinary,
    score=LargeBinary,
    record=LargeBinary,
    status=Text,
    position=Integer,
    terms=Text,
    private=Boolean,
    settings=Text,
)
counts = table("counts", source=Text, status=Text, tag=Text, items=Integer)
verdicts = table(
    "verdicts",
    id=Integer,
    item=Integer,
    label=Json,
    steward=Text,
    browser=Text,
    digest=Text,
    created=Float,
)
models = table("models", id=Text, kind=Text, source=Text, card=Json, created=Float)
adoptions = table("adoptions", id=Integer, source=Text, model=Text, created=Float)
jobs = table(
    "jobs",
    id=Integer,
    name=Text,
    source=Text,
    status=Text,
    progress=Float,
    message=Text,
    result=Json,
    created=Float,
)
