"""The models that are kept in the data folder: each is a file, and a row with its card."""

import hashlib
import io
import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec
from sqlalchemy import Connection, delete, exists, func, select
from sqlalchemy.dialects.sqlite import insert

from evenhand.files.atomic import atomic
from evenhand.learning.modelfile import SUFFIX, Card, ModelFile
from evenhand.learning.scorer import Scorer
from evenhand.service.refusals import NotFound
from evenhand.service.store import Store, scrub
from evenhand.service.store.tables import adoptions, jobs, models, sources

_OWNED = exists().where(sources.c.id == models.c.source, sources.c.created <= models.c.created)
"""A later source of the same name is another source."""


class KeptModels:
    """Its files change only inside a write transaction, so they stay in step with their rows."""

    def __init__(self, store: Store) -> None:
        self.store = store

    def keep(self, scorer: Scorer[Any, Any], *, source: str | None = None) -> str:
        """Save a newly trained model, without adopting it, and return its id.

        One that has a ``source`` holds that source's words, and goes when the source does.
        """
        scorer.to_file().dump(file := io.BytesIO())
        file.seek(0)
        return self._put(file, scorer.card, source)

    def keep_file(self, path: Path) -> str:
        """Copy a model into the data folder, where nothing can change it under us."""
        card = ModelFile.read(path).card
        with path.open("rb") as file:
            return self._put(file, card, None)

    def _put(self, file: io.BytesIO | io.BufferedReader, card: Card, source: str | None) -> str:
        model = digest(file)
        row = {"id": model, "kind": card.kind, "source": source, "card": msgspec.to_builtins(card)}
        self.store.models_folder.mkdir(exist_ok=True)
        with self.store.write() as db:
            db.execute(insert(models).values(row).on_conflict_do_nothing())
            if not self._file(model).exists():
                with atomic(self._file(model)) as copy:
                    file.seek(0)
                    shutil.copyfileobj(file, copy)
        return model

    def _file(self, model: str) -> Path:
        return self.store.models_folder / f"{model}{SUFFIX}"

    def kept(self, kind: str | None = None) -> list[dict[str, Any]]:
        """The saved models, newest first, each with its card."""
        rows = select(models).order_by(models.c.created.desc())
        with self.store.read() as db:
            return [row._asdict() for row in db.execute(rows) if kind in (None, row.kind)]

    def trained_on(self, source: str) -> set[str]:
        """The source's own models."""
        with self.store.read() as db:
            return set(db.scalars(select(models.c.id).where(models.c.source == source, _OWNED)))

    def orphans(self) -> set[str]:
        """The models that have outlived their source. They stay until a person deletes them."""
        left = select(models.c.id).where(models.c.source.is_not(None), ~_OWNED)
        with self.store.read() as db:
            return set(db.scalars(left))

    def path(self, model: str) -> Path:
        with self.store.read() as db:
            if db.scalar(select(models.c.id).where(models.c.id == model)) is None:
                raise NotFound(f'There is no model "{model[:40]}". See GET /api/models.')
        return self._file(model)

    def _discard(self, db: Connection, ids: Collection[str]) -> None:
        """Their adoptions and comparisons go too."""
        if not ids:
            return
        compared = func.json_extract(jobs.c.result, "$.model")
        db.execute(delete(jobs).where(jobs.c.name == "retrain", compared.in_(ids)))
        db.execute(delete(adoptions).where(adoptions.c.model.in_(ids)))
        db.execute(delete(models).where(models.c.id.in_(ids)))
        scrub.ask(db)
        for model in ids:
            self._file(model).unlink(missing_ok=True)


def digest(file: io.BytesIO | io.BufferedReader) -> str:
    """A model's id: the start of its file's SHA-256."""
    return hashlib.file_digest(file, "sha256").hexdigest()[:12]
