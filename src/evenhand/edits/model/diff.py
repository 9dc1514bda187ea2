"""What an edit changed: trim what is common, align lines, then words inside changed lines."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from evenhand.edits.model.moves import find_moves, find_reordering, find_rewrapping
from evenhand.edits.model.wikitext import (
    TOKEN,
    WORD,
    Change,
    Stretch,
    is_lopsided,
    length,
    total_length,
)

# Aligning n items with m takes n * m / 64 steps. A longer stretch is first cut into hunks.
_MOST_PAIRS = 40_000_000
_HUNK_CHARS = 12_000
_MOST_HUNK_CHARS = 40_000
_ROW_CHARS = 500
# For one edit: the characters in which words are aligned, and those searched for places to cut.
_MOST_CHARS = 1_000_000
_MOST_SEARCHED = 1_000_000_000
_LONGEST_WORD = 60

_PROBE_CHARS = 16
_LEAST_CHARS = 300
# Texts that agree for this far on both sides of a place do not do so by chance.
_SURE_CHARS = 1000
# The middle comes first, since it cuts evenly. Even steps could all hit one column of a table.
_SHARES = sorted((at * 2**0.5 % 1 for at in range(1, 17)), key=lambda share: abs(share - 0.5))


class Diff(NamedTuple):
    """The changes, in order, and their text sorted into new, gone and moved.

    `inserted` and `moved_to` are places in the new text; `removed` and `moved_from` in the old.
    """

    changes: list[Change]
    inserted: list[Stretch]
    removed: list[Stretch]
    moved_to: list[Stretch]
    moved_from: list[Stretch]


def diff(old: str, new: str) -> Diff:
    """Compare two texts. Beyond a few passes over them, the time is bounded."""
    if old == new:
        return Diff([], [], [], [], [])
    whole = _trim(old, new, Change(Stretch(0, len(old)), Stretch(0, len(new))))
    hunks = _hunks(old, new, _changed_lines(old, new, whole))
    changes = list(_changed_words(old, new, hunks)) or [whole]
    moves = find_moves(old, new, changes)
    if reordering := find_reordering(old, new, hunks, moves):
        return Diff(hunks, *reordering)
    return Diff(changes, *(find_rewrapping(old, new, moves) or moves))


def _hunks(old: str, new: str, stretches: Iterable[Change]) -> list[Change]:
    """The stretches, with the long ones cut where both texts agree."""
    hunks, waiting, searched = [], deque(stretches), 0
    while waiting:
        hunk, anchor = waiting.popleft(), None
        # A row stays whole, to be found again wherever it went.
        if total_length(hunk) > _ROW_CHARS:
            hunk = _trim(old, new, hunk)
        if total_length(hunk) > _HUNK_CHARS and searched < _MOST_SEARCHED:
            anchor, searches = _find_anchor(old, new, hunk)
            searched += searches * total_length(hunk)
        if anchor is None:
            hunks.append(hunk)
            continue
        (old_start, old_end), (new_start, new_end), (old_cut, new_cut) = *hunk, anchor
        halves = (
            Change(Stretch(old_start, old_cut), Stretch(new_start, new_cut)),
            Change(Stretch(old_cut, old_end), Stretch(new_cut, new_end)),
        )
        waiting += (half for half in halves if old[slice(*half.old)] != new[slice(*half.new)])
    return sorted(hunks)


def _changed_words(old: str, new: str, hunks: list[Change]) -> Iterator[Change]:
    chars_left = _MOST_CHARS
    for hunk in hunks:
        hunk = _trim(old, new, hunk)
        sizes = length(hunk.old), length(hunk.new)
        if min(sizes) == 0 or is_lopsided(sizes) or sum(sizes) > min(chars_left, _MOST_HUNK_CHARS):
            yield hunk
            continue
        chars_left -= sum(sizes)
        before, after = TOKEN.findall(old, *hunk.old), TOKEN.findall(new, *hunk.new)
        # Tokens are compared without their spaces, so a change of spacing alone aligns fully.
        yield from list(_align(before, after, hunk)) or [hunk]


def _trim(old: str, new: str, change: Change) -> Change:
    """Narrow a change to what differs, without cutting a word."""
    before, after = old[slice(*change.old)], new[slice(*change.new)]
    head = Prefix.similarity(before, after)
    if WORD.match(before, head, head + 1) or WORD.match(after, head, head + 1):
        head -= _word_length(before[max(0, head - _LONGEST_WORD) : head][::-1])
    tail = min(Postfix.similarity(before, after), len(before) - head, len(after) - head)
    old_end, new_end = len(before) - tail, len(after) - tail
    if WORD.match(before, old_end - 1, old_end) or WORD.match(after, new_end - 1, new_end):
        tail -= _word_length(before[old_end : old_end + _LONGEST_WORD])
    # Adding "[[B]] " before "[[A]]" also reads as adding "B]] [[". Slide it back to a space.
    if head + tail == min(len(before), len(after)):
        longer = max(before, after, key=len)
        word = longer[max(0, head - _LONGEST_WORD) : head].rpartition(" ")[2]
        if word and longer[head : len(longer) - tail].endswith(word):
            head, tail = head - len(word), tail + len(word)
    return Change(
        Stretch(change.old.start + head, change.old.end - tail),
        Stretch(change.new.start + head, change.new.end - tail),
    )


def _word_length(text: str) -> int:
    token = WORD.match(text) and TOKEN.match(text)
    return len(token[0].rstrip()) if token else 0


def _changed_lines(old: str, new: str, change: Change) -> Iterator[Change]:
    if old.find("\n", *change.old) < 0 and new.find("\n", *change.new) < 0:
        return iter([change])
    # Whole lines, or adding "[[B]]" above "[[A]]" would read as adding "B]]" and "[[".
    start = old.rfind("\n", 0, change.old.start) + 1
    rest = (old.find("\n", change.old.end) + 1 or len(old)) - change.old.end
    lines = Change(Stretch(start, change.old.end + rest), Stretch(start, change.new.end + rest))
    before = old[slice(*lines.old)].splitlines(keepends=True)
    after = new[slice(*lines.new)].splitlines(keepends=True)
    return _align(before, after, lines)


def _align(before: Sequence[str], after: Sequence[str], within: Change) -> Iterator[Change]:
    """The stretches in which two runs of lines or tokens differ."""
    if len(before) * len(after) > _MOST_PAIRS:
        yield within
        return
    old_at = list(accumulate(map(len, before), initial=within.old.start))
    new_at = list(accumulate(map(len, after), initial=within.new.start))
    blocks = Indel.editops(list(map(str.strip, before)), list(map(str.strip, after)))
    i = j = 0
    for a, b, size in blocks.as_matching_blocks():
        # A blank line or a lone "the" between two rewrites is a coincidence, not kept text.
        inner = size and (a, b) != (0, 0) and a + size < len(before) and b + size < len(after)
        if inner and old_at[a + size] - old_at[a] <= 4 and a - i + b - j > 2:
            continue
        if (a, b) != (i, j):
            yield Change(Stretch(old_at[i], old_at[a]), Stretch(new_at[j], new_at[b]))
        i, j = a + size, b + size


def _find_anchor(old: str, new: str, change: Change) -> tuple[tuple[int, int] | None, int]:
    """A place in each text around which they agree, and how many searches that took.

    A few snippets of the shorter side are looked for in the longer, nearest to where each would
    be expected. The one around which the texts agree furthest wins.
    """
    if length(change.old) > length(change.new):
        anchor, searches = _find_anchor(new, old, Change(change.new, change.old))
        return anchor and (anchor[1], anchor[0]), searches
    if length(change.old) < _LEAST_CHARS:
        return None, 0
    best, furthest = None, 0
    for searches, share in enumerate(_SHARES, 1):
        at, expected = (stretch.start + int(share * length(stretch)) for stretch in change)
        found = _nearest(old[at : at + _PROBE_CHARS], new, change.new, expected)
        if found is None:
            continue
        old_lead, old_trail = _around(old, at, change.old)
        new_lead, new_trail = _around(new, found, change.new)
        agreed = Postfix.similarity(old_lead, new_lead) + Prefix.similarity(old_trail, new_trail)
        if agreed > furthest:
            best, furthest = (at + _PROBE_CHARS // 2, found + _PROBE_CHARS // 2), agreed
        if agreed == 2 * _SURE_CHARS:
            return best, searches
    return best, len(_SHARES)


def _nearest(snippet: str, text: str, within: Stretch, place: int) -> int | None:
    later = text.find(snippet, place, within.end)
    start = within.start if later < 0 else max(within.start, 2 * place - later)
    earlier = text.rfind(snippet, start, min(place + len(snippet), within.end))
    return next((each for each in (earlier, later) if each >= 0), None)


def _around(text: str, place: int, within: Stretch) -> tuple[str, str]:
    start, end = max(within.start, place - _SURE_CHARS), min(within.end, place + _SURE_CHARS)
    return text[start:place], text[place:end]
