"""The default model: linear models on an edit's words, stacked with its statistics in trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.edits.features import Reading
from evenhand.edits.ngrams import BUCKETS, Buckets, distinct_ngrams, hash_ngrams
from evenhand.edits.trees import Trees
from evenhand.edits.vectors import WordVectors, similarity
from evenhand.learning.metrics import Floats

# Each text's column, and the head that reads it. Removed text goes through the head that was
# fitted on inserted text: taking out what would be damage to put in is a repair.
NGRAM_COLUMNS = {
    "inserted.wording": "wording",
    "removed.wording": "wording",
    "summary.wording": "summary",
    "change.outline": "outline",
}
VECTOR_COLUMNS = ("inserted.meaning", "removed.meaning")
HEAD_COLUMNS = (*NGRAM_COLUMNS, *VECTOR_COLUMNS)


class Clues(NamedTuple):
    """One edit as a stage takes it. Tuples follow the order of the columns above."""

    values: dict[str, float]
    ngrams: tuple[Buckets, ...]
    english: tuple[bool, ...]
    vectors: tuple[NDArray[np.float32] | None, ...]


def gather_clues(reading: Reading, title: str, vectors: WordVectors) -> Clues:
    sides = reading.inserted, reading.removed
    pooled = [vectors.pool(side.wording.text * side.english) for side in sides]
    worded = any(side.english and side.words for side in sides)
    topic = vectors.pool(f"{title[:60]} {reading.before[-120:]} {reading.after[:120]}" * worded)
    values = reading.values | {"change.same_meaning": similarity(*pooled)}
    for name, each in zip(("inserted", "removed"), pooled, strict=True):
        values[f"{name}.on_topic"] = similarity(each, topic)
        values[f"{name}.unknown_words"] = each.unknown_share
        values[f"{name}.pieces_a_word"] = each.pieces_a_word
    texts = *(side.wording.text for side in sides), reading.summary.text, reading.outline
    return Clues(
        values,
        ngrams=tuple(map(distinct_ngrams, texts)),
        english=(*(side.english for side in sides), all(side.english for side in sides), True),
        vectors=tuple(each.vector if each.vector.any() else None for each in pooled),
    )


@dataclass(frozen=True)
class Stage:
    """Heads and trees fitted on one body of edits. Its log-odds add to the stages before it."""

    heads: Mapping[str, NDArray[np.float16]]
    """The weights of each linear model, with its intercept last."""
    trees: Trees
    columns: Sequence[str]
    """What the trees read, in order."""
    english_only: bool
    carry: float = 1.0
    """How far this stage trusts the ones before it: their log-odds are multiplied by this."""
    bias: float = 0.0

    def read_words(self, clues: Clues) -> dict[str, float]:
        """The heads' log-odds, or NaN where there is no text that they can read."""
        found = dict.fromkeys(HEAD_COLUMNS, nan)
        texts = zip(NGRAM_COLUMNS.items(), clues.ngrams, clues.english, strict=True)
        for (column, head), buckets, english in texts:
            if len(buckets) and (english or not self.english_only):
                weights = self.heads[head]
                total = weights[buckets].sum(dtype=float) / len(buckets) ** 0.5
                found[column] = total + float(weights[-1])
        weights = self.heads["meaning"]
        for column, vector in zip(VECTOR_COLUMNS, clues.vectors, strict=True):
            if vector is not None:
                found[column] = (vector * weights[:-1]).sum(dtype=float) + float(weights[-1])
        return found


@dataclass(frozen=True)
class Stack:
    """The shipped model is one stage. Adapting it to a wiki adds a second."""

    method: ClassVar[str] = "default"

    vectors: WordVectors
    stages: Sequence[Stage]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for stage in self.stages for name in stage.columns))

    def describe(self, reading: Reading, title: str) -> dict[str, float]:
        return self.values(gather_clues(reading, title, self.vectors))

    def values(self, clues: Clues) -> dict[str, float]:
        """The statistics, and what each stage's heads made of the words."""
        values = dict(clues.values)
        for at, stage in enumerate(self.stages):
            values |= {head_name(name, at): each for name, each in stage.read_words(clues).items()}
        return values

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        total, places = np.zeros(len(table)), {name: at for at, name in enumerate(self.columns)}
        for stage in self.stages:
            read = [places[name] for name in stage.columns]
            own = None if shares is None else np.zeros((len(table), len(read)))
            total = stage.carry * total + stage.bias + stage.trees.log_odds(table[:, read], own)
            if shares is not None:
                shares *= stage.carry
                shares[:, read] += own
        return total

    def weigh_characters(self, text: str) -> Floats:
        """How damaging the wording is at each of a text's first characters."""
        buckets = hash_ngrams(text)
        weights = [
            stage.heads["wording"][buckets].sum(axis=0, dtype=float) for stage in self.stages
        ]
        summed: Floats = np.sum(weights, axis=0)
        return summed

    def to_parts(self) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
        arrays = {
            f"vectors/{name}": getattr(self.vectors, name) for name in ("vocabulary", "table")
        }
        settings = []
        for at, stage in enumerate(self.stages):
            arrays |= {f"{at}/heads/{name}": array for name, array in stage.heads.items()}
            arrays |= {f"{at}/trees/{name}": array for name, array in vars(stage.trees).items()}
            settings.append({k: v for k, v in vars(stage).items() if k not in ("heads", "trees")})
        return {"stages": settings}, arrays

    @classmethod
    def from_parts(cls, settings: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]) -> Self:
        vectors = WordVectors(**under("vectors/", arrays)).check()
        stages = []
        for at, each in enumerate(settings["stages"]):
            heads = under(f"{at}/heads/", arrays)
            if any(heads[name].shape != (BUCKETS + 1,) for name in NGRAM_COLUMNS.values()):
                raise ValueError("a head has the wrong size")
            trees = Trees(**under(f"{at}/trees/", arrays)).check(len(each["columns"]))
            stages.append(Stage(heads=heads, trees=trees, **each))
        return cls(vectors, stages)


def head_name(column: str, stage: int) -> str:
    return f"{column}.adapted_{stage}" if stage else column


def under(prefix: str, arrays: Mapping[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {k.removeprefix(prefix): v for k, v in arrays.items() if k.startswith(prefix)}
