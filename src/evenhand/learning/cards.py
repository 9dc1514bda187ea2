"""A model's card, for people."""

from collections.abc import Iterator, Mapping
from typing import Any

from evenhand.evidence import Grid, Heading, Panel, Quote, Quotes
from evenhand.learning.modelfile import Card


def card_panels(card: Card) -> list[Panel]:
    panels: list[Panel] = [
        Heading(title=f"{card.name} ({card.kind}, {card.method} method)", caption=card.description)
    ]
    for title, lines in (("Trained on", card.data), ("Limits", card.limits)):
        if lines:
            panels.append(Quotes([Quote(line) for line in lines], title=title))
    for title, values in (("Figures", card.figures), ("Thresholds", card.thresholds)):
        if values:
            panels.append(Grid(["Name", "Value"], list(_flat(values, "")), title=title))
    return panels


def _flat(values: Mapping[str, Any], prefix: str) -> Iterator[list[str]]:
    for name, value in values.items():
        label = f"{prefix}{name.replace('_', ' ')}"
        if isinstance(value, Mapping):
            yield from _flat(value, f"{label}: ")
        elif not name.endswith("_interval"):
            interval = values.get(f"{name}_interval")
            reach = f" ({' to '.join(map(_number, interval))})" if interval else ""
            yield [label, _number(value) + reach]


def _number(value: Any) -> str:
    return f"{value:.3f}" if isinstance(value, float) else "none" if value is None else str(value)
