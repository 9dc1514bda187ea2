"""How well a model says whose turn it is, beside the rules by which forums filter already."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import asdict

from evenhand.evidence import Grid, Panel, Stat, Stats
from evenhand.learning.metrics import (
    Classification,
    Estimate,
    LabelFigures,
    classification,
    rate,
    roc_auc,
)
from evenhand.threads.model.branches import shape_of
from evenhand.threads.records import ALL_TURNS, TURNS, Status, Thread, ThreadScore, Turn, true_turn

RULES = {
    "asker_spoke_last": "The asker spoke last",
    "last_not_staff": "The last post is not from staff",
    "forum_marks": "Not marked solved, nor closed",
}
NO_STATUS = "no_status"


class Decisions(Struct, frozen=True):
    """What staff would get from a model or a rule."""

    needs_staff: LabelFigures
    with_replies: LabelFigures
    """The same, on the threads that have more than their opening post."""
    resolved_needs_staff: Estimate | None
    """Of the threads that it calls resolved, the share in which it is truly staff's turn."""
    done_found: Estimate | None
    """Of the threads that are truly done, the share that it calls resolved."""


class TurnFigures(Decisions, frozen=True):
    threads: int
    """Those labelled with a status or a turn. One that gets no status counts as passed over."""
    need_roc_auc: Estimate | None
    confusion: dict[Turn, dict[str, int]]
    """By the true turn, then the model's, which may be `NO_STATUS`."""
    rules: dict[str, Decisions]
    """Those of `RULES` that the input has the marks for."""

    def panels(self, model: str) -> list[Panel]:
        stats = [
            Stat(f"{self.threads:,}", "labelled threads"),
            Stat(f"{self.needs_staff.count:,}", "need staff"),
        ]
        if self.need_roc_auc:
            stats.append(Stat(str(self.need_roc_auc), "ROC-AUC of need"))
        deciders = [
            ("The model", self),
            *((RULES[name], each) for name, each in self.rules.items()),
        ]
        finished = [
            [name, *(share.percent() if share else "none" for share in shares)]
            for name, each in deciders
            if any(shares := (each.resolved_needs_staff, each.done_found))
        ]
        grids = [
            _finding("Needs staff", [(name, each.needs_staff) for name, each in deciders]),
            _finding(
                "Needs staff, on threads with replies",
                [(name, each.with_replies) for name, each in deciders],
            ),
            Grid(
                ["By", "Resolved, but needs staff", "Done threads found"],
                finished,
                title="Resolved",
            ),
            self._confusion(),
        ]
        headline = Stats(stats, title=f"{model}: whose turn it is", caption="With 95% intervals.")
        return [headline, *(grid for grid in grids if grid.rows)]

    def _confusion(self) -> Grid:
        unread = any(said[NO_STATUS] for said in self.confusion.values())
        names = [*ALL_TURNS, *[NO_STATUS] * unread]
        return Grid(
            ["Labelled", *(name.replace("_", " ") for name in names)],
            [
                [turn, *(f"{said[name]:,}" for name in names)]
                for turn, said in self.confusion.items()
            ],
            title="Turns",
            caption="A row for each label, and a column for what the model said.",
        )


def _finding(title: str, deciders: Sequence[tuple[str, LabelFigures]]) -> Grid:
    rows = [
        [
            name,
            f"{each.predicted:,}",
            *(str(x or "none") for x in (each.f1, each.precision, each.recall)),
        ]
        for name, each in deciders
        if each.f1
    ]
    caption = f"By their labels, {deciders[0][1].count:,} threads should be listed."
    return Grid(["By", "Listed", "F1", "Precision", "Recall"], rows, title=title, caption=caption)


class _Row(Struct):
    turn: Turn
    label: Status | None
    status: Status | None
    need: float
    replies: bool
    rules: dict[str, Turn | None]
    """A rule that only lists threads says nothing of the others."""


class TurnTally:
    """Whether a forum marks staff or solved threads shows in any thread, labelled or not."""

    def __init__(self, seed: int) -> None:
        self._seed = seed
        self._rows: list[_Row] = []
        self._usable = {"asker_spoke_last"}

    def add(self, scored: Sequence[tuple[Thread, ThreadScore]]) -> None:
        for thread, score in scored:
            if any(post.staff for post in thread.posts):
                self._usable.add("last_not_staff")
            if score.mark or thread.closed:
                self._usable.add("forum_marks")
            if turn := true_turn(thread):
                self._rows.append(_row(turn, thread, score))

    def figures(self) -> TurnFigures | None:
        if not (rows := self._rows):
            return None
        said = [TURNS[row.status] if row.status else None for row in rows]
        pairs = Counter((row.turn, turn or NO_STATUS) for row, turn in zip(rows, said, strict=True))
        needing = [row.turn == "staff" for row in rows]
        return TurnFigures(
            **asdict(self._decisions(said)),
            threads=len(rows),
            need_roc_auc=roc_auc(needing, [row.need for row in rows], seed=self._seed),
            confusion={
                turn: {name: pairs[turn, name] for name in (*ALL_TURNS, NO_STATUS)}
                for turn in ALL_TURNS
            },
            rules={
                name: self._decisions(
                    [row.rules[name] for row in rows], resolves=name == "forum_marks"
                )
                for name in RULES
                if name in self._usable
            },
        )

    def statuses(self) -> Classification | None:
        pairs = [(row.label, row.status) for row in self._rows if row.label and row.status]
        truth, said = [pair[0] for pair in pairs], [pair[1] for pair in pairs]
        return classification(truth, said, seed=self._seed) if pairs else None

    def _decisions(self, said: Sequence[Turn | None], *, resolves: bool = True) -> Decisions:
        pairs = list(zip(self._rows, said, strict=True))
        resolved = [row.turn == "staff" for row, turn in pairs if turn == "done"]
        done = [turn == "done" for row, turn in pairs if row.turn == "done"]
        return Decisions(
            needs_staff=self._listing(pairs),
            with_replies=self._listing([pair for pair in pairs if pair[0].replies]),
            resolved_needs_staff=rate(resolved),
            done_found=rate(done) if resolves else None,
        )

    def _listing(self, pairs: Sequence[tuple[_Row, Turn | None]]) -> LabelFigures:
        truth = [{"staff"} & {row.turn} for row, _ in pairs]
        said = [{"staff"} & {turn} for _, turn in pairs]
        found = classification(truth, said, seed=self._seed).labels
        return found.get("staff", LabelFigures(0, 0, None, None, None))


def _row(turn: Turn, thread: Thread, score: ThreadScore) -> _Row:
    """Our own nudges are left out, since the forum would have none without us."""
    shape = shape_of(thread)
    *earlier, last = shape.by_people
    by_marks: Turn | None = "staff"
    if score.mark == "solved" or (thread.closed and score.mark != "waiting"):
        by_marks = "done"
    elif thread.kind == "announcement" and not score.mark:
        by_marks = "none"
    rules: dict[str, Turn | None] = {
        "asker_spoke_last": "staff" if shape.by_asker(last) else None,
        "last_not_staff": None if last.staff else "staff",
        "forum_marks": by_marks,
    }
    return _Row(turn, thread.label, score.status, score.need or 0, bool(earlier), rules)
