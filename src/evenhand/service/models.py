"""Which model scores which source.

A source uses the model that it adopted last; failing that, the one given for it with ``--model``,
then the one given for its kind, then the shipped one: for reviews, that which fitted its first
import best.
"""

import hashlib
import shutil
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import delete, func, select
from sqlalchemy.dialects.sqlite import insert

from evenhand.errors import InputError
from evenhand.files.atomic import atomic
from evenhand.learning.modelfile import SUFFIX, ModelFile, locate, shipped_models
from evenhand.learning.scorer import Scorer
from evenhand.service.kinds import KIND_NAMES, kind_named
from evenhand.service.refusals import Conflict, NotFound
from evenhand.service.store import Store, notes, sources
from evenhand.service.store.sources import Source
from evenhand.service.store.tables import adoptions, models
from evenhand.threads import Rules, ThreadScorer

_LOADED_AT_ONCE = 16


@dataclass(frozen=True)
class Model:
    id: str
    """The start of its file's SHA-256."""
    scorer: Scorer[Any, Any]


class Models:
    def __init__(self, store: Store, rules: Rules) -> None:
        self.store, self._rules = store, rules
        self._given: dict[str, str] = {}
        """The ids of the operator's models, under "SOURCE:KIND", or ":KIND" for a whole kind."""
        self._shipped = {name: _digest(locate(name)) for name in shipped_models()}
        self._load = lru_cache(_LOADED_AT_ONCE)(self._read)

    def __reduce__(self) -> tuple[Any, ...]:
        """A job's process loads for itself what it needs."""
        return Models, (self.store, self._rules), {"_given": self._given, "_shipped": self._shipped}

    def give(self, choices: Sequence[tuple[str | None, str]]) -> None:
        """Take the operator's ``--model`` options. A changed one replaces earlier adoptions."""
        for name, location in choices:
            kind = ModelFile.read(location).card.kind
            if kind not in KIND_NAMES:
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

    def keep(self, scorer: Scorer[Any, Any], *, source: str | None = None) -> str:
        """Save a newly trained model, without adopting it, and return its id."""
        draft = self._folder() / f"draft-{threading.get_native_id()}"
        try:
            scorer.save(draft)
            return self.keep_file(draft, source=source)
        finally:
            draft.unlink(missing_ok=True)

    def keep_file(self, path: Path, *, source: str | None = None) -> str:
        """Copy a model into the data folder, where nothing can change it under us."""
        card, model = ModelFile.read(path).card, _digest(path)
        if not (kept := self._folder() / f"{model}{SUFFIX}").exists():
            with path.open("rb") as original, atomic(kept) as copy:
                shutil.copyfileobj(original, copy)
        row = {"id": model, "kind": card.kind, "source": source, "card": msgspec.to_builtins(card)}
        with self.store.write() as db:
            db.execute(insert(models).values(row).on_conflict_do_nothing())
        return model

    def _folder(self) -> Path:
        (folder := self.store.folder / "models").mkdir(exist_ok=True)
        return folder

    def kept(self, kind: str | None = None) -> list[dict[str, Any]]:
        """The saved models, newest first, each with its card."""
        rows = select(models).order_by(models.c.created.desc())
        with self.store.read() as db:
            return [row._asdict() for row in db.execute(rows) if kind in (None, row.kind)]

    def path(self, model: str) -> Path:
        with self.store.read() as db:
            if db.scalar(select(models.c.id).where(models.c.id == model)) is None:
                raise NotFound(f'There is no model "{model[:40]}". See GET /api/models.')
        return self._folder() / f"{model}{SUFFIX}"

    def history(self, source: Source) -> list[str]:
        """The model that the source started from, then each that it adopted. The last is in use."""
        adopted = select(adoptions.c.model).where(adoptions.c.source == source.id)
        with self.store.read() as db:
            base = self.given_for(source) or notes.get(db, f"{source.id}:best fit")
            chain = [base, *db.scalars(adopted.order_by(adoptions.c.id))]
        return [self._id(source.kind, model) for model in chain]

    def given_for(self, source: Source) -> str | None:
        return self._given.get(f"{source.id}:{source.kind}") or self._given.get(f":{source.kind}")

    def _id(self, kind: str, model: str | None) -> str:
        """Shipped models are stored by name, so that a source moves on with each release."""
        model = model or self._given.get(f":{kind}") or kind_named(kind).scorer_type.default_model
        return self._shipped.get(model, model)

    def _shipped_name(self, model: str) -> str | None:
        return next((name for name, id_ in self._shipped.items() if id_ == model), None)

    def of(self, source: Source) -> Model:
        """Threads wait until now on a live forum, and until an import's newest post."""
        model = self.get(source.kind, self.history(source)[-1])
        if not isinstance(model.scorer, ThreadScorer):
            return model
        with self.store.read() as db:
            newest = notes.get(db, f"{source.id}:newest")
        now = datetime.fromisoformat(newest) if newest else datetime.now(UTC)
        return Model(model.id, model.scorer.with_options(now=now))

    def get(self, kind: str, model: str | None = None) -> Model:
        """A model by its id or its shipped name, or else the one that serves its whole kind."""
        return self._load(kind, self._id(kind, model))

    def _read(self, kind: str, model: str) -> Model:
        location = self._shipped_name(model) or self.path(model)
        if (actual := ModelFile.read(location).card.kind) != kind:
            raise InputError(f"Model {model} is for {actual}, not {kind}.")
        scorer = kind_named(kind).scorer_type.load(location)
        if isinstance(scorer, ThreadScorer):
            scorer = scorer.with_options(rules=self._rules)
        return Model(model, scorer)

    def adopt(self, source: Source, model: str) -> None:
        model = self.get(source.kind, model).id
        if self.history(source)[-1] != model:
            row = {"source": source.id, "model": self._shipped_name(model) or model}
            with self.store.write() as db:
                db.execute(insert(adoptions).values(row))

    def roll_back(self, source: Source) -> None:
        latest = select(func.max(adoptions.c.id)).where(adoptions.c.source == source.id)
        with self.store.write() as db:
            if (adoption := db.scalar(latest)) is None:
                raise Conflict(f'"{source.id}" has adopted no model, so there is none to undo.')
            db.execute(delete(adoptions).where(adoptions.c.id == adoption))


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:12]
