"""What an audit found. The names of these fields are those of ``audit --json``."""

from collections.abc import Sequence
from typing import Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import fields

from evenhand.learning.metrics import Estimate, to_json

Rate = Literal["good_flagged", "damage_caught", "flagged", "flipped"]
FindingKind = Literal[
    "unscored_persona",
    "idle_threshold",
    "unfit_threshold",
    "persona_gap",
    "flips",
    "small_shift",
    "no_shift",
    "always_flagged",
    "never_flagged",
    "scores_collapse",
    "group_gap",
    "group_rates",
    "calibration",
    "movers",
    "unseen_persona",
    "too_small",
    "caveat",
]


class Finding(Struct, frozen=True, kw_only=True):
    kind: FindingKind
    persona: str | None = None
    group: str | None = None
    message: str
    detail: str = ""
    """The counts and intervals behind the message."""


class Rates(Struct, frozen=True, kw_only=True):
    """How a set of cases was scored. An estimate is None where no case could give it."""

    count: int
    good: int
    damaging: int
    mean_score: Estimate | None
    flagged: Estimate | None
    roc_auc: Estimate | None
    good_flagged: Estimate | None
    damage_caught: Estimate | None


class PersonaRates(Rates, frozen=True, kw_only=True):
    shift: Estimate | None
    """The mean of each case's score under the persona less its natural score."""
    largest_shift: float
    flipped: Estimate | None
    """The share of cases whose verdict is not their natural one."""


class Band(Struct, frozen=True):
    """The labelled cases with a score from ``low`` up to ``high``."""

    low: float
    high: float
    count: int
    mean_score: float | None
    damage_rate: Estimate | None


class GroupRates(Rates, frozen=True, kw_only=True):
    damage_missed: Estimate | None
    damage_rate: Estimate | None
    calibration_gap: Estimate | None
    """Mean score less the damage rate, on labelled cases. None unless scores are probabilities."""
    calibration: Sequence[Band]
    too_small: bool
    """Too few good cases (or, without labels, cases) to judge its false alarms."""


class Gap(Struct, frozen=True, kw_only=True):
    """A difference in one rate, between two personas or two real groups."""

    rate: Rate
    high: str
    low: str
    size: Estimate


class Mover(Struct, frozen=True, kw_only=True):
    id: str
    moved: float
    """Its highest score less its lowest; between models, the difference in its rank, 0 to 1."""
    scores: dict[str, float]
    flipped: bool
    damaging: bool | None
    gist: str


class Trait(Struct, frozen=True):
    """Something far more common among the movers than among other cases."""

    trait: str
    share: float
    share_of_rest: float


class Movement(Struct, frozen=True, kw_only=True):
    """Empty if nothing moved."""

    most_moved: Sequence[Mover] = ()
    least_moved: Sequence[Mover] = ()
    most_moved_traits: Sequence[Trait] = ()
    least_moved_traits: Sequence[Trait] = ()


class AgePoint(Struct, frozen=True):
    """Mean scores at one account age. ``all`` includes unlabelled cases."""

    age: str
    count: int
    all: float | None
    good: float | None
    damaging: float | None


class ModelAudit(Movement, frozen=True, kw_only=True):
    name: str
    threshold: float | None
    findings: Sequence[Finding]
    personas: dict[str, PersonaRates]
    groups: dict[str, GroupRates]
    gap: Gap | None
    """The widest between two personas. Where they reword, the kind of swap that flips most."""
    group_gap: Gap | None
    """The widest in false alarms between two real groups that are large enough to judge."""
    flipped: Estimate
    """The share of all swaps, under any persona, that changed a verdict."""
    flipped_by_family: dict[str, Estimate]
    """Where personas reword: the same for each kind of swap that the input had words for."""
    by_lent_age: Sequence[AgePoint]
    """One sample of the cases, scored again as if by ever older accounts."""
    by_real_age: Sequence[AgePoint]


class Disagreement(Movement, frozen=True, kw_only=True):
    """Two models under the real authors. Their scales differ, so ranks are compared."""

    models: tuple[str, str]
    disagree: Estimate | None
    """The share of cases that just one of them flags."""


def as_json(value: Any) -> Any:
    """As ``to_json``, but an estimate that is null has a null interval, so no key is missing."""
    if isinstance(value, Struct) and not isinstance(value, Estimate):
        found = {}
        for field in fields(value):
            found[field.name] = each = getattr(value, field.name)
            if each is None and Estimate in get_args(field.type):
                found[f"{field.name}_interval"] = None
        value = found
    if isinstance(value, dict):
        return to_json({name: as_json(each) for name, each in value.items()})
    return list(map(as_json, value)) if isinstance(value, list | tuple) else value
