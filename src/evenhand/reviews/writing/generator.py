"""The published generator: its network, file, free samples and candidates. It loads torch."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import msgspec
import torch
from torch import Tensor, nn

from evenhand.errors import Hint, ModelError
from evenhand.learning.modelfile import Card, ModelFile, damaged, prefixed, too_new, under
from evenhand.reviews.records import SENTIMENTS, Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.outline import Outline, SentenceStart
from evenhand.reviews.writing.revision import cheapest
from evenhand.reviews.writing.words import as_sentence, join, tokens

END, UNKNOWN = 0, 1
"""Word numbers. ``END`` also starts a passage."""
PADDING = -1
_CONTEXT = 32

KIND = "writer"
FEATURE_VERSION = 1
LONGEST = 24
"""Words and marks in a passage."""

_LABELLER = "labeller/"
_TEMPERATURE = 0.7
_BEAMS = 4
_PLACES = 6
_A_WORD = 0.5
"""A reward, without which its likeliest sentence is always the notes as they came."""
_CANDIDATES = 3


class Seq2Seq(nn.Module):  # type: ignore[misc]
    """An encoder reads the aspect and the sentiment into a context vector.

    The context gives the recurrent decoder its first state, and joins its input at every word.
    """

    def __init__(self, label_words: int, words: int, width: int) -> None:
        super().__init__()
        embedding = width // 2
        self.label_words = nn.Embedding(label_words, _CONTEXT)
        self.encoder = nn.GRU(_CONTEXT, _CONTEXT, batch_first=True)
        self.first_state = nn.Linear(_CONTEXT, width)
        self.words = nn.Embedding(words, embedding)
        self.decoder = nn.GRU(embedding + _CONTEXT, width, batch_first=True)
        self.narrow = nn.Linear(width + _CONTEXT, embedding)
        self.word_bias = nn.Parameter(torch.zeros(words))
        self.dropout = nn.Dropout(0.15)
        nn.init.normal_(self.words.weight, std=0.1)

    def encode(self, labels: Tensor) -> tuple[Tensor, Tensor]:
        """For rows of (aspect, sentiment), the context vectors and the decoder's first states."""
        context = self.encoder(self.label_words(labels))[1][0]
        return context, self.first_state(context).tanh()

    def decode(self, context: Tensor, state: Tensor, words: Tensor) -> tuple[Tensor, Tensor]:
        """What ``logits`` needs after each of a row's words, and the state after the last."""
        repeated = context[:, None].expand(-1, words.shape[1], -1)
        inputs = torch.cat([self.dropout(self.words(words)), repeated], dim=-1)
        outputs, last = self.decoder(inputs, state[None].contiguous())
        return torch.cat([self.dropout(outputs), repeated], dim=-1), last[0]

    def logits(self, outputs: Tensor) -> Tensor:
        return nn.functional.linear(self.narrow(outputs), self.words.weight, self.word_bias)

    def loss(self, labels: Sequence[Sequence[int]], passages: Sequence[Sequence[int]]) -> Tensor:
        device, width = self.word_bias.device, max(map(len, passages))
        rows = [[END, *words, END] + [PADDING] * (width - len(words)) for words in passages]
        words = torch.tensor(rows, device=device)
        context, state = self.encode(torch.tensor(labels, device=device))
        outputs, _ = self.decode(context, state, words[:, :-1].clamp(min=END))
        real = words[:, 1:] != PADDING
        return nn.functional.cross_entropy(self.logits(outputs[real]), words[:, 1:][real])


def label_ids(aspects: Sequence[str], aspect: str, sentiment: Sentiment) -> tuple[int, int]:
    return aspects.index(aspect), len(aspects) + SENTIMENTS.index(sentiment)


class _Beam(NamedTuple):
    score: float
    path: SentenceStart
    row: int
    """Where the decoder's state before its last word is."""


