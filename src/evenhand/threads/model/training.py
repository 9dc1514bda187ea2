"""Adapt a model to one forum's labels, by refitting its last layers close to where they were."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import msgspec
from msgspec.structs import replace

from evenhand import __version__
from evenhand.errors import InputError
from evenhand.learning.metrics import to_json
from evenhand.learning.modelfile import Card
from evenhand.learning.scorer import batched
from evenhand.registry import sample_of
from evenhand.threads.model.experiments import (
    HOW_TO_LABEL,
    MIN_LABELS,
    label_counts,
    labelled_branches,
)
from evenhand.threads.model.heads import StanceHeads
from evenhand.threads.model.labeller import EncodedReplies, StanceLabeller
from evenhand.threads.model.layers import FloatArray, Texts
from evenhand.threads.model.lessons import branch_lessons, status_lesson
from evenhand.threads.model.refitting import Lesson, Refitted, refit
from evenhand.threads.model.turns import TurnReader
from evenhand.threads.records import TURNS, Thread, true_turn

if TYPE_CHECKING:
    from evenhand.threads.scorer import ThreadScorer

NOUNS = {"status": "statuses", "label": "branch labels", "stance": "reply stances"}
"""The layers that are refitted, and what each learns from."""
UNTAUGHT = (
    "Nothing is learnt from replies that are not in English, from a label on an answer without "
    "replies, or from a status that the forum's own kind of thread settles or rules out."
)
_TURN_OF = {str(status): turn for status, turn in TURNS.items()}


class TooFewLabels(InputError):
    def __init__(self, shortfall: str) -> None:
        super().__init__(shortfall, HOW_TO_LABEL)
        self.shortfall = shortfall


def train(
    shipped: "ThreadScorer", threads: Iterable[Thread], *, name: str, seed: int
) -> tuple[Card, StanceLabeller, TurnReader]:
    """A layer is replaced only if that raises its cross-validated weighted F1."""
    card, labeller, reader = shipped.card, shipped.labeller, shipped.reader
    assert isinstance(labeller, StanceLabeller)
    lessons, untaught = _lessons(shipped, labeller, threads)
    enough = {part: each for part, each in lessons.items() if _enough(each)}
    why = f" {untaught:,} more labels taught nothing. {UNTAUGHT}" if untaught else ""
    if not {"status", "label"} & enough.keys():
        raise TooFewLabels(
            f"Training needs at least {MIN_LABELS} threads with a status or a turn, not all of one "
            f"turn, or {MIN_LABELS} labelled answers with replies, not all the same. Found "
            f"{len(lessons['status']):,} threads and {len(lessons['label']):,} answers.{why}"
        )
    of_turns, of_branches = dict(reader.weights), dict(labeller.heads.weights)
    figures, findings = {}, []
    for part, noun in NOUNS.items():
        if part in enough:
            weights, plain = (of_turns, _plain(shipped)) if part == "status" else (of_branches, [])
            names = f"{part}.weight", f"{part}.bias"
            found = refit(weights[names[0]], weights[names[1]], enough[part], seed, rehearsed=plain)
            weights.update(zip(names, found.weights or (), strict=False))
            figures[noun.replace(" ", "_")] = _figures(found)
            findings.append(_finding(noun, found))
        elif count := len(lessons[part]):
            findings.append(f"The {noun} ({count:,}) were too few or too alike to learn from.")

    used = " and ".join(f"{len(each):,} {NOUNS[part]}" for part, each in enough.items())
    taught = {lesson.thread for each in enough.values() for lesson in each}
    details = {**card.details, "threads": len(taught), "seed": seed}
    if "label" in enough:
        details["labels"] = label_counts(lesson.label for lesson in enough["label"])
    adapted = replace(
        card,
        name=name,
        description=" ".join(findings),
        data=[f"{used} of the user's forum, for the last layers.{why}", *card.data],
        figures=figures,
        details=details,
        evenhand_version=__version__,
    )
    return (
        adapted,
        StanceLabeller(labeller.encoder, StanceHeads(of_branches)),
        TurnReader(reader.encoder, of_turns),
    )


def _lessons(
    shipped: "ThreadScorer", labeller: StanceLabeller, threads: Iterable[Thread]
) -> tuple[dict[str, list[Lesson]], int]:
    """By layer, and how many labels of threads and branches gave none."""
    lessons: dict[str, list[Lesson]] = {part: [] for part in NOUNS}
    given = 0
    for batch in batched(enumerate(threads), 64):
        texts, judged = Texts(), {place: thread for place, thread in batch if true_turn(thread)}
        talks = shipped.conversations(list(judged.values()), texts)
        for place, talk in zip(judged, talks, strict=True):
            lessons["status"] += filter(None, [status_lesson(place, talk)])
        rows = labelled_branches(thread for _, thread in batch)
        encoded = EncodedReplies(labeller, [row.branch for row in rows], texts)
        for row in rows:
            for part, lesson in branch_lessons(batch[row.thread][0], row, encoded):
                lessons[part].append(lesson)
        given += len(judged) + len(rows)
    return lessons, given - len(lessons["status"]) - len(lessons["label"])


def _plain(shipped: "ThreadScorer") -> list[FloatArray]:
    """The sample forum after each of its posts, which holds plain cases of every status."""
    threads = msgspec.json.Decoder(Thread).decode_lines(sample_of(shipped.kind).read_bytes())
    return [move.state for talk in shipped.conversations(threads) for move in talk.moves]


def _enough(lessons: Sequence[Lesson]) -> bool:
    """Labels that all say the same would teach a layer to say it of everything."""
    said = {_TURN_OF.get(lesson.label, lesson.label) for lesson in lessons}
    return len(lessons) >= MIN_LABELS and len(said) > 1


def _figures(found: Refitted) -> object:
    scores = {"shipped_f1": found.before, "adapted_f1": found.after}
    return to_json({"count": found.before.count, **scores, "helped": found.weights is not None})


def _finding(noun: str, found: Refitted) -> str:
    before, after = found.before, found.after
    measured = f"cross-validated weighted F1 {after}, against the shipped model's {before}"
    if found.weights is None:
        return f"Adapting to {before.count:,} {noun} did not help: {measured}. Its layer is kept."
    doubt = "" if after.low > before.value else ", though by no more than chance might"
    return f"Adapting to {before.count:,} {noun} helped{doubt}: {measured}."
