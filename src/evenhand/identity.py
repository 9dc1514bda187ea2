"""When two records are the same item, although ids are often missing, repeated or renumbered.

Each kind says what identifies its records. Where that leaves doubt, two records are two items:
one that shows twice can be seen, and one that was overwritten cannot.
"""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import datetime, time
from itertools import islice, product

import msgspec
from msgspec import Struct
from rapidfuzz import fuzz

from evenhand.files.dates import utc

_OPENING_CHARACTERS = 200
_OWN_WORDS_CHARACTERS = 60
"""Two people do not write this much alike."""
_STOCK_PHRASE_CHARACTERS = 30
"""Many people write the same words, below this."""
_ALIKE_CHARACTERS, _ALIKE_PERCENT = 12, 85
_MOST_ROWS_BETWEEN = 10
"""How many rows a filtered table may have lost for each that kept its number."""
_NESTED_SHARE = 0.9
_UNLIKE_ROWS = 3
_MOST_COMPARED = 50
_NUMBERED = re.compile(r"(\D*)(\d{1,9})")


class Identity(Struct, frozen=True, gc=False):
    """What tells a record from the others. None is unknown, and agrees with nothing."""

    whole: str
    """A digest of all that is the same in every export, until the record is edited."""
    opening: str | None = None
    """The start of its text, for a kind whose records can be edited."""
    author: str | None = None
    moment: datetime | None = None
    subject: str | None = None
    rest: str | None = None
    """A digest of what else it holds, which may name a subject that we do not know as one."""
    id: str | None = None
    """The id that its file gave it, if any."""


def digest(*values: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(values), digest_size=8).hexdigest()


def folded(text: str) -> str:
    """One spelling of a name or a text, whatever its case and spaces."""
    return " ".join(text.casefold().split())


def identify(
    *lasting: object,
    text: str | None = None,
    author: str | None = None,
    moment: datetime | None = None,
    subject: str | None = None,
    rest: object = None,
) -> Identity:
    """``lasting`` is what every export gives alike. Give ``text`` if its writer can edit it."""
    return Identity(
        whole=digest(*lasting),
        opening=None if text is None else folded(text[:_OPENING_CHARACTERS]),
        author=folded(author or "") or None,
        moment=_minute(moment),
        subject=folded(subject or "") or None,
        rest=digest(rest) if rest else None,
    )


def _minute(moment: datetime | None) -> datetime | None:
    """A spreadsheet saves no seconds."""
    return moment and utc(moment).replace(second=0, microsecond=0)


def withheld(known: Sequence[Identity], private: Mapping[str, datetime | None]) -> list[int]:
    """The places of the items that are among these ids and times, or are a part of one that is."""
    ids = {
        old.id
        for old in known
        if old.id and old.id in private and not _differ(old.moment, _minute(private[old.id]))
    }
    return [at for at, old in enumerate(known) if old.id and {old.id, old.id.split("/")[0]} & ids]


def repeats(found: Sequence[Identity], files: Sequence[int]) -> set[int]:
    """The places of the records that come again later, given the file that each is from.

    Like rows of one file are so many records, unless they share an id. Two files that mostly give
    one id to different records only count their rows.
    """
    earlier: set[int] = set()
    by_id: dict[str, int] = {}
    by_content: dict[tuple[str, int], int] = {}
    uses: Counter[tuple[str, int]] = Counter()
    borne_out: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    shared: Counter[tuple[int, int]] = Counter()
    for at, (new, file) in enumerate(zip(found, files, strict=True)):
        before = None
        if _distinctive(new):
            uses[new.whole, file] += 1
            before = by_content.get(nth := (new.whole, uses[new.whole, file]))
            by_content[nth] = at
        if new.id is not None:
            if (holder := by_id.get(new.id)) is not None:
                shared[both := (files[holder], file)] += 1
                if _borne_out(found[holder], new):
                    borne_out[both].append(holder if before is None else before)
            by_id[new.id] = at
        if before is not None:
            earlier.add(before)
    for both, places in borne_out.items():
        if both[0] == both[1] or 2 * len(places) >= shared[both]:
            earlier.update(places)
    return earlier


