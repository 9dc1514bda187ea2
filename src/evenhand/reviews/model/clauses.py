"""Cut reviews into clauses, and read each clause's sentiment and place among topics.

Punctuation gives sentences. Inside one, a head on the encoder's token vectors says where each new
clause starts, which is what lets it cut a run-on with no punctuation at all. A clause is read in
phrases, each in the light of its whole sentence: whether "light and powerful" is one opinion or two
depends on the user's aspects, so that is left to them.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenhand.learning.calibration import softmax
from evenhand.registry import assets_of
from evenhand.reviews.model.neutral import neutralise
from evenhand.reviews.model.words import content_words
from evenhand.text.encoder import Encoder, Encoding, Vectors
from evenhand.text.sentences import Offsets, sentence_spans

HEADS = ("boundary", "sentiment", "aspect", "topic")
NO_OPINION = 3
"""The column of ``Clauses.sentiments`` after positive, negative and neutral."""
TOPIC_SHARE = 0.25
"""How much of two clauses' similarity comes from the base model's general idea of their topic."""
LONGEST_CLAUSE_TOKENS = 64


_REFERS_BACK = re.compile(r"(?:it|they)\b", re.IGNORECASE)
_PHRASE_START = re.compile(
    r"(?<=[,;:&/(.!-] )\w|(?<=\w[,/])[^\W\d]|(?<= )(?:and|with|at|for|but|or|plus|in)\b",
    re.IGNORECASE,
)
_RUN_ON = re.compile(
    r"\b(?:was|is|were|are) (?:(?:so|very|really|too|not) )*(?!(?:the|an?|and|but|that|what) )\w+ "
    r"(?=(?:(?:the|our) )?(?!(?:and|but|it|that|which|there|this|they|s?he|we|i) )\w+ "
    r"(?:was|is|were|are) )",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(r"\W*(?:(?:n/?a|none|nil|null|no comments?)\W*)?", re.IGNORECASE)
_LOOSE_ENDS = " \t\r\n\xa0,;:-–—"


def phrase_starts(text: str, start: int, end: int) -> list[int]:
    """Where the phrases of the clause ``text[start:end]`` start. None is a lone joining word."""
    starts = [start]
    for match in _PHRASE_START.finditer(text, start + 1, end):
        if text[starts[-1] : match.start()].strip(" ,").lower() not in ("and", "but", "or", ""):
            starts.append(match.start())
    return starts


def _encoder_inputs(text: str) -> list[Offsets]:
    """The encoder's inputs: a sentence, and the next if that opens with "it" or "they"."""
    spans: list[Offsets] = []
    joined = True
    for start, end in sentence_spans(text, run_ons=True):
        joined = not joined and end - spans[-1][0] < 300 and bool(_REFERS_BACK.match(text, start))
        spans.append((spans.pop()[0] if joined else start, end))
    return spans


@dataclass(frozen=True)
class Clauses:
    """The clauses of some texts, in order, and a row for each of their phrases."""

    owners: list[int]
    """Which text each clause is from."""
    spans: list[Offsets]
    firsts: NDArray[np.int64]
    """The row of each clause's first phrase."""
    words: list[list[str]]
    """Each phrase's distinct words, as the encoder saw them, less the commonest and a last "s"."""
    points: Vectors
    """Of unit length. Phrases on one aspect lie close together, whatever their sentiment."""
    sentiments: Vectors
    """The probabilities of positive, negative, neutral and no opinion."""

    @property
    def opinions(self) -> Vectors:
        """The probability that each phrase holds an opinion."""
        return 1 - self.sentiments[:, NO_OPINION]

    def by_phrase(self, values: ArrayLike) -> NDArray[Any]:
        """One value a clause, repeated for each of its phrases."""
        return np.repeat(values, np.diff(self.firsts, append=len(self.points)), axis=0)


