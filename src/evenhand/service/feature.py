"""How a feature of one kind plugs into the service, which names no kind itself.

A feature is a folder here. Its ``routes.py`` has ``feature(settings)``, which checks its own flags
and is listed in ``app.FEATURES``. It declares its tables with ``store.tables.table``, and the
store's migrations create them.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from fastapi import APIRouter

from evenhand.service.access import Door
from evenhand.service.follower import Follower
from evenhand.service.models import Models, Teach, Tune
from evenhand.service.settings import Settings
from evenhand.service.store import Store
from evenhand.service.store.sources import Source

if TYPE_CHECKING:
    from evenhand.service.service import Service

Follow = Callable[[Source, Store, Models, Settings], Follower]


@dataclass(frozen=True)
class Feature:
    router: APIRouter
    doors: Sequence[Door] = ()
    """For those of its routes that are not the stewards' alone."""
    sites: Mapping[Source, Follow] = field(default_factory=dict)
    """The live sites that the operator named, each with what makes its follower."""
    announce: Callable[["Service", str], Iterable[str]] = lambda *_: ()
    """What to tell the operator at the start, given the service and its address."""
    tunes: Mapping[str, Tune] = field(default_factory=dict)
    """By kind. It is pickled for jobs."""
    teaches: Mapping[str, Teach] = field(default_factory=dict)
    """By kind. It is pickled for jobs."""
    other_models: Sequence[str] = ()
    """The kinds of model file that it uses besides scorers, which can then be uploaded."""
