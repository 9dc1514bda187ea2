"""What a kind says about learning from people's verdicts, and about measuring the result."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from evenhand.errors import InputError
from evenhand.learning.metrics import Estimate, Statistic, wilson
from evenhand.learning.scorer import Scorer

R = TypeVar("R")
S = TypeVar("S")

HELD_OUT_ONE_IN = 4


class TooFewVerdicts(InputError):
    """``train`` says what it needs and what it has. This adds what to do."""

    def __init__(self, shortfall: str) -> None:
        super().__init__(
            f"{shortfall} One verdict in {HELD_OUT_ONE_IN} is held out for the comparison. "
            "Judge some more, then retrain."
        )


@dataclass(frozen=True)
class Retrained:
    scorer: Scorer[Any, Any]
    verdicts: int
    """How many it learnt from."""
    why_not_all: str = ""
    """A sentence on the others."""
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Measure:
    """One way in which a model's scores match verdicts. Most are a ``share``."""

    name: str
    statistic: Statistic
    """Over a weight for each verdict."""
    counted: Sequence[bool]
    """Whether each verdict bears on it."""
    exact: Estimate | None = None
    """Its value and interval, if they need no resampling."""
    less_is_better: bool = False
    lopsided: bool = False
    """One side of what it sets apart has too few verdicts."""


def share(name: str, rows: Iterable[Sequence[bool]], *, less_is_better: bool = False) -> Measure:
    """The share of trials that are true. Each verdict has a row of trials, which may be empty."""
    hits, trials = np.array([(sum(row), len(row)) for row in rows], dtype=float).T
    exact = wilson(int(hits.sum()), int(trials.sum())) if trials.any() else None
    counted = (trials > 0).tolist()
    return Measure(name, lambda w: w @ hits / (w @ trials), counted, exact, less_is_better)


class Retraining(ABC, Generic[R, S]):
    """``Kind.retraining``. A simple kind fills in ``train`` and ``measures``.

    The service holds some verdicts out, trains on the rest, and compares the ``new`` scorer with
    the ``old`` on those that it held out.
    """

    inherits: ClassVar[str | None] = None
    """If retraining builds on the model that a source started from, which therefore cannot be
    deleted: words that read after "the source uses"."""
    why_uncounted: ClassVar[str] = "They give nothing that both models score."
    """A sentence on the held-out verdicts that count in no figure."""

    @abstractmethod
    def train(
        self, judged: Sequence[R], name: str, corpus: Iterable[R], taught: Any, /
    ) -> Retrained:
        """From records that verdicts have labelled, or else ``TooFewVerdicts``.

        ``name`` is for the model's card, and ``corpus`` is all the source's records. ``taught`` is
        what a feature of the service has to teach this kind, or None.
        """

    @abstractmethod
    def measures(self, pairs: Sequence[tuple[Any, S]], old: Any, new: Any, /) -> Iterable[Measure]:
        """Of verdicts, each with one model's score. The first measure decides a comparison."""

    def group(self, record: Any, /) -> str:
        """Records of one group are held out together, and resampled together."""
        return str(record.id)

    def seen_by(self, old: Any, new: Any, /) -> Callable[[R], bool] | None:
        """Whether either has learnt from a record. None if models do not keep their examples."""
        return None

    def caveats(self, old: Any, new: Any, /) -> Iterable[str]:
        """Sentences on what the measures of these two leave out."""
        return ()
