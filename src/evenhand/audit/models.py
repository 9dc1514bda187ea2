"""Anything that can be audited, behind one interface."""

import copy
import math
import os
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Self

from evenhand.audit.subject import UNSWAPPED, Persona
from evenhand.audit.wording import type_of
from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.learning.scorer import Scorer


class AuditedModel(ABC):
    """Scores records as they are, and again under each persona."""

    name: str
    kind: str | None = None
    """The only kind of record that it takes, if we know that."""
    threshold: float | None = None
    """Scores at or above this are flagged. None if the model flags by a rule of its own."""
    threshold_assumed: bool = False
    """Nobody chose the threshold: it is one half, which suits only scores from 0 to 1."""
    trained_on: Mapping[str, int] | None = None
    """How many authors of each type it learnt from, if it reads authors and says so."""
    learnt_from: str = "training"
    """What ``trained_on`` counts."""
    caveats: Sequence[str] = ()
    """Whatever it met while scoring that limits what the audit can show."""
    by_id: bool = False
    """Whether it looks records up by their ids, and does not read them."""
    portable: bool = False
    """Whether a copy of it can score in another process."""

    def flagging_from(self, threshold: float) -> Self:
        """The same model, with another threshold."""
        if not math.isfinite(threshold):
            raise InputError(f"The threshold is {threshold}. Give a score, such as 0.5.")
        other = copy.copy(self)
        other.threshold, other.threshold_assumed = threshold, False
        return other

    @abstractmethod
    def rescore(self, records: Sequence[Any], personas: Sequence[Persona]) -> list[Sequence[Any]]:
        """A row of answers for the records as they are, then a row for each persona.

        An answer is a number, an ``Outcome``, one of the kind's own scores, or None for no score.
        It is ``UNSWAPPED`` where the persona does not apply.
        """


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


class Saved(Function):
    """One of Evenhand's own models."""

    portable = True

    def __init__(self, scorer: Scorer[Any, Any]) -> None:
        super().__init__(scorer.score_batch, batches=True, name=scorer.card.name)
        self.threshold, self.threshold_assumed = None, False
        self.kind, self.trained_on = scorer.kind, scorer.card.details.get("authors")

    def flagging_from(self, threshold: float) -> Self:
        if self.threshold is None:
            raise InputError(f"{self.name} chooses among labels, so it takes no threshold.")
        return super().flagging_from(threshold)


def by_name(models: Any, adapt: Callable[[Any], AuditedModel]) -> dict[str, AuditedModel]:
    """One model, a list of them or a mapping from names, each adapted and with its own name."""
    if isinstance(models, Mapping):
        named = {str(name): adapt(model) for name, model in models.items()}
    else:
        named = {}
        for model in map(adapt, models if isinstance(models, list | tuple) else [models]):
            named[free_name(model.name, named)] = model
    if not named:
        raise InputError("There is no model to audit. Give at least one.")
    return named


def free_name(name: str, taken: Mapping[str, Any]) -> str:
    candidates = (f"{name} {number}" if number > 1 else name for number in range(1, len(taken) + 2))
    return next(candidate for candidate in candidates if candidate not in taken)


def adapt(
    model: Any, scorer_type: type[Scorer[Any, Any]], saved: Callable[[Any], AuditedModel] = Saved
) -> AuditedModel:
    """A callable, or a scorer of this type, its file or its shipped name, as a ``AuditedModel``."""
    if model is None or isinstance(model, str | os.PathLike):
        model = scorer_type.load(model)
    if isinstance(model, AuditedModel):
        if model.kind not in (None, scorer_type.kind):
            raise ModelError(f"{model.name} is a model for {model.kind}, not {scorer_type.kind}.")
        return model
    if isinstance(model, Scorer):
        return adapt(saved(model) if model.kind == scorer_type.kind else Saved(model), scorer_type)
    if callable(model):
        return Function(model)
    raise ModelError(
        f"Cannot audit {type_of(model)} on {scorer_type.kind}. Give a scorer or a function "
        "of one record. For an estimator and its feature table, use audit_table."
    )
