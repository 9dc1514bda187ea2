"""Find a place where two long texts agree, without aligning them."""

from rapidfuzz.distance import Postfix, Prefix

from evenhand.edits.model.stretches import Change, Stretch, length

_PROBE_CHARS = 16
_LEAST_CHARS = 300
# Texts that agree for this far on both sides of a place do not do so by chance.
_SURE_CHARS = 1000
# The middle comes first, since it cuts evenly. Even steps could all hit one column of a table.
_SHARES = sorted((at * 2**0.5 % 1 for at in range(1, 17)), key=lambda share: abs(share - 0.5))


def find_anchor(old: str, new: str, change: Change) -> tuple[tuple[int, int] | None, int]:
    """A place in each text around which they agree, and how many searches that took.

    A few snippets of the shorter side are looked for in the longer, nearest to where each would
    be expected. The one around which the texts agree furthest wins.
    """
    if length(change.old) > length(change.new):
        anchor, searches = find_anchor(new, old, Change(change.new, change.old))
        return anchor and (anchor[1], anchor[0]), searches
    if length(change.old) < _LEAST_CHARS:
        return None, 0
    best, furthest = None, 0
    for searches, share in enumerate(_SHARES, 1):
        at, expected = (span.start + int(share * length(span)) for span in change)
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
