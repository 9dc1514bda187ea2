"""Edits from page histories, each weighed by how far its label from reverts can be trusted."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rapidfuzz.distance import Prefix

from evenhand.edits import Edit
from evenhand.edits.readers.reverts import REVERT_RADIUS

_SUPPLIED = re.compile(r"\[\[.*?\]\]|/\*.*?\*/")
_PATROLLING = re.compile(
    r"(?i)vand|rvv|spam|nonsense|test|bot|^\W*(?:reverted|revert|rv)\W*(?:\d+ )?(?:edits? by|to|$)"
)
_REPAIRED_WITHIN = 6


def weighed(edits: Iterable[Edit]) -> Iterator[tuple[Edit, float]]:
    """Each labelled edit with a weight from 0 to 1, which looks at what followed it."""
    for _, history in groupby(edits, key=lambda edit: edit.page):
        ahead: deque[Edit] = deque()
        for edit in history:
            ahead.append(edit)
            if len(ahead) > REVERT_RADIUS:
                yield from _weigh(ahead.popleft(), list(ahead))
        while ahead:
            yield from _weigh(ahead.popleft(), list(ahead))


def _weigh(edit: Edit, later: Sequence[Edit]) -> Iterator[tuple[Edit, float]]:
    anonymous = bool(edit.author and edit.author.anonymous)
    if edit.damaging:
        # People explain themselves in a dispute, and seldom when they do or undo damage.
        revert = next((_own_words(each) for each in later if each.restores != "nothing"), "")
        argued = len(revert) > 45 and not _PATROLLING.search(revert)
        defended = not anonymous and len(_own_words(edit)) > 15
        yield edit, (0.3 if argued else 1) * (0.4 if defended else 1)
    elif edit.damaging is not None and not (anonymous and _is_repaired(edit, later)):
        yield edit, 1.0


def _own_words(edit: Edit) -> str:
    return _SUPPLIED.sub("", edit.comment or "").strip()


def _is_repaired(edit: Edit, later: Sequence[Edit]) -> bool:
    """Whether the change soon vanished for good, though nobody restored an earlier text."""
    start = Prefix.similarity(edit.old_text, edit.new_text)
    grown = min(max(len(edit.new_text) - len(edit.old_text), 8), 40)
    changed = edit.new_text[max(0, start - 8) : start + grown + 8]
    lasting = later[_REPAIRED_WITHIN - 1 :]
    gone = bool(lasting) and not any(changed in each.new_text for each in lasting)
    return gone and edit.restores == "nothing"
