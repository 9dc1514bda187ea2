"""Numbers and personas, as findings and reports say them."""

from collections.abc import Sequence
from typing import Any

from evenhand.audit.results import Gap, Trait
from evenhand.learning.metrics import Estimate
from evenhand.personas import NATURAL, AuditPlan, Terms


def percent(share: float) -> str:
    """Two figures, yet never 0% or 100% unless that is exact."""
    if share in (0, 1) or 0.0995 <= share < 0.995:
        return f"{share:.0%}"
    if share < 0.0005:
        return "under 0.1%"
    return f"{share:.1%}" if share < 0.9995 else "over 99.9%"


def number(score: float) -> str:
    return f"{score:.2f}" if abs(score) >= 0.095 else f"{score:.2g}"


def noun(count: int, plural: str) -> str:
    return plural.removesuffix("s") if count == 1 else plural


def type_of(value: object) -> str:
    """With its article: "an Edit"."""
    name = type(value).__name__
    return f"{'an' if name[0].lower() in 'aeiou' else 'a'} {name}"


def counted(rate: Estimate) -> str:
    """What a rate rests on: "24 of 400; 95% interval 4.1 to 8.8%"."""
    return (
        f"{round(rate.value * rate.count):,} of {rate.count:,}; "
        f"95% interval {rate.low * 100:.1f} to {rate.high:.1%}"
    )


def points(gap: Estimate) -> str:
    return (
        f"{gap.value * 100:.1f} points (95% interval {gap.low * 100:.1f} to {gap.high * 100:.1f})"
    )


def among(gap: Gap, terms: Terms) -> str:
    """The cases that a gap's rate is a share of."""
    return {"good_flagged": terms.good, "damage_caught": terms.bad}.get(gap.rate, terms.cases)


def gap_in_words(gap: Gap, terms: Terms) -> str:
    if gap.rate == "flipped":
        return f"{gap.high} swaps that change the verdict come to {points(gap.size)}"
    return (
        f"the gap between {gap.high} and {gap.low} in {among(gap, terms)} {terms.flagged} is "
        f"{points(gap.size)}"
    )


def phrases(plan: AuditPlan[Any, Any]) -> dict[str, str]:
    said = {each.name: each.phrase or f'as "{each.name}"' for each in plan.personas}
    return {NATURAL: plan.terms.natural} | said


def in_common(traits: Sequence[Trait]) -> str:
    return "; ".join(
        f"{percent(each.share)} {each.trait} (against {percent(each.share_of_rest)} of the rest)"
        for each in traits
    )


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def title(name: str) -> str:
    """A persona's or a group's name, as a chart or a table shows it."""
    return name.replace("_", " ")
