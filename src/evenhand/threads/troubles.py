"""Which of the waiting questions are about one trouble, by the words that they share.

TF-IDF over stems and their pairs. The thread encoder would not do: it is tuned to tell what a post
does, and not what it is about.
"""

import heapq
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evenhand.evidence import GROUPED_AMONG, Group, Member, shorten
from evenhand.text.stems import stems
from evenhand.threads.excerpts import title_of
from evenhand.threads.model.prose import own_text
from evenhand.threads.records import Thread, ThreadScore

if TYPE_CHECKING:
    from scipy.sparse import csr_array

ALIKE_FROM = 0.3
"""The cosine with a group's most central question. Chosen for precision, on real forums."""
TITLE_WEIGHT, PAIR_WEIGHT = 2, 0.6
VAGUENESS = 10
"""Added to each vector's squared length, as so many rare words: "Email" is like nothing."""
READ_CHARACTERS, QUESTION_CHARACTERS, ERROR_LINES = 4000, 600, 3
NAME_CHARACTERS = 60
_ERROR = re.compile(r"error|exception|fatal|panicked", re.IGNORECASE)
_NUMBER = re.compile(r"\d+")
_ROWS_AT_ONCE = 200


class _Question(NamedTuple):
    priority: float
    earliness: int
    member: Member
    waits: bool
    title: str
    text: str


class Troubles:
    """Keeps the head of the queue. Threads there that need nobody show which words are common."""

    def __init__(self) -> None:
        self._kept: list[_Question] = []
        self._seen = 0

    def add(self, thread: Thread, score: ThreadScore) -> None:
        self._seen += 1
        question = _Question(
            score.priority,
            -self._seen,
            Member(thread.id, title_of(thread)),
            score.needs_staff and not thread.closed,
            thread.title[:QUESTION_CHARACTERS],
            thread.posts[0].text[:READ_CHARACTERS],
        )
        keep = heapq.heappush if len(self._kept) < GROUPED_AMONG else heapq.heappushpop
        keep(self._kept, question)

    def groups(self) -> list[Group]:
        """Largest first, each in the queue's order and named by its plainest title."""
        questions = sorted(self._kept, reverse=True)
        places = [at for at, question in enumerate(questions) if question.waits]
        if len(places) < 2:
            return []
        members = [questions[at].member for at in places]
        numbers = [_NUMBER.findall(questions[at].title) for at in places]
        stars = _stars(_vectors(questions)[places], numbers)
        groups, names = [], Counter[str]()
        for star in sorted(stars, key=lambda star: (-len(star), min(star))):
            name = shorten(_plainest([members[at].title for at in star]), NAME_CHARACTERS)
            names[name] += 1
            name += f" ({names[name]})" * (names[name] > 1)
            groups.append(Group(name, [members[at] for at in sorted(star)]))
        return groups


def _plainest(titles: Sequence[str]) -> str:
    """The title that has most of the others' words, and fewest of its own."""
    words = [set(title.split()) for title in stems(titles)]
    used = Counter(word for each in words for word in each)
    shared = [sum(used[word] - 1 for word in each) / (len(each) + 3) for each in words]
    return titles[shared.index(max(shared))]


def _vectors(questions: Sequence[_Question]) -> "csr_array":
    from scipy.sparse import csr_array, diags_array

    parts = iter(stems(part for question in questions for part in _parts(question)))
    vocabulary: dict[str | tuple[str, str], int] = {}
    cells: list[tuple[int, int, float]] = []
    for row in range(len(questions)):
        for weight in (TITLE_WEIGHT, 1, 1):
            words = next(parts).split()
            for terms, share in ((words, 1), (pairwise(words), PAIR_WEIGHT)):
                columns = {vocabulary.setdefault(term, len(vocabulary)) for term in terms}
                cells += [(row, column, weight * share) for column in columns]
    rows, columns, weights = np.array(cells).reshape(-1, 3).T
    shape = len(questions), len(vocabulary) + 1
    counts = csr_array((weights, (rows.astype(int), columns.astype(int))), shape=shape)
    uses, settled = counts.sign().T, np.array([not question.waits for question in questions])
    # Smoothed, since a small forum shows little of which words are rare.
    rarity = np.log((shape[0] + 20) / (uses.sum(axis=1) + 3))
    # A flood of copies makes its own words common, but not among the threads that need nobody.
    rarity = np.maximum(rarity, np.log((settled.sum() + 3) / (uses @ settled + 3)))
    vectors = counts @ diags_array(rarity / rarity.max())
    return csr_array(diags_array((vectors.power(2).sum(axis=1) + VAGUENESS) ** -0.5) @ vectors)


def _parts(question: _Question) -> tuple[str, str, str]:
    """Its title, its writer's own first words, and any error messages that it quotes."""
    errors = [line[:200] for line in question.text.splitlines() if _ERROR.search(line)]
    own = " ".join(own_text(question.text).split())[:QUESTION_CHARACTERS]
    return question.title, own, " ".join(errors[:ERROR_LINES])


def _stars(vectors: "csr_array", numbers: Sequence[list[str]]) -> Iterator[list[int]]:
    """Each centre, then the rows that are like it. Likeness is not passed along a chain."""
    count, across = vectors.shape[0], vectors.T.tocsr()
    alike, pull = np.zeros((count, count), dtype=bool), np.zeros(count)
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        cosines = (vectors[rows] @ across).toarray()
        np.fill_diagonal(cosines[:, rows], 0)
        alike[rows] = cosines >= ALIKE_FROM
        pull[rows] = (cosines * alike[rows]).sum(axis=1)
    free = np.ones(count, dtype=bool)
    for centre in np.argsort(-pull.round(9), kind="stable").tolist():
        if not free[centre]:
            continue
        star, fullest = [centre], numbers[centre]
        for other in np.flatnonzero(alike[centre] & free).tolist():
            if _within(numbers[other], fullest) or _within(fullest, numbers[other]):
                star.append(other)
                fullest = max(fullest, numbers[other], key=len)
        if len(star) > 1:
            free[star] = False
            yield star


def _within(some: list[str], others: list[str]) -> bool:
    """Titles that differ in their numbers, as "HW3 Q2" and "HW3 Q4" do, name different things."""
    rest = iter(others)
    return all(number in rest for number in some)