def pair_up(known: Sequence[Identity], found: Sequence[Identity]) -> dict[int, int]:
    """For each place in ``found`` that holds a known item, that item's place in ``known``.

    The surest evidence is used first, and no item is taken twice.
    """
    if not known:
        return {}
    pairs, doubted, nested = _Pairs(known, found), _row_numbers(known, found), _nested(known, found)
    known_writers, found_writers = (Counter(map(_writer, side)) for side in (known, found))
    exported_again = _exported_again(known, found)

    def lasting_id(new: Identity) -> bool:
        return new.id is not None and new.id not in doubted

    def unnamed(old: Identity, new: Identity) -> bool:
        """Whether their ids leave it open."""
        return not (old.id and lasting_id(new))

    def unchanged(old: Identity, new: Identity) -> bool:
        return _distinctive(new) or (unnamed(old, new) and bool(nested or new.author or new.moment))

    def same_id(old: Identity, new: Identity) -> bool:
        return lasting_id(new) and (_borne_out(old, new) or not _at_odds(old, new))

    def sole_author(old: Identity, new: Identity) -> bool:
        return bool(new.author) and known_writers[_writer(old)] == found_writers[_writer(new)] == 1

    def rewritten(old: Identity, new: Identity) -> bool:
        """One person can also write about two things in a day, and be in each thing's export."""
        alone = min(len(known), len(found)) == 1 and not _differ(old.rest, new.rest)
        same_day = old.moment is not None and old.moment == new.moment
        return same_day and sole_author(old, new) and (_timed(old) or exported_again or alone)

    def edited(old: Identity, new: Identity) -> bool:
        return unnamed(old, new) and (rewritten(old, new) or _alike(old, new))

    def edited_in_place(old: Identity, new: Identity) -> bool:
        possible = unnamed(old, new) and not _differ(old.moment, new.moment)
        own_words = new.author or not (_stock(old) or _stock(new))
        return possible and (
            (exported_again and sole_author(old, new))
            or bool(own_words and _alike(old, new) and old.opening != new.opening)
        )

    pairs.by(lambda each: lasting_id(each) and (each.id, each.whole))
    # A bare "Great!" is known by the rows around it.
    pairs.along(_landmarks(known, found), unnamed)
    pairs.by(lambda each: each.whole, unchanged)
    pairs.by(_signed_words, lambda old, new: unnamed(old, new) and not _at_odds(old, new))
    pairs.by(lambda each: each.id, same_id)
    pairs.by(lambda each: _writer(each) and (_writer(each), each.moment), edited)
    pairs.by(_writer, edited)
    for step in (-1, 1):
        pairs.by(lambda each: each.opening and (each.author, each.subject), edited_in_place, step)
    return pairs.found


class _Pairs:
    def __init__(self, known: Sequence[Identity], found: Sequence[Identity]) -> None:
        self._old, self._new = known, found
        self.found: dict[int, int] = {}

    def along(
        self, starts: Iterable[tuple[int, int]], fits: Callable[[Identity, Identity], bool]
    ) -> None:
        """From each pair of places, pair the rows up and down for as long as they are the same."""
        taken = set(self.found.values())
        for (old, new), step in product(starts, (1, -1)):
            at, place = old - (step < 0), new - (step < 0)
            while 0 <= at < len(self._old) and 0 <= place < len(self._new):
                one, other = self._old[at], self._new[place]
                if at in taken or place in self.found or one.whole != other.whole:
                    break
                if not fits(one, other):
                    break
                self.found[place] = at
                taken.add(at)
                at, place = at + step, place + step

    def by(
        self,
        key: Callable[[Identity], Hashable],
        fits: Callable[[Identity, Identity], bool] = lambda *_: True,
        beside: int = 0,
    ) -> None:
        """Pair records that have the same key and the same row ``beside`` them, if they fit."""

        def keyed(
            side: Sequence[Identity], taken: Container[int]
        ) -> Iterator[tuple[int, Hashable]]:
            for at, each in enumerate(side):
                if at not in taken and 0 <= at + beside < len(side) and (own := key(each)):
                    yield at, (own, beside and side[at + beside].whole)

        holders: defaultdict[Hashable, list[int]] = defaultdict(list)
        for at, held in reversed(list(keyed(self._old, set(self.found.values())))):
            holders[held].append(at)
        for place, wanted in keyed(self._new, self.found):
            candidates = holders.get(wanted, [])
            for back, at in enumerate(islice(reversed(candidates), _MOST_COMPARED), 1):
                if fits(self._old[at], self._new[place]):
                    self.found[place] = candidates.pop(-back)
                    break