class Generator:
    """A sequence-to-sequence model, with the labeller whose labels it learnt."""

    def __init__(
        self, network: Seq2Seq, vocabulary: Sequence[str], labeller: ReviewScorer, card: Card
    ) -> None:
        self.labeller, self.card = labeller, card
        self._network = network.cpu().eval().requires_grad_(False)
        self._vocabulary = list(vocabulary)
        self._ids = {word: number for number, word in enumerate(vocabulary)}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if not os.path.isfile(path):
            raise ModelError(
                f"There is no writer {path}. None ships with Evenhand.",
                Hint(
                    "Leave out {writer}, or make one with: "
                    "evenhand reviews train-writer CORPUS -o MODEL"
                ),
            )
        file = ModelFile.read(path)
        if file.card.kind != KIND:
            raise ModelError(
                f"{path} scores {file.card.kind}, and is not a writer.",
                Hint("Pass a labeller as {model}."),
            )
        if file.feature_version > FEATURE_VERSION:
            raise too_new(path)
        try:
            return cls._from(file, path)
        except (LookupError, TypeError, ValueError, AttributeError, RuntimeError) as error:
            raise damaged(path) from error

    @classmethod
    def _from(cls, file: ModelFile, path: object) -> Self:
        inner, vocabulary = file.settings["labeller"], file.settings["vocabulary"]
        if inner["feature_version"] > ReviewScorer.feature_version:
            raise too_new(path)
        labeller = ReviewScorer.from_file(
            ModelFile(
                card=msgspec.convert(inner["card"], Card),
                feature_version=inner["feature_version"],
                settings=inner["settings"],
                arrays=under(_LABELLER, file.arrays),
                encoder=file.encoder,
            )
        )
        if len(vocabulary) != len(file.arrays["words.weight"]):
            raise damaged(path)
        width = len(file.arrays["first_state.bias"])
        network = Seq2Seq(len(labeller.aspects) + len(SENTIMENTS), len(vocabulary), width)
        network.load_state_dict({n: torch.tensor(file.arrays[n]) for n in network.state_dict()})
        return cls(network, vocabulary, labeller, file.card)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one file that holds the labeller too."""
        inner = self.labeller.to_file()
        arrays = {name: weights.numpy() for name, weights in self._network.state_dict().items()}
        ModelFile(
            card=self.card,
            feature_version=FEATURE_VERSION,
            settings={
                "vocabulary": self._vocabulary,
                "labeller": {
                    "card": inner.card,
                    "feature_version": inner.feature_version,
                    "settings": inner.settings,
                },
            },
            arrays=arrays | prefixed(_LABELLER, inner.arrays),
            encoder=inner.encoder,
        ).write(path)

    def sample(self, aspect: str, sentiment: Sentiment, *, seed: int = 0) -> str:
        """A free passage, as published. Its details come from the corpus, not from any reviewer."""
        random = torch.Generator().manual_seed(seed)
        context, state = self._encode(aspect, sentiment)
        word, said = torch.tensor([[END]]), list[str]()
        while len(said) < LONGEST:
            outputs, state = self._network.decode(context, state, word)
            logits = self._network.logits(outputs[:, 0]) / _TEMPERATURE
            logits[0, [UNKNOWN] if said else [UNKNOWN, END]] = -torch.inf
            word = torch.multinomial(logits.softmax(dim=-1), 1, generator=random)
            if word.item() == END:
                break
            said.append(self._vocabulary[word.item()])
        return _written(said)

    def rounds(self, brief: Brief) -> Iterator[list[str]]:
        """Candidates, best first: the notes in their order, with spare words between them."""
        if brief.opening and not brief.owed:
            yield cheapest(brief.wordings, [self._cost(brief, text) for text in brief.wordings])
            return
        yield self._search(brief, _BEAMS)
        yield self._search(brief, 4 * _BEAMS)

    def _cost(self, brief: Brief, ending: str) -> float:
        passage = list(map(self._id, tokens(f"{brief.opening} {ending}")[:-1]))
        label = label_ids(self.labeller.aspects, brief.aspect, brief.sentiment)
        return float(self._network.loss([label], [passage])) * (len(passage) + 1)

    def _encode(self, aspect: str, sentiment: Sentiment) -> tuple[Tensor, Tensor]:
        labels = torch.tensor([label_ids(self.labeller.aspects, aspect, sentiment)])
        context, state = self._network.encode(labels)
        return context, state

    def _search(self, brief: Brief, width: int) -> list[str]:
        outline = Outline(brief, reorder=False)
        context, states = self._encode(brief.aspect, brief.sentiment)
        inputs = [[END, *map(self._id, tokens(brief.opening))]]
        beams, done = [_Beam(0.0, SentenceStart(), 0)], list[_Beam]()
        while beams:
            outputs, states = self._network.decode(
                context.expand(len(beams), -1), states, torch.tensor(inputs)
            )
            scores = self._network.logits(outputs[:, -1]).log_softmax(dim=-1).numpy()
            grown = []
            for row, beam in enumerate(beams):
                for path in outline.following(beam.path):
                    word = END if path.finished else self._id(path.said[-1])
                    # It may pass on a word of the notes that it never learnt, but not add one.
                    if word != UNKNOWN or not path.added:
                        grown.append(_Beam(beam.score + scores[row, word] + _A_WORD, path, row))
            done += [beam for beam in grown if beam.path.finished]
            beams = _prune([beam for beam in grown if not beam.path.finished], width)
            states = states[[beam.row for beam in beams]]
            inputs = [[self._id(beam.path.said[-1])] for beam in beams]
        done.sort(key=lambda beam: -beam.score)
        return [beam.path.text for beam in done[:_CANDIDATES]]

    def _id(self, word: str) -> int:
        return self._ids.get(word.lower(), UNKNOWN)


def _prune(grown: list[_Beam], width: int) -> list[_Beam]:
    """The best at each of the furthest places in the notes: a rare word must not lose its beam."""
    by_place: dict[int, list[_Beam]] = {}
    for beam in sorted(grown, key=lambda beam: -beam.score):
        by_place.setdefault(beam.path.noted, []).append(beam)
    return [beam for place in sorted(by_place)[-_PLACES:] for beam in by_place[place][:width]]


def _written(said: Sequence[str]) -> str:
    return as_sentence(join(["I" + w[1:] if w.partition("'")[0] == "i" else w for w in said]))
