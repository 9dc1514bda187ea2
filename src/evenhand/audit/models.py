"""Anything that can be audited, behind one interface."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

from evenhand.audit.wording import type_of
from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.kind import Kind
from evenhand.learning.scorer import Scorer
from evenhand.personas import UNSWAPPED, AuditedModel, Persona


@contextmanager
def blamed(culprit: str) -> Iterator[None]:
    """A user's own code can raise anything. Say whose fault it is, with no traceback of ours."""
    try:
        yield
    except EvenhandError:
        raise
    except SystemExit as error:
        if error.code:
            raise
        raise ModelError(f"{culprit} called exit, so nothing was audited.") from error
    except Exception as error:
        raise ModelError(f"{culprit} raised {type(error).__name__}: {error}") from error


class Function(AuditedModel):
    """Any callable from a record to its score, higher for what should be flagged.

    With ``batches``, it takes a list of records and returns their scores in order. Scores that
    are not from 0 to 1 need a ``threshold``.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        *,
        threshold: float | None = None,
        batches: bool = False,
        name: str | None = None,
    ) -> None:
        self.function, self.batches = function, batches
        self.threshold_assumed = threshold is None
        self.threshold = 0.5 if threshold is None else threshold
        self.name = name or getattr(function, "__name__", type(function).__name__).strip("<>")

    def rescore(self, records: Sequence[Any], personas: Sequence[Persona]) -> list[Sequence[Any]]:
        variants = [records, *([each.apply(record) for record in records] for each in personas)]
        # In one call, so that a model which reads each distinct text once can do so.
        answers = iter(
            self._answers([each for row in variants for each in row if each is not None])
        )
        return [[UNSWAPPED if each is None else next(answers) for each in row] for row in variants]

    def _answers(self, records: list[Any]) -> list[Any]:
        given = "a list of records" if self.batches else "one record at a time"
        with blamed(f"The model {self.name}, given {given},"):
            answers = list(self.function(records) if self.batches else map(self.function, records))
        if len(answers) != len(records):
            raise ModelError(
                f"The model {self.name} returned {len(answers):,} scores for {len(records):,} "
                "records. Return one for each, with None for a record that it cannot score."
            )
        return answers


class _Saved(Function):
    """A kind's own scorer, which flags by its own rule."""

    portable = True

    def __init__(self, scorer: Scorer[Any, Any]) -> None:
        super().__init__(scorer.score_batch, batches=True, name=scorer.card.name)
        self.threshold, self.threshold_assumed = None, False
        self.trained_on = scorer.card.details.get("authors")

    def flagging_from(self, threshold: float) -> Self:
        raise InputError(f"{self.name} chooses among labels, so it takes no threshold.")


def by_name(models: Any, adapt: Callable[[Any], AuditedModel]) -> dict[str, AuditedModel]:
    """One model, a list of them or a mapping from names, each adapted and with its own name."""
    if isinstance(models, Mapping):
        named = {str(name): adapt(model) for name, model in models.items()}
    else:
        named = {}
        for model in map(adapt, models if isinstance(models, list | tuple) else [models]):
            named[_free_name(model.name, named)] = model
    if not named:
        raise InputError("There is no model to audit. Give at least one.")
    return named


def _free_name(name: str, taken: Mapping[str, Any]) -> str:
    candidates = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def as_model(kind: Kind[Any, Any], model: Any) -> AuditedModel:
    """From a callable, or one of the kind's scorers, its file or its shipped name."""
    if model is None or isinstance(model, str | os.PathLike):
        model = kind.scorer_type.load(model)
    if isinstance(model, AuditedModel | Scorer) and model.kind not in (None, kind.name):
        name = model.card.name if isinstance(model, Scorer) else model.name
        raise ModelError(f"{name} is a model for {model.kind}, not {kind.name}.")
    if isinstance(model, AuditedModel):
        return model
    if isinstance(model, Scorer):
        return (kind.audit_plan.model or _Saved)(model)
    if callable(model):
        return Function(model)
    raise ModelError(
        f"Cannot audit {type_of(model)} on {kind.name}. Give a scorer or a function "
        "of one record. For an estimator and its feature table, use audit_table."
    )
