"""Tell text that an edit only moved from text that it inserted or removed."""

import re
from collections import Counter
from itertools import accumulate, chain
from typing import NamedTuple

from evenhand.edits.model.wikitext import TOKEN, Change, Stretch, is_lopsided, sides, total_length

_MOST_CHARS_MOVED = 6000
_MOVED_LINE_CHARS = 25
_MOVED_TOKENS = 6
_WRAPPED_LINES = 8
_HUNK_CHARS_PER_REPLACED = 10
# Both texts of the largest page that MediaWiki saves by default.
_MOST_CHARS_REORDERED = 4 << 20
_MOST_CHARS_REWORDED = 400_000
_STOPS = r"|!<>{}()\[\],;:=.?\t、。，；।॥،؛؟"
# Without its brackets, a link to another language would read as a word, such as "hi" or "nah".
_LINK = r"\[\[[^\[\]\n]{1,200}\]\]"
_CELL = re.compile(rf"(?:[^{_STOPS}\n]+|{_LINK}|[{_STOPS}](?:(?!\[\[)[{_STOPS} ])*)\n?|\n")
"""A cell, a list's item, a clause or a link, or the marks between two. They join up to the text."""


class Moves(NamedTuple):
    """`inserted` and `moved_to` are places in the new text; the others in the old."""

    inserted: list[Stretch]
    removed: list[Stretch]
    moved_to: list[Stretch]
    moved_from: list[Stretch]


def find_moves(old: str, new: str, changes: list[Change]) -> Moves:
    """Split both sides into text that only that side has, and passages that moved."""
    gone, come = sides(changes)
    sizes = total_length(gone), total_length(come)
    if min(sizes) < _MOVED_LINE_CHARS:
        return Moves(come, gone, [], [])
    # Runs of tokens find a paragraph that was moved and touched up. Whole lines are much cheaper.
    by_line = sum(sizes) > _MOST_CHARS_MOVED
    least = _MOVED_LINE_CHARS * (by_line or 0.6)
    before = [_runs(old, stretch, least, by_line=by_line) for stretch in gone]
    after = [_runs(new, stretch, least, by_line=by_line) for stretch in come]
    shared = {run for runs, _ in before for run in runs}
    shared &= {run for runs, _ in after for run in runs}
    shared = {run for run in shared if sum(map(len, run)) >= least}
    if not shared:
        return Moves(come, gone, [], [])
    (removed, moved_from), (inserted, moved_to) = _split(before, shared), _split(after, shared)
    return Moves(inserted, removed, moved_to, moved_from)


def find_reordering(old: str, new: str, hunks: list[Change], aligned: Moves) -> Moves | None:
    """The hunks as the same cells in another order, if that halves what `aligned` replaces.

    Aligning a sorted table pairs each row with a stranger, so that every cell seems new.
    """
    replaced = min(total_length(aligned.inserted), total_length(aligned.removed))
    if replaced < _MOVED_LINE_CHARS:
        return None
    gone, come = sides(hunks)
    sizes = total_length(gone), total_length(come)
    if is_lopsided(sizes) or sum(sizes) > _MOST_CHARS_REORDERED:
        return None
    # That one word was replaced all through a page shows in the little that changed.
    if sum(sizes) > _HUNK_CHARS_PER_REPLACED * replaced:
        unmatched = _tokens(old, aligned.removed).unmatched(_tokens(new, aligned.inserted))
        if 2 * unmatched > replaced:
            return None
    before, after = _Pieces(_CELL, old, gone), _Pieces(_CELL, new, come)
    if 2 * before.unmatched(after) > replaced:
        return None
    (removed, moved_from), (inserted, moved_to) = before.split(after), after.split(before)
    # A cell that both moved and changed keeps most of its words.
    return _with_words_moved(old, new, Moves(inserted, removed, moved_to, moved_from))


