"""What an edit changed: trim what is common, align lines, then words inside changed lines."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from rapidfuzz.distance import Indel, Postfix, Prefix

from evenhand.edits.words import TOKEN

# Aligning n items with m takes n * m / 64 steps. Past this, the stretch counts as replaced whole.
_MOST_PAIRS = 40_000_000
# Words are aligned in at most this many characters of one edit, and lines in the rest.
_MOST_CHARS = 40_000
_MOST_CHARS_MOVED = 6000
_LONGEST_WORD = 60
_MOVED_LINE_CHARS = 25
_MOVED_TOKENS = 6


class Span(NamedTuple):
    """A stretch of text, in characters."""

    start: int
    end: int


def length(span: Span) -> int:
    return span.end - span.start


class Change(NamedTuple):
    """A stretch of the old text and what stands in its place. Either can be empty."""

    old: Span
    new: Span


class Diff(NamedTuple):
    """The changes, in order, and their text sorted into new, gone and moved.

    `inserted` and `moved_to` are places in the new text; `removed` and `moved_from` in the old.
    """

    changes: list[Change]
    inserted: list[Span]
    removed: list[Span]
    moved_to: list[Span]
    moved_from: list[Span]


def diff(old: str, new: str) -> Diff:
    """Compare two texts. Past the trimming, time follows the size of the change and is bounded."""
    if old == new:
        return Diff([], [], [], [], [])
    whole = _trim(old, new, Change(Span(0, len(old)), Span(0, len(new))))
    changes: list[Change] = []
    chars_left = _MOST_CHARS
    for hunk in _changed_lines(old, new, whole):
        hunk = _trim(old, new, hunk)
        sizes = length(hunk.old), length(hunk.new)
        # What a few words share with the pages that they replace is chance.
        lopsided = max(sizes) > 2000 + 10 * min(sizes)
        if min(sizes) == 0 or lopsided or sum(sizes) > chars_left:
            changes.append(hunk)
            continue
        chars_left -= sum(sizes)
        before, after = (
            TOKEN.findall(text, *span) for text, span in ((old, hunk.old), (new, hunk.new))
        )
        # Tokens are compared without their spaces, so a change of spacing alone aligns fully.
        changes.extend(list(_align(before, after, hunk)) or [hunk])
    changes = changes or [whole]
    gone = [change.old for change in changes if change.old.end > change.old.start]
    come = [change.new for change in changes if change.new.end > change.new.start]
    removed, moved_from, inserted, moved_to = _find_moves(old, gone, new, come)
    return Diff(changes, inserted, removed, moved_to, moved_from)


def _trim(old: str, new: str, change: Change) -> Change:
    """Narrow a change to what differs, without cutting a word."""
    before, after = old[slice(*change.old)], new[slice(*change.new)]
    head = Prefix.similarity(before, after)
    if before[head : head + 1].isalnum() or after[head : head + 1].isalnum():
        head -= _word_length(before[max(0, head - _LONGEST_WORD) : head][::-1])
    tail = min(Postfix.similarity(before, after), len(before) - head, len(after) - head)
    old_end, new_end = len(before) - tail, len(after) - tail
    if before[old_end - 1 : old_end].isalnum() or after[new_end - 1 : new_end].isalnum():
        tail -= _word_length(before[old_end : old_end + _LONGEST_WORD])
    # Adding "[[B]] " before "[[A]]" also reads as adding "B]] [[". Slide it back to a space.
    if head + tail == min(len(before), len(after)):
        longer = max(before, after, key=len)
        word = longer[max(0, head - _LONGEST_WORD) : head].rpartition(" ")[2]
        if word and longer[head : len(longer) - tail].endswith(word):
            head, tail = head - len(word), tail + len(word)
    return Change(
        Span(change.old.start + head, change.old.end - tail),
        Span(change.new.start + head, change.new.end - tail),
    )


def _word_length(text: str) -> int:
    return len(TOKEN.findall(text)[0].rstrip()) if text[:1].isalnum() else 0


def _changed_lines(old: str, new: str, change: Change) -> Iterator[Change]:
    if old.find("\n", *change.old) < 0 and new.find("\n", *change.new) < 0:
        return iter([change])
    # Whole lines, or adding "[[B]]" above "[[A]]" would read as adding "B]]" and "[[".
    start = old.rfind("\n", 0, change.old.start) + 1
    rest = (old.find("\n", change.old.end) + 1 or len(old)) - change.old.end
    lines = Change(Span(start, change.old.end + rest), Span(start, change.new.end + rest))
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
            yield Change(Span(old_at[i], old_at[a]), Span(new_at[j], new_at[b]))
        i, j = a + size, b + size


def _find_moves(
    old: str, gone: list[Span], new: str, come: list[Span]
) -> tuple[list[Span], list[Span], list[Span], list[Span]]:
    """Split both sides into text that only that side has, and text that moved."""
    sizes = [sum(map(length, spans)) for spans in (gone, come)]
    if min(sizes) < _MOVED_LINE_CHARS:
        return gone, [], come, []
    # Runs of tokens find a paragraph that was moved and touched up. Whole lines are much cheaper.
    by_line = sum(sizes) > _MOST_CHARS_MOVED
    before = [_runs(old, span, by_line=by_line) for span in gone]
    after = [_runs(new, span, by_line=by_line) for span in come]
    shared = {run for runs, _ in before for run in runs}
    shared &= {run for runs, _ in after for run in runs}
    shared = {run for run in shared if sum(map(len, run)) >= _MOVED_LINE_CHARS * (by_line or 0.6)}
    if not shared:
        return gone, [], come, []
    return *_split(before, shared), *_split(after, shared)


_Runs = tuple[list[tuple[str, ...]], list[int]]


def _runs(text: str, span: Span, *, by_line: bool) -> _Runs:
    """Each run of consecutive pieces in a span, and the offset of every piece."""
    pieces = text[slice(*span)].splitlines(keepends=True) if by_line else TOKEN.findall(text, *span)
    bare = list(map(str.strip, pieces))
    runs = zip(*(bare[i:] for i in range(1 if by_line else _MOVED_TOKENS)), strict=False)
    return list(runs), list(accumulate(map(len, pieces), initial=span.start))


def _split(side: list[_Runs], shared: set[tuple[str, ...]]) -> tuple[list[Span], list[Span]]:
    own: list[Span] = []
    moved: list[Span] = []
    for runs, offsets in side:
        done = offsets[0]
        for i, run in enumerate(runs):
            if run not in shared:
                continue
            start, end = offsets[i], offsets[i + len(run)]
            if start > done:
                own.append(Span(done, start))
            elif moved and moved[-1].end >= start:
                start = moved.pop().start
            moved.append(Span(start, end))
            done = end
        if done < offsets[-1]:
            own.append(Span(done, offsets[-1]))
    return own, moved
