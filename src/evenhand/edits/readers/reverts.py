"""What a page's reverts say about its edits."""

from collections.abc import Hashable, Sequence
from datetime import timedelta
from typing import Literal

from evenhand.edits.records import Revision

REVERT_RADIUS = 15
"""The most revisions that one revert can undo."""

Restores = Literal["nothing", "kept", "undone"]


def _reverts(texts: Sequence[Hashable]) -> list[int | None]:
    """For each revision, the earlier one whose text it brings back."""
    last_seen: dict[Hashable, int] = {}
    targets: list[int | None] = []
    for at, text in enumerate(texts):
        earlier = None if text is None else last_seen.get(text)
        undone = 0 if earlier is None else at - earlier - 1
        targets.append(earlier if 0 < undone <= REVERT_RADIUS else None)
        last_seen[text] = at
    return targets


def restorations(texts: Sequence[Hashable]) -> list[Restores]:
    """Each revision's `Edit.restores`, from the fingerprints of a page's texts in time order.

    It looks only backwards, and not at authors, so it is known at the moment of the edit.
    """
    undone: set[Hashable] = set()
    found: list[Restores] = []
    for at, target in enumerate(_reverts(texts)):
        if target is None:
            found.append("nothing")
        elif texts[at] in undone:
            found.append("undone")
        else:
            found.append("kept")
            undone.update(texts[target + 1 : at])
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
    for at, target in enumerate(_reverts(texts)):
        for undone in range(at if target is None else target + 1, at):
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