def find_rewrapping(old: str, new: str, aligned: Moves) -> Moves | None:
    """The same words on other lines, if most of what `aligned` inserts is line breaks.

    A break that has moved past a word aligns as well as the word does, which then seems new.
    """
    if len(aligned.inserted) < _WRAPPED_LINES:
        return None
    breaks = sum(new[start:end].isspace() for start, end in aligned.inserted)
    return _with_words_moved(old, new, aligned) if 2 * breaks > len(aligned.inserted) else None


def _with_words_moved(old: str, new: str, moves: Moves) -> Moves:
    inserted, removed, moved_to, moved_from = moves
    if total_length(removed + inserted) > _MOST_CHARS_REWORDED:
        return moves
    before, after = _Pieces(TOKEN, old, removed), _Pieces(TOKEN, new, inserted)
    (removed, kept_from), (inserted, kept_to) = before.split(after), after.split(before)
    return Moves(inserted, removed, sorted(moved_to + kept_to), sorted(moved_from + kept_from))


class _Pieces:
    """One side's cells or tokens, to be matched one for one with the other's, in any order."""

    def __init__(self, piece: re.Pattern[str], text: str, stretches: list[Stretch]) -> None:
        self._by_start = {stretch.start: piece.findall(text, *stretch) for stretch in stretches}
        bare = list(map(str.strip, chain.from_iterable(self._by_start.values())))
        self._counts, self._chars = Counter(bare), sum(map(len, bare))

    def unmatched(self, other: "_Pieces") -> int:
        """The characters of the shorter side that the other has no piece for."""
        ours, theirs = self._counts, other._counts
        shared = sum([len(each) * min(ours[each], theirs[each]) for each in ours.keys() & theirs])
        return min(self._chars, other._chars) - shared

    def split(self, other: "_Pieces") -> tuple[list[Stretch], list[Stretch]]:
        """The stretches that the other side has no piece left for, and the rest."""
        left = dict(other._counts)
        own: list[Stretch] = []
        moved: list[Stretch] = []
        for start, pieces in self._by_start.items():
            end, filling = start, own
            for piece in pieces:
                stretches = own
                if left.get(bare := piece.strip()):
                    left[bare] -= 1
                    stretches = moved
                if stretches is not filling and end > start:
                    filling.append(Stretch(start, end))
                    start = end
                end, filling = end + len(piece), stretches
            filling.append(Stretch(start, end))
        return own, moved


def _tokens(text: str, stretches: list[Stretch]) -> _Pieces:
    """For counting alone, which is quicker in one piece of text."""
    joined = " ".join([text[start:end] for start, end in stretches])
    return _Pieces(TOKEN, joined, [Stretch(0, len(joined))])


_Runs = tuple[list[tuple[str, ...]], list[int]]


def _runs(text: str, stretch: Stretch, least: float, *, by_line: bool) -> _Runs:
    """Each run of consecutive pieces in a span, and the offset of every piece."""
    if stretch.end - stretch.start < least:
        return [], list(stretch)
    pieces = (
        text[slice(*stretch)].splitlines(keepends=True)
        if by_line
        else TOKEN.findall(text, *stretch)
    )
    bare = list(map(str.strip, pieces))
    runs = zip(*(bare[i:] for i in range(1 if by_line else _MOVED_TOKENS)), strict=False)
    return list(runs), list(accumulate(map(len, pieces), initial=stretch.start))


def _split(side: list[_Runs], shared: set[tuple[str, ...]]) -> tuple[list[Stretch], list[Stretch]]:
    own: list[Stretch] = []
    moved: list[Stretch] = []
    for runs, offsets in side:
        done = offsets[0]
        for i, run in enumerate(runs):
            if run not in shared:
                continue
            start, end = offsets[i], offsets[i + len(run)]
            if start > done:
                own.append(Stretch(done, start))
            elif moved and moved[-1].end >= start:
                start = moved.pop().start
            moved.append(Stretch(start, end))
            done = end
        if done < offsets[-1]:
            own.append(Stretch(done, offsets[-1]))
    return own, moved
