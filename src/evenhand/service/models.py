"""Which model scores which source.

A source uses the model that it adopted last; failing that, the one given for it with ``--model``,
then the one given for its kind, then the shipped one that its kind chose for its first import.
"""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import lru_cache
from itertools import groupby
from typing import Any

from sqlalchemy import delete, insert, select

from evenhand.errors import InputError
from evenhand.kind import kind_named
from evenhand.learning.modelfile import ModelFile, locate, shipped_models
from evenhand.learning.scorer import Scorer, TimedScorer
from evenhand.registry import kind_names
from evenhand.service import queue_settings
from evenhand.service.kept_models import KeptModels, digest
from evenhand.service.queue_settings import Kept
from evenhand.service.refusals import Conflict
from evenhand.service.store import Store, notes, sources
from evenhand.service.store.sources import Source
from evenhand.service.store.tables import adoptions

_LOADED_AT_ONCE = 16

Tune = Callable[[Any], Scorer[Any, Any]]
"""Applies the operator's flags to a scorer as it is loaded."""
Teach = Callable[["Models", Source], object]
"""What a source's retraining should learn besides its verdicts."""


@dataclass(frozen=True)
class LoadedModel:
    id: str
    scorer: Scorer[Any, Any]
    settings: Kept | None = None
    """Those of the queue that it scores."""

    @property
    def stamp(self) -> str:
        return self.settings.stamp if self.settings else ""

    def under(self, settings: Kept) -> "LoadedModel":
        kind, scorer = kind_named(settings.kind), self.scorer
        if settings.stamp:
            scorer = kind.tuned(scorer, settings.values.over(kind.verbs.score.parse({})))
        return LoadedModel(self.id, scorer, settings)

    def at(self, now: datetime | None) -> "LoadedModel":
        if isinstance(self.scorer, TimedScorer):
            return replace(self, scorer=self.scorer.tuned(now=now))
        return self

    def prepared(self, record: Any) -> Any:
        """The record as the queue's settings have it, to be scored and stored."""
        return self.settings.values.applied(record) if self.settings else record


