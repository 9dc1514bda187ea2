"""The job that draws a study's sample and deals it into sheets."""

import heapq
import random
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct
from sqlalchemy import insert

from evenhand.errors import InputError
from evenhand.reviews import ReviewScore, ReviewScorer
from evenhand.reviews.writing import Writer
from evenhand.service.jobs.worker import JobContext
from evenhand.service.store import items, tables
from evenhand.service.store.sources import Source
from evenhand.service.studies.cases import BRANCH_GUIDE, review_guide, spoken, studies, study_cases
from evenhand.service.writing.writers import writer_for
from evenhand.threads import ThreadScore

SHEET_ITEMS = 10
Unit = Literal["segments", "branches", "passages"]
UNITS: dict[str, tuple[Unit, ...]] = {"threads": ("branches",), "reviews": ("segments", "passages")}


class Design(Struct, forbid_unknown_fields=True):
    unit: Unit
    sheets: Annotated[int, Meta(ge=1, le=100)] = 5
    least_seconds: Annotated[int, Meta(ge=1, le=3600)] = 45
    writer: str | None = None
    """For passages, a kept generator's id. By default, the service's writer."""
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0


class StudyCase(Struct, frozen=True):
    """A branch is kept as its posts' ids, so that text which the forum hides goes from here too."""

    label: str
    text: str | None = None
    item: int | None = None
    posts: tuple[str, ...] | None = None


def even_sample(cases: Iterable[StudyCase], size: int, rng: random.Random) -> list[StudyCase]:
    """As many of each label as of any other, until a label has no more. A text comes only once."""
    pools: defaultdict[str, list[tuple[float, int, StudyCase]]] = defaultdict(list)
    held: set[str | None] = set()
    for number, case in enumerate(cases):
        if case.text is None or case.text not in held:
            held.add(case.text)
            heapq.heappush(pool := pools[case.label], (rng.random(), number, case))
            if len(pool) > size:
                held.discard(heapq.heappop(pool)[2].text)
    queues = [[case for *_, case in sorted(pool)] for pool in pools.values()]
    rng.shuffle(queues)
    chosen = list(islice(filter(None, chain.from_iterable(zip_longest(*queues))), size))
    rng.shuffle(chosen)
    return chosen


def draw(
    work: JobContext, *, source: Source, design: Design, service_writer: str | None
) -> dict[str, Any]:
    model, size = work.models.of(source), design.sheets * SHEET_ITEMS
    unit, writer = design.unit, design.writer
    work.progress("Drawing the sample", force=True)
    scorer, name = model.scorer, model.scorer.card.name
    if not isinstance(scorer, ReviewScorer):
        guide, cases = BRANCH_GUIDE, _branches(work, source, model.id)
    elif unit == "segments":
        guide = review_guide(scorer)
        cases = _segments(work, source, model.id, scorer)
    else:
        if writer:
            author = Writer.load(generator=work.models.path(writer))
        else:
            author = writer_for(scorer, service_writer)
        name = f"the writer {writer}" if writer else "the service's writer"
        guide = review_guide(author.labeller)
        cases = _passages(work, author, size, design.seed)
    chosen = even_sample(cases, size, random.Random(design.seed))
    if len(chosen) < SHEET_ITEMS:
        raise InputError(
            f"A sheet needs {SHEET_ITEMS} labelled {unit}, and there are {len(chosen)}. "
            "Import more, or wait until the source has been scored."
        )
    row = insert(studies).values(
        source=source.id, unit=unit, model=name, least_seconds=design.least_seconds, guide=guide
    )
    with work.store.write() as db:
        study = db.execute(row.returning(studies.c.id)).scalar_one()
        dealt = [
            msgspec.structs.asdict(case) | {"study": study, "sheet": at // SHEET_ITEMS}
            for at, case in enumerate(chosen[: len(chosen) // SHEET_ITEMS * SHEET_ITEMS])
        ]
        db.execute(insert(study_cases), dealt)
    return {"study": study}


def _branches(work: JobContext, source: Source, model: str) -> Iterator[StudyCase]:
    for row in items.scan(work.store, source.id, tables.items.c.model == model, ~items.PRIVATE):
        for branch in msgspec.json.decode(row.score, type=ThreadScore).branches:
            if branch.label is not None and branch.label != "silent":
                posts = (branch.id, *(reply.id for reply in branch.replies))
                yield StudyCase(spoken(branch.label), item=row.key, posts=posts)


def _segments(
    work: JobContext, source: Source, model: str, labeller: ReviewScorer
) -> Iterator[StudyCase]:
    """Those with one label, since a rater gives one. A seed would only show what was learnt."""
    seeds = {seed.text for seed in labeller.seeds}
    for row in items.scan(work.store, source.id, tables.items.c.model == model):
        for segment in msgspec.json.decode(row.score, type=ReviewScore).segments:
            if len(segment.labels) == 1 and segment.text not in seeds:
                [label] = segment.labels
                yield StudyCase(f"{label.aspect}: {label.sentiment}", segment.text, row.key)


def _passages(work: JobContext, writer: Writer, size: int, seed: int) -> Iterator[StudyCase]:
    """A passage's label is what the writer was asked for."""
    asked = [(a, said) for a in writer.aspects for said in ("positive", "negative")]
    random.Random(seed).shuffle(asked)
    written: set[str] = set()
    for turn in range(3 * size):
        work.progress(f"Wrote {len(written):,} of {size:,} passages", len(written) / size)
        aspect, sentiment = asked[turn % len(asked)]
        written.add(text := writer.passage(aspect, sentiment, seed=seed + turn))  # type: ignore[arg-type]
        yield StudyCase(f"{aspect}: {sentiment}", text)
        if len(written) == size:
            return