def _row_numbers(known: Sequence[Identity], found: Sequence[Identity]) -> set[str]:
    """The new ids that only count rows, as is shown by their naming other records than before."""
    by_id, wholes = {old.id: old for old in known if old.id}, {old.whole for old in known}
    shared = [(by_id[new.id], new) for new in found if new.id in by_id]
    changed = [new for old, new in shared if not _borne_out(old, new)]
    ids = {new.id for new in found if new.id}
    if any(new.whole in wholes for new in changed):
        return ids
    if 2 * len(changed) <= len(shared):
        return set()

    def counts(id_: str) -> bool:
        if not (parts := _NUMBERED.fullmatch(id_)) or (parts[1] and len(shared) == 1):
            return False
        number, width = int(parts[2]), len(parts[2]) * parts[2].startswith("0")
        neighbours = {parts[1] + str(number + step).zfill(width) for step in (-1, 1)}
        if len(shared) > 1 and not parts[1] and number <= _MOST_ROWS_BETWEEN * len(found):
            return True
        return bool(neighbours & ids) or (number <= len(found) and bool(neighbours & by_id.keys()))

    return set(filter(counts, ids))


def _nested(known: Sequence[Identity], found: Sequence[Identity]) -> bool:
    """Whether nearly all of one is in the other, so that a bare "Great!" is no coincidence."""
    old, new = (Counter(each.whole for each in side) for side in (known, found))
    return (old & new).total() >= _NESTED_SHARE * min(len(known), len(found))


def _landmarks(known: Sequence[Identity], found: Sequence[Identity]) -> list[tuple[int, int]]:
    """Where the two share more than chance gives: someone's own words, or a run of unlike rows."""

    def places(side: Sequence[Identity]) -> dict[Hashable, int]:
        marks: defaultdict[Hashable, list[int]] = defaultdict(list)
        for at, each in enumerate(side):
            run = tuple(near.whole for near in side[at : at + _UNLIKE_ROWS])
            if _distinctive(each) or not _stock(each):
                marks[each.whole].append(at)
            elif len(set(run)) == _UNLIKE_ROWS:
                marks[run].append(at)
        return {mark: held[0] for mark, held in marks.items() if len(held) == 1}

    old = places(known)
    return [(old[mark], place) for mark, place in places(found).items() if mark in old]


def _exported_again(known: Sequence[Identity], found: Sequence[Identity]) -> bool:
    """Whether at least half of the people who are in both say just what they said before."""
    writers, wholes = {(old.author, old.moment) for old in known}, {old.whole for old in known}
    again = [
        new.whole in wholes for new in found if new.author and (new.author, new.moment) in writers
    ]
    return 2 * sum(again) >= max(1, len(again))


def _stock(each: Identity) -> bool:
    return len(each.opening or "") < _STOCK_PHRASE_CHARACTERS


def _distinctive(each: Identity) -> bool:
    """Whether nobody else could have left the same record."""
    wordy = len(each.opening or "") >= _OWN_WORDS_CHARACTERS
    return wordy or _timed(each) or bool(each.author and each.moment)


def _timed(each: Identity) -> bool:
    return each.moment is not None and each.moment.time() != time()


def _writer(each: Identity) -> Hashable:
    """Who wrote about what. Without a name, the minute stands for the person."""
    who = each.author or (_timed(each) and each.moment)
    return (who, each.subject) if who and each.opening is not None else None


def _signed_words(each: Identity) -> Hashable:
    """Enough to know a record by when its export has gained or lost a column."""
    signed = each.opening and (each.author or _distinctive(each))
    return signed and (each.opening, each.author, each.moment)


def _borne_out(old: Identity, new: Identity) -> bool:
    """Whether two records with one id are the same by more than that id."""
    if old.whole == new.whole:
        return True
    if _differ(old.subject, new.subject) or _differ(old.author, new.author):
        return False
    same_person = old.author and not _differ(old.rest, new.rest)
    if old.moment and old.moment == new.moment and (same_person or _timed(old)):
        return True
    return _alike(old, new)


def _at_odds(old: Identity, new: Identity) -> bool:
    if _differ(old.subject, new.subject):
        return True
    if _differ(old.author, new.author):
        renamed = _timed(old) and (old.moment, old.opening) == (new.moment, new.opening)
        return not renamed
    redated = old.opening and ((old.author and new.author) or old.opening == new.opening)
    return _differ(old.moment, new.moment) and not redated


def _differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other


def _alike(old: Identity, new: Identity) -> bool:
    """Whether one text is the other, corrected or added to."""
    short, long = sorted((old.opening or "", new.opening or ""), key=len)
    # Some sites date a text by its last edit, but the same words on another day are a new one.
    if _differ(old.moment, new.moment) and (short == long or len(short) < _STOCK_PHRASE_CHARACTERS):
        return False
    return len(short) >= _ALIKE_CHARACTERS and fuzz.partial_ratio(short, long) >= _ALIKE_PERCENT
