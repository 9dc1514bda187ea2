"""The columns of the web app's own tables."""

from sqlalchemy import Float, Integer, Text

from evenhand.service.store.tables import Json, table

seeds = table("seeds", id=Integer, source=Text, text=Text, aspect=Text)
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
sittings = table(
    "sittings",
    id=Integer,
    study=Integer,
    sheet=Integer,
    rater=Text,
    status=Text,
    cases=Json,
    asked=Text,
    answers=Json,
    seconds=Float,
    created=Float,
)
suggestion_counts = table("suggestion_counts", place=Text, outcome=Text, times=Integer)
