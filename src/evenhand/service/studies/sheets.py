"""Hand sheets to raters, and take them back. A sitting is one rater's turn at one sheet."""

import random
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

from msgspec import Struct
from sqlalchemy import Connection, Float, Integer, Row, Text, insert, select, update

from evenhand.errors import InputError
from evenhand.evidence import Block, Span
from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.store.tables import Json, table
from evenhand.service.studies import cases
from evenhand.service.studies.cases import Study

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

RATERS = 3
HELD_SECONDS = 3600
"""How long an open sheet is kept from other raters."""

Status = Literal["open", "accepted", "inattentive", "hasty", "spare"]
"""A spare sheet came back after three others had been accepted."""


class Sheet(Struct, frozen=True):
    sitting: int
    seconds_left: float
    """Until the least time is up."""
    items: list[list[Block]]
    """One of them is the attention check."""


def of_study(db: Connection, study: Study) -> Sequence[Row[Any]]:
    return db.execute(select(sittings).filter_by(study=study.id).order_by("id")).all()


def hand_out(db: Connection, study: Study, rater: str) -> Sheet | None:
    """The rater's open sheet, or else the unseen one that is nearest to its three ratings."""
    rater, earlier = " ".join(rater.casefold().split()), of_study(db, study)
    own = [each for each in earlier if each.rater == rater]
    every = cases.of_study(db, study)
    sitting = next((each for each in own if each.status == "open"), None)
    if sitting is None:
        since = time.time() - HELD_SECONDS - study.least_seconds
        taken = Counter(
            each.sheet
            for each in earlier
            if each.status == "accepted" or (each.status == "open" and each.created > since)
        )
        unseen = {case.sheet for case in every.values()} - {each.sheet for each in own}
        if not (free := [sheet for sheet in sorted(unseen) if taken[sheet] < RATERS]):
            return None
        sheet = max(free, key=taken.__getitem__)
        order = [None, *(case.id for case in every.values() if case.sheet == sheet)]
        random.shuffle(order)
        asked = random.choice(study.guide.labels())
        row = {"sheet": sheet, "rater": rater, "status": "open", "cases": order, "asked": asked}
        sitting = db.execute(
            insert(sittings).values(study=study.id, **row).returning(sittings)
        ).one()
    check = f"To show that you are reading each item, answer this one with “{sitting.asked}”."
    gone = [Block([Span("The site has since hidden this text. Give it any answer.", "gap")])]
    return Sheet(
        sitting.id,
        max(0.0, sitting.created + study.least_seconds - time.time()),
        [
            [Block([Span(check)])]
            if case is None
            else (case in every and cases.blocks(db, every[case])) or gone
            for case in sitting.cases
        ],
    )


def take_back(db: Connection, study: Study, number: int, answers: Sequence[str]) -> Status:
    """A sheet that is not accepted goes to another rater. The time is ours, not the browser's."""
    earlier = of_study(db, study)
    if (sitting := next((each for each in earlier if each.id == number), None)) is None:
        raise NotFound(f"This study has no sitting {number}. Ask for a new sheet.")
    if sitting.status != "open":
        raise Conflict("This sheet was handed in already. Ask for a new one.")
    known = {*study.guide.labels(), study.guide.way_out}
    if len(answers) != len(sitting.cases) or not known.issuperset(answers):
        raise InputError(f"Give each of the {len(sitting.cases)} items one of the study's labels.")
    seconds = time.time() - sitting.created
    status: Status = "accepted"
    if answers[sitting.cases.index(None)] != sitting.asked:
        status = "inattentive"
    elif seconds < study.least_seconds:
        status = "hasty"
    elif sum(each.sheet == sitting.sheet and each.status == status for each in earlier) >= RATERS:
        status = "spare"
    db.execute(
        update(sittings)
        .filter_by(id=number)
        .values(status=status, answers=answers, seconds=seconds)
    )
    return status
