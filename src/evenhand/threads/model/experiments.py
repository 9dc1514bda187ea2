"""The three experiments of Lalingkar et al., and the labelled branches that they run on."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from evenhand.errors import Hint, InputError
from evenhand.threads.model.branches import Branch, shape_of
from evenhand.threads.records import LABELS, BranchLabel, Thread

HOW_TO_LABEL = Hint('Give threads or answers a "label", or pass {labels}.')
MIN_LABELS = 10


class Experiment(Struct, frozen=True):
    name: str
    title: str
    merged: tuple[str | None, ...]
    """The class that each of `LABELS` becomes, or None if its branches are dropped."""

    @property
    def classes(self) -> list[str]:
        return [name for name in dict.fromkeys(self.merged) if name]

    def class_of(self, label: BranchLabel) -> str | None:
        return self.merged[LABELS.index(label)]


_AGREED, _REJECTED = LABELS[0], LABELS[-1]
FIVE = Experiment("five_classes", "Five classes", LABELS)
NEUTRAL_MERGED = Experiment(
    "neutral_merged",
    "Three classes, neutral merged with both partials",
    (_AGREED, "partial", "partial", "partial", _REJECTED),
)
NEUTRAL_DROPPED = Experiment(
    "neutral_dropped",
    "Three classes, neutral branches dropped",
    (_AGREED, "partial", None, "partial", _REJECTED),
)
EXPERIMENTS = (FIVE, NEUTRAL_MERGED, NEUTRAL_DROPPED)


class LabelledBranch(Struct, frozen=True):
    thread: int
    """The thread's place in the input. Its branches stay together in folds and resamples."""
    branch: Branch
    label: BranchLabel


def label_of(branch: Branch) -> BranchLabel | None:
    """A branch with no replies is silent whatever its label, and teaches nothing."""
    label = branch.answer.label
    return label if label is not None and label != "silent" and branch.replies else None


def labelled_branches(threads: Iterable[Thread]) -> list[LabelledBranch]:
    return [
        LabelledBranch(place, branch, label)
        for place, thread in enumerate(threads)
        for branch in shape_of(thread).branches
        if (label := label_of(branch))
    ]


def check_enough(rows: Sequence[LabelledBranch]) -> None:
    labels = len({row.label for row in rows})
    if len(rows) < MIN_LABELS or labels < 2:
        raise InputError(
            f"A published method needs at least {MIN_LABELS} labelled branches with replies, and "
            f"2 different labels. Found {len(rows)}, with {labels}.",
            Hint('Give answers a "label", or pass {labels}.'),
        )


def label_counts(labels: Iterable[str]) -> dict[str, int]:
    counts = Counter(labels)
    return {label: counts[label] for label in LABELS}


def agreement_ratio(counts: Mapping[str, int]) -> float | None:
    """Strong agreement to partial, of either kind: the paper's check for drift."""
    partial = sum(count for name, count in counts.items() if name.startswith("partial"))
    return counts.get(_AGREED, 0) / partial if partial else None
