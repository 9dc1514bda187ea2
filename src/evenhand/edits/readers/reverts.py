"""What a page's reverts say about its edits."""

from collections.abc import Hashable, Sequence
from datetime import timedelta
from functools import lru_cache

from evenhand.edits.records import Edit, Restores, Revision

REVERT_RADIUS = 15
"""The most revisions that one revert can undo."""
_PAGES_FOLLOWED = 10_000


def undoes(texts: Sequence[Hashable]) -> int:
    """How many revisions a page's last one reverts, by bringing back the text from before them.

    `texts` are fingerprints in time order. None stands for a text that matches no other.
    """
    *earlier, last = texts[-REVERT_RADIUS - 2 :]
    return earlier[::-1].index(last) if last is not None and last in earlier else 0


def _undone(texts: Sequence[Hashable], at: int) -> range:
    """The revisions that the one at this place reverts."""
    return range(at - undoes(texts[max(at - REVERT_RADIUS - 1, 0) : at + 1]), at)


class RevertWatch:
    """Call it with each edit of a stream, for the earlier ones that it reverts."""

    def __init__(self) -> None:
        self._past = lru_cache(_PAGES_FOLLOWED)(lambda _: list[tuple[str, Hashable]]())

    def __call__(self, edit: Edit) -> dict[str, str]:
        if edit.page is None or edit.old_text == edit.new_text:
            return {}
        # A page began empty, but blanking it is no revert.
        old, new = (hash(text) if text else None for text in (edit.old_text, edit.new_text))
        past = self._past(edit.page)
        if not past or past[-1][1] != old:
            past[:] = [("", old)]
        past[:] = [*past[-REVERT_RADIUS - 1 :], (edit.id, new)]
        count = undoes([text for _, text in past])
        return {id_: "reverted" for id_, _ in past[-1 - count : -1]}


def restorations(texts: Sequence[Hashable]) -> list[Restores]:
    """Each revision's `Edit.restores`, from the fingerprints of a page's texts in time order.

    It looks only backwards, and not at authors, so it is known at the moment of the edit.
    """
    undone: set[Hashable] = set()
    found: list[Restores] = []
    for at, text in enumerate(texts):
        if not (reverted := _undone(texts, at)):
            found.append("nothing")
        elif text in undone:
            found.append("undone")
        else:
            found.append("kept")
            undone.update(texts[reverted.start : at])
    return found


def revert_labels(
    revisions: Sequence[Revision], texts: Sequence[Hashable], window: timedelta
) -> list[bool | None]:
    """Labels for a page's revisions in time order, given the fingerprints of their texts.

    An edit is damage if someone else reverts it within `window` and its text does not come back.
    It is good if it, or its text's last return, is not reverted. The rest, such as edits reverted
    late or by their own author, are too doubtful to label.
    """
    reverted_by: dict[int, int] = {}
    for at in range(len(texts)):
        for undone in _undone(texts, at):
            reverted_by.setdefault(undone, at)
    last_seen = {text: at for at, text in enumerate(texts)}
    labels: list[bool | None] = []
    for at, text in enumerate(texts):
        if at not in reverted_by or last_seen[text] not in reverted_by:
            labels.append(False)
        elif last_seen[text] > reverted_by[at]:
            labels.append(None)
        else:
            labels.append(_is_rejection(revisions[at], revisions[reverted_by[at]], window) or None)
    return labels


def _is_rejection(edit: Revision, revert: Revision, window: timedelta) -> bool:
    name, other = (each.author.name if each.author else None for each in (edit, revert))
    late = edit.created and revert.created and revert.created - edit.created > window
    return not late and (name is None or name != other)
