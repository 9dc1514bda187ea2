"""A reviews source's own aspects, and the seeds picked for them."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct
from sqlalchemy import Integer, Text, select

from evenhand.errors import InputError
from evenhand.reviews import ReviewScorer, Seed
from evenhand.service.models import Models
from evenhand.service.store import notes
from evenhand.service.store.sources import Source
from evenhand.service.store.tables import table

picks = table("seeds", id=Integer, source=Text, text=Text, aspect=Text)


class Picked(Struct, frozen=True):
    id: int
    text: str


class Aspect(Struct, frozen=True):
    name: str
    inherited: int
    """How many seeds it has from the labeller that the source started from."""
    seeds: list[Picked]


def _starting_labeller(models: Models, source: Source) -> ReviewScorer:
    """One that was trained here would bring removed seeds back."""
    scorer = models.get(source.kind, models.origin(source)).scorer
    if not isinstance(scorer, ReviewScorer):
        raise InputError(f'Aspects are for reviews, and "{source.id}" holds {source.kind}.')
    return scorer


def changes(source: Source) -> str:
    """The note that says, of each aspect that was added or removed, whether it is wanted."""
    return f"{source.id}:aspects"


def aspects(models: Models, source: Source) -> list[Aspect]:
    """What the next retraining will learn."""
    start = _starting_labeller(models, source)
    with models.store.read() as db:
        wanted = dict.fromkeys(start.aspects, True) | (notes.get(db, changes(source)) or {})
        picked = db.execute(select(picks).where(picks.c.source == source.id).order_by("id")).all()
    wanted |= {row.aspect: True for row in picked}
    return [
        Aspect(
            name,
            sum(seed.aspect == name for seed in start.seeds),
            [Picked(row.id, row.text) for row in picked if row.aspect == name],
        )
        for name in wanted
        if wanted[name]
    ]


def every(models: Models, source: Source) -> Iterator[tuple[Seed, Literal["labeller", "person"]]]:
    """The seeds of the wanted aspects, each with where it came from."""
    inherited = _starting_labeller(models, source).seeds
    for aspect in aspects(models, source):
        yield from ((seed, "labeller") for seed in inherited if seed.aspect == aspect.name)
        yield from ((Seed(seed.text, aspect.name), "person") for seed in aspect.seeds)


def taught(models: Models, source: Source) -> dict[str, list[Seed]]:
    """For retraining: the wanted aspects in their order, each with its seeds, if it has any."""
    found: dict[str, list[Seed]] = {aspect.name: [] for aspect in aspects(models, source)}
    for seed, _ in every(models, source):
        found[seed.aspect].append(seed)
    return found