class Models(KeptModels):
    def __init__(
        self,
        store: Store,
        tunes: Mapping[str, Tune] | None = None,
        teaches: Mapping[str, Teach] | None = None,
    ) -> None:
        super().__init__(store)
        self._tunes, self._teaches = tunes or {}, teaches or {}
        self._given: dict[str, str] = {}
        """The ids of the operator's models, under "SOURCE:KIND", or ":KIND" for a whole kind."""
        self._shipped = {name: _shipped_id(name) for name in shipped_models()}
        self._load = lru_cache(_LOADED_AT_ONCE)(self._read)

    def __reduce__(self) -> tuple[Any, ...]:
        """A job's process loads for itself what it needs."""
        known = {"_given": self._given, "_shipped": self._shipped}
        return Models, (self.store, self._tunes, self._teaches), known

    def give(self, choices: Sequence[tuple[str | None, str]]) -> None:
        """Take the operator's ``--model`` options. A changed one replaces earlier adoptions."""
        for name, location in choices:
            kind = ModelFile.read(location).card.kind
            if kind not in kind_names():
                raise InputError(f"{location} is a {kind} model, which scores nothing.")
            if (slot := f"{name or ''}:{kind}") in self._given:
                raise InputError(f"--model is given twice for {name or kind}. Keep one.")
            self._given[slot] = self._shipped.get(location) or self.keep_file(locate(location))
            if name is None:
                continue
            with self.store.write() as db:
                if (source := sources.find(db, name)) and source.kind != kind:
                    raise InputError(f'{location} scores {kind}, but "{name}" holds {source.kind}.')
                lasting = self._shipped_name(self._given[slot]) or self._given[slot]
                if notes.get(db, f"{name}:model") != lasting:
                    notes.put(db, f"{name}:model", lasting)
                    db.execute(delete(adoptions).where(adoptions.c.source == name))

    def history(self, source: Source) -> list[str]:
        """The model that the source started from, then each that it adopted. The last is in use."""
        adopted = select(adoptions.c.model).where(adoptions.c.source == source.id)
        with self.store.read() as db:
            base = self.given_for(source) or notes.get(db, f"{source.id}:best fit")
            chain = [base, *db.scalars(adopted.order_by(adoptions.c.id))]
        # Deleting a model can leave another twice in a row, which is one step.
        return [model for model, _ in groupby(self._id(source.kind, each) for each in chain)]

    def in_use(self, source: Source) -> str:
        return self.history(source)[-1]

    def origin(self, source: Source) -> str:
        """The latest of the source's models that was not trained on it."""
        (first, *adopted), own = self.history(source), self.trained_on(source.id)
        return next((model for model in reversed(adopted) if model not in own), first)

    def given_for(self, source: Source) -> str | None:
        return self._given.get(f"{source.id}:{source.kind}") or self.given_for_kind(source.kind)

    def given_for_kind(self, kind: str) -> str | None:
        return self._given.get(f":{kind}")

    def _id(self, kind: str, model: str | None) -> str:
        """Shipped models are stored by name, so that a source moves on with each release."""
        model = model or self.given_for_kind(kind) or kind_named(kind).scorer_type.default_model
        return self._shipped.get(model, model)

    def _shipped_name(self, model: str) -> str | None:
        return next((name for name, id_ in self._shipped.items() if id_ == model), None)

    def of(self, source: Source) -> LoadedModel:
        """Its model, under its settings and at its time.

        Waiting counts up to now on a live site, and up to the latest change in imports.
        """
        model = self.get(source.kind, self.in_use(source))
        if not (
            isinstance(model.scorer, TimedScorer) or kind_named(source.kind).settings_type.fields
        ):
            return model
        with self.store.read() as db:
            newest, kept = notes.get(db, f"{source.id}:newest"), queue_settings.get(db, source)
        return model.under(kept).at(datetime.fromisoformat(newest) if newest else datetime.now(UTC))

    def get(self, kind: str, model: str | None = None) -> LoadedModel:
        """A model by its id or its shipped name, or else the one that serves its whole kind."""
        return self._load(kind, self._id(kind, model))

    def _read(self, kind: str, model: str) -> LoadedModel:
        location = self._shipped_name(model) or self.path(model)
        if (actual := ModelFile.read(location).card.kind) != kind:
            raise InputError(
                f"Model {self._shipped_name(model) or model} is for {actual}, not {kind}."
            )
        scorer = kind_named(kind).scorer_type.load(location)
        return LoadedModel(model, self._tunes[kind](scorer) if kind in self._tunes else scorer)

    def taught(self, source: Source) -> object:
        return self._teaches[source.kind](self, source) if source.kind in self._teaches else None

    def adopt(self, source: Source, model: str, version: str | None = None) -> None:
        """``version`` is that of the history which the person saw."""
        model = self.get(source.kind, model).id
        with self.store.write() as db:
            if self._history_at(source, version)[-1] != model:
                lasting = self._shipped_name(model) or self.path(model).stem
                db.execute(insert(adoptions).values(source=source.id, model=lasting))

    def roll_back(self, source: Source, version: str | None = None) -> None:
        """Without a ``version``, only a sole adoption is undone: a repeat would undo another."""
        own = select(adoptions).where(adoptions.c.source == source.id)
        with self.store.write() as db:
            *earlier, in_use = history = self._history_at(source, version)
            if not earlier:
                raise Conflict(f'"{source.id}" has adopted no model, so there is none to undo.')
            if version is None and len(earlier) > 1:
                raise Conflict(
                    f'"{source.id}" has {len(earlier)} adoptions, so say which to undo. For the '
                    f"latest, add ?version={version_of(history)}, as GET on this route gives it."
                )
            for row in db.execute(own.order_by(adoptions.c.id.desc())).all():
                if self._id(source.kind, row.model) != in_use:
                    break
                db.execute(delete(adoptions).where(adoptions.c.id == row.id))

    def _history_at(self, source: Source, version: str | None) -> list[str]:
        history = self.history(source)
        if version not in (None, version_of(history)):
            name = self.get(source.kind, history[-1]).scorer.card.name
            raise Conflict(
                f'Nothing was changed: the models of "{source.id}" have changed since you looked. '
                f'It uses "{name}". Look again before you adopt or roll back.'
            )
        return history

    def uses(self, *, apart_from: str | None = None) -> dict[str, str]:
        """Why each model in use cannot go, and the cure. A copy of a shipped one always can."""
        with self.store.read() as db:
            usable, found = sources.usable(db), {}
        for source in usable:
            if source.id != apart_from:
                cure = f'Roll "{source.id}" back, or have it adopt another model, first.'
                if heir := kind_named(source.kind).retraining.inherits:
                    found[self.origin(source)] = f'"{source.id}" uses {heir}. {cure}'
                found[self.in_use(source)] = f'"{source.id}" uses it. {cure}'
        given = "The service was started with it. Start it without that --model first."
        found |= dict.fromkeys(self._given.values(), given)
        return {model: why for model, why in found.items() if not self._shipped_name(model)}

    def remove(self, model: str) -> None:
        """Delete a kept model that is not in use. Rolling back then passes over it."""
        with self.store.write() as db:
            self.path(model)
            if why := self.uses().get(model):
                raise Conflict(f"That model cannot be deleted: {why}")
            self._discard(db, [model])
        self._load.cache_clear()

    def remove_source(self, source: Source) -> None:
        """Remove a source with the models that were trained on it, which hold its words.

        One that the operator gave stays for as long as they give it.
        """
        own = self.trained_on(source.id) - set(self._given.values())
        for model, why in self.uses(apart_from=source.id).items():
            if model in own:
                raise Conflict(
                    f'"{source.id}" cannot be removed while a model that holds its words is in '
                    f"use: {why}"
                )
        sources.remove(self.store, source.id)
        with self.store.write() as db:
            self._discard(db, own - self.uses().keys())
        self._load.cache_clear()


def version_of(history: Sequence[str]) -> str:
    """Names a source's model together with those that rolling back would return to."""
    return hashlib.blake2b(" ".join(history).encode(), digest_size=6).hexdigest()


def _shipped_id(name: str) -> str:
    with locate(name).open("rb") as file:
        return digest(file)
