"""Clause-labelled passages: the model-written ones in ``examples/``, and variations on them.

A file opens with ``# aspect: description`` lines. Each other line is a passage whose clauses are
each followed by a tag: ``{food+}``, ``{food- service-}``, ``{food=}`` (neutral) or ``{}``.
"""

import random
import re
from dataclasses import dataclass, replace
from pathlib import Path

from evenhand.reviews.records import Sentiment

EXAMPLES = Path(__file__).parent / "examples"
SIGNS: dict[str, Sentiment] = {"+": "positive", "-": "negative", "=": "neutral"}

_CONTRASTS = [", but ", " but ", ", although ", ", however ", " though ", ", ", " ", ". but "]
_ADDITIONS = [", ", ", ", " and ", ", and ", " and ", " ", " - ", ". ", "; ", "... ", ", plus "]
_SYLLABLES = ["sha", "ro", "ki", "ndu", "tay", "mo", "vik", "ela", "zu", "bre", "han", "ji", "ola"]


@dataclass(frozen=True)
class Clause:
    text: str
    labels: tuple[tuple[str, Sentiment], ...]
    unmarked: frozenset[str] = frozenset()
    """Aspects that its labellers were not asked about, which it may or may not speak of."""


Passage = tuple[Clause, ...]


@dataclass(frozen=True)
class Domain:
    name: str
    aspects: dict[str, list[str]]
    """Each aspect's name, and the phrases that describe it."""
    passages: list[Passage]


def parse_tag(tag: str) -> tuple[tuple[str, Sentiment], ...]:
    return tuple((label[:-1], SIGNS[label[-1]]) for label in tag.split())


def read_domain(path: Path) -> Domain:
    aspects, passages = {}, []
    for number, line in enumerate(path.read_text("utf-8").splitlines(), 1):
        if line.startswith("#"):
            name, _, description = line[1:].partition(":")
            aspects[name.strip()] = [phrase.strip() for phrase in description.split(",")]
        elif line.strip():
            parts = re.findall(r"([^{}]+)\{((?: ?\w+[-+=])*)\}", line)
            passage = tuple(Clause(text.strip(), parse_tag(tag)) for text, tag in parts)
            named = {aspect for clause in passage for aspect, _ in clause.labels}
            if len(parts) != line.count("{") or not parts or not named <= aspects.keys():
                raise ValueError(f"{path}, line {number}: a tag is missing, broken or unknown")
            passages.append(passage)
    return Domain(path.stem, aspects, passages)


def written_domains() -> dict[str, Domain]:
    """Everything in ``examples/``. A file such as hotels-long.txt adds to the domain "hotels"."""
    domains: dict[str, Domain] = {}
    for part in map(read_domain, sorted(EXAMPLES.glob("*.txt"))):
        name = part.name.partition("-")[0]
        domains.setdefault(name, Domain(name, {}, [])).passages.extend(part.passages)
        domains[name].aspects.update(part.aspects)
    return domains


def joined(first: Passage, second: Passage, rng: random.Random) -> Passage:
    """Two passages run together as one sentence."""
    left, right = first[-1], second[0]
    contrast = {s for _, s in left.labels + right.labels} >= {"positive", "negative"}
    mark, _, word = rng.choice(_CONTRASTS if contrast else _ADDITIONS).partition(" ")
    if word == "- ":
        mark, word = " -", ""
    left = replace(left, text=left.text.rstrip(".!?") + mark)
    return (*first[:-1], left, replace(right, text=word + right.text), *second[1:])


def roughened(passage: Passage, rng: random.Random) -> Passage:
    """As typed in a hurry, now and then, and with names and peoples that no list of ours holds."""
    texts = [clause.text for clause in passage]
    if (draw := rng.random()) < 0.15:
        texts = [re.sub(r"[.,;!']", "", text) or text for text in texts]
    elif draw < 0.35:
        texts[-1] = texts[-1].rstrip(".!") + rng.choice(["", "", "!", "!!!", "...", "."])
    elif draw < 0.85 and texts[-1][-1].isalnum():
        texts[-1] += "."
    if rng.random() < 0.15:
        at = rng.randrange(len(texts))
        texts[at] = _misspelt(texts[at], rng)
    if rng.random() < 0.5:
        name = "".join(rng.sample(_SYLLABLES, 2))
        texts = [re.sub(r"\balex\b", name, text) for text in texts]
    if rng.random() < 0.3:
        people = "".join(rng.sample(_SYLLABLES, 2)) + rng.choice(["n", "nese", "ni", "rian"])
        texts = [re.sub(r"\bitalian\b", people, text) for text in texts]
    return tuple(replace(c, text=text or c.text) for c, text in zip(passage, texts, strict=True))


def _misspelt(text: str, rng: random.Random) -> str:
    inner = [match.start() for match in re.finditer(r"(?<=[a-z]{2})[a-z](?=[a-z]{2})", text)]
    if not inner:
        return text
    at = rng.choice(inner)
    first, second = text[at : at + 2]
    return text[:at] + rng.choice([second, first * 2 + second, second + first]) + text[at + 2 :]