class ClauseReader:
    """The encoder with its ready-trained heads. Nothing here depends on a user's aspects."""

    def __init__(self, encoder: Encoder, heads: Mapping[str, NDArray[Any]]) -> None:
        """Each of ``HEADS`` is a matrix whose last row is its bias."""
        self.encoder, self.heads = encoder, {name: heads[name] for name in HEADS}
        boundary, *others = (heads[name].astype(np.float32) for name in HEADS)
        self._boundary, self._on_phrases = boundary[:, 0], np.hstack(others)
        self._widths = np.cumsum([head.shape[1] for head in others[:-1]])

    @classmethod
    def shipped(cls) -> "ClauseReader":
        with np.load(assets_of("reviews") / "reviews.npz") as heads:
            return cls(Encoder.shipped("reviews"), heads)

    def read(self, texts: Sequence[str]) -> Clauses:
        """A phrase's row is the same, to the bit, whichever other texts come with its own."""
        places = [
            (owner, *span) for owner, text in enumerate(texts) for span in _encoder_inputs(text)
        ]
        tokenizer = self.encoder.tokenizer
        neutrals = [neutralise(texts[owner][start:end], tokenizer) for owner, start, end in places]
        sentences = self.encoder.reduce([neutral.text for neutral in neutrals], self._cut)
        owners, spans, firsts, words = [], [], [0], []
        for (owner, start, end), neutral, (cuts, phrases, _) in zip(
            places, neutrals, sentences, strict=True
        ):
            bounds = pairwise([*(start + neutral.original(cut) for cut in cuts), end])
            for (first, last), each in zip(bounds, phrases, strict=True):
                whole = texts[owner][first:last]
                spans.append((first, first + len(whole.rstrip(_LOOSE_ENDS) or whole)))
                owners.append(owner)
                words += each
                firsts.append(len(words))
        outputs = self._split([rows for *_, rows in sentences])
        return Clauses(owners, spans, np.array(firsts[:-1], dtype=np.int64), words, *outputs)

    def name_points(self, names: Sequence[str]) -> Vectors:
        """Where aspects' names, such as "wait_time", lie among the phrases."""
        words = [neutralise(name.replace("_", " "), self.encoder.tokenizer).text for name in names]
        rows = self.encoder.reduce(words, lambda text, e: self._apply(e.pool([(0, len(text))])))
        return self._split(rows)[0]

    def _cut(
        self, text: str, encoding: Encoding
    ) -> tuple[list[int], list[list[list[str]]], Vectors]:
        """Where a sentence's clauses start, the words of their phrases, and the heads' outputs."""
        starts = encoding.offsets[:, 0].tolist()
        due = (encoding.vectors @ self._boundary[:-1] > -self._boundary[-1]).tolist()
        cuts, last = [0] if starts and not _NO_ANSWER.fullmatch(text) else [], 0
        # With no punctuation to go by, "soup was good waiter was rude" is cut by its grammar.
        run_ons = () if "," in text else {match.end() for match in _RUN_ON.finditer(text)}
        for token, start in enumerate(starts):
            wanted = token - last >= (
                2 if due[token] or start in run_ons else LONGEST_CLAUSE_TOKENS
            )
            if wanted and _opens_word(text, start):
                cuts.append(start)
                last = token
        clauses = [
            list(pairwise([*phrase_starts(text, start, end), end]))
            for start, end in pairwise([*cuts, len(text)])
        ]
        words = [[_stems(text[start:end]) for start, end in phrases] for phrases in clauses]
        return cuts, words, self._apply(encoding.pool(list(chain(*clauses))))

    def _apply(self, pooled: Vectors) -> Vectors:
        return np.asarray(dot(pooled, self._on_phrases[:-1].T) + self._on_phrases[-1])

    def _split(self, rows: list[Vectors]) -> tuple[Vectors, Vectors]:
        outputs = np.concatenate([self._on_phrases[:0], *rows])
        sentiments, aspect, topic = np.hsplit(outputs, self._widths)
        parts = unit(aspect) * (1 - TOPIC_SHARE) ** 0.5, unit(topic) * TOPIC_SHARE**0.5
        return np.hstack(parts), softmax(sentiments)


def _stems(text: str) -> list[str]:
    return sorted({word.removesuffix("s") for word in content_words(text)})


def _opens_word(text: str, start: int) -> bool:
    before = text[start - 1]
    return (before.isspace() or before in ",;.!?…") and (
        text[start].isalnum() or text[start] in '($"'
    )


def unit(vectors: Vectors) -> Vectors:
    lengths = np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True))
    return np.asarray(vectors / np.maximum(lengths, 1e-9))


def dot(rows: Vectors, others: Vectors) -> Vectors:
    """``rows @ others.T``, but a row's result does not depend on the other rows, nor on threads."""
    return np.asarray(np.einsum("nd,kd->nk", rows, others))
