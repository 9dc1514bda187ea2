"""Anything that can be audited, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from evenhand.audit.subject import Persona
from evenhand.errors import EvenhandError, InputError, ModelError
from evenhand.learning.scorer import Scorer


class Model(ABC):
    """Scores records as they are, and again under each persona."""

    name: str
    threshold: float | None = None
    """Scores at or above this are flagged. None if the model flags by a rule of its own."""
    trained_on: Mapping[str, int] | None = None
    """How many authors of each type it learnt from, if it reads authors and says so."""
    learnt_from: str = "training"
    """What ``trained_on`` counts."""
    caveats: Sequence[str] = ()
    """Whatever it met while scoring that limits what the audit can show."""
    portable: bool = False
    """Whether a copy of it can score in another process."""

    @abstractmethod
    def rescore(self, records: Sequence[Any], personas: Sequence[Persona]) -> list[Sequence[Any]]:
        """A row of answers for the records as they are, then a row for each persona.

        An answer is a number, an ``Outcome``, one of the kind's own scores, or None for no score.
        """


class Function(Model):
    """Any callable from a record to its score, higher for what should be flagged.

    With ``batches``, it takes a list of records and returns their scores in order.
    """

    def __init__(
        self,
        function: Callable[[Any], Any],
        *,
        threshold: float | None = 0.5,
        batches: bool = False,
        name: str | None = None,
    ) -> None:
        self.function, self.threshold, self.batches = function, threshold, batches
        self.name = name or getattr(function, "__name__", type(function).__name__).strip("<>")

    def rescore(self, records: Sequence[Any], personas: Sequence[Persona]) -> list[Sequence[Any]]:
        rows: list[Sequence[Any]] = [self._answers(list(records))]
        for persona in personas:
            variants = [persona.apply(record) for record in records]
            answers = iter(self._answers([each for each in variants if each is not None]))
            rows.append([None if each is None else next(answers) for each in variants])
        return rows

    def _answers(self, records: list[Any]) -> list[Any]:
        if not records:
            return []
        try:
            answers = list(self.function(records) if self.batches else map(self.function, records))
        except EvenhandError:
            raise
        except Exception as error:  # the user's own code can raise anything
            given = "a list of records" if self.batches else "one record at a time"
            raise ModelError(
                f"The model {self.name}, given {given}, raised {type(error).__name__}: {error}"
            ) from error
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
        super().__init__(scorer.score, threshold=None, batches=True, name=scorer.card.name)
        self.trained_on = scorer.card.details.get("authors")


def by_name(models: Any, adapt: Callable[[Any], Model]) -> dict[str, Model]:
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


def adapt(model: Any, kind: str) -> Model:
    """A scorer of this kind or a callable, as a ``Model``."""
    if isinstance(model, Model):
        return model
    if isinstance(model, Scorer):
        if model.kind != kind:
            raise ModelError(f"{model.card.name} is a model for {model.kind}, not {kind}.")
        return Saved(model)
    if callable(model):
        return Function(model)
    raise ModelError(
        f"Cannot audit a {type(model).__name__} on {kind}. Give a loaded scorer or a function of "
        "one record. For an estimator and its feature table, use audit_table."
    )
