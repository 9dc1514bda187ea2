"""What a forum's labels have to teach each of the models' last layers."""

from collections.abc import Iterator, Sequence

import numpy as np

from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.experiments import LabelledBranch
from evenhand.threads.model.labeller import EncodedReplies
from evenhand.threads.model.layers import FloatArray
from evenhand.threads.model.refitting import Lesson
from evenhand.threads.model.status import Weighing, standing, status_of
from evenhand.threads.records import LABELS, STANCES, STATUSES, TURNS, true_turn


def status_lesson(place: int, talk: Conversation) -> Lesson | None:
    """A label speaks of the thread after its last post, and of its words and marks together.

    So "resolved" says little of the words where a solved mark would explain it. There is no lesson
    where the words decide nothing: in another language, or against the forum's own kind of thread.
    """
    turn, weighing = true_turn(talk.thread), Weighing.of(talk)
    possible = weighing.odds > 0
    # A lone question that someone calls "open" can only be scored as unanswered.
    label = talk.thread.label
    exact = label if label and possible[STATUSES.index(label)] else None
    wanted = np.array([each == exact if exact else TURNS[each] == turn for each in STATUSES], float)
    if turn is None or not np.ptp(wanted[possible]) or standing(talk).status is None:
        return None
    if turn == "done":
        wanted = np.maximum(wanted, 1 - weighing.lasting)

    def outcome(shares: FloatArray) -> str:
        status = status_of(weighing.weighed(shares))
        return status if exact else TURNS[status]

    state = talk.moves[-1].state.copy()
    return Lesson(place, state, exact or turn, wanted, outcome, weighing.odds)


def branch_lessons(
    place: int, row: LabelledBranch, encoded: EncodedReplies
) -> Iterator[tuple[str, Lesson]]:
    """For the `label` and `stance` layers. There are none if the replies are not in English."""
    if english := encoded.english(row.branch):
        state = encoded.state(row.branch)
        yield "label", _one_of(LABELS, row.label, place, state.branch)
        for reply, inputs in zip(english, state.replies, strict=True):
            if reply.stance:
                yield "stance", _one_of(STANCES, reply.stance, place, inputs)


def _one_of(classes: Sequence[str], label: str, place: int, inputs: FloatArray) -> Lesson:
    wanted = np.eye(len(classes))[classes.index(label)]
    return Lesson(place, inputs, label, wanted, lambda shares: classes[int(shares.argmax())])
