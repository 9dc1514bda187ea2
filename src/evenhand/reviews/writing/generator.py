"""The published generator, once trained: its file, its free samples and its candidates."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import msgspec
import torch
from torch import Tensor

from evenhand.errors import ModelError
from evenhand.learning.modelfile import Card, ModelFile, damaged, too_new
from evenhand.reviews.records import SENTIMENTS, Sentiment
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing.briefs import GRAMMAR, Brief, terms
from evenhand.reviews.writing.network import END, UNKNOWN, Network
from evenhand.reviews.writing.words import as_sentence, join, tokens

KIND = "writer"
FEATURE_VERSION = 1
LONGEST = 24
"""Words and marks in a passage."""

_LABELLER = "labeller/"
_TEMPERATURE = 0.7
_BEAMS = 8
_SPARE_IN_A_ROW = 4


def label_ids(aspects: Sequence[str], aspect: str, sentiment: Sentiment) -> tuple[int, int]:
    return aspects.index(aspect), len(aspects) + SENTIMENTS.index(sentiment)


@dataclass(frozen=True)
class _Beam:
    said: tuple[str, ...]
    score: float
    noted: int
    """How many of the notes' tokens it has passed."""
    spare: int
    """How many words it has added since the last of them."""


class Generator:
    """A sequence-to-sequence model, with the labeller whose labels it learnt."""

    def __init__(
        self, network: Network, vocabulary: Sequence[str], labeller: ReviewScorer, card: Card
    ) -> None:
        self.labeller, self.card = labeller, card
        self._network = network.cpu().eval().requires_grad_(False)
        self._vocabulary = list(vocabulary)
        self._ids = {word: number for number, word in enumerate(vocabulary)}

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        if not os.path.isfile(path):
            raise ModelError(
                f"There is no writer {path}. None ships with Evenhand: leave out --writer, or "
                "make one with: evenhand reviews train-writer CORPUS -o MODEL"
            )
        file = ModelFile.read(path)
        if file.card.kind != KIND:
            raise ModelError(
                f"{path} scores {file.card.kind}, and is not a writer. Pass a labeller as --model."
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
                arrays={
                    name.removeprefix(_LABELLER): array
                    for name, array in file.arrays.items()
                    if name.startswith(_LABELLER)
                },
                encoder=file.encoder,
            )
        )
        if len(vocabulary) != len(file.arrays["words.weight"]):
            raise damaged(path)
        network = Network(len(labeller.aspects) + len(SENTIMENTS), len(vocabulary))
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
            arrays=arrays | {_LABELLER + name: array for name, array in inner.arrays.items()},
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
        yield self._search(brief, _BEAMS)
        yield self._search(brief, 4 * _BEAMS)

    def _encode(self, aspect: str, sentiment: Sentiment) -> tuple[Tensor, Tensor]:
        labels = torch.tensor([label_ids(self.labeller.aspects, aspect, sentiment)])
        return self._network.encode(labels)

    def _search(self, brief: Brief, width: int) -> list[str]:
        notes = tokens(brief.notes.rstrip(".! "))
        if brief.opening:
            notes = [token for token in notes if set(terms(token)) & set(brief.owed)]
        spare = [word for word in dict.fromkeys(brief.spare_words) if word in self._ids]
        if notes:
            spare = [word for word in spare if word in GRAMMAR or len(brief.owed) < 3]
        context, states = self._encode(brief.aspect, brief.sentiment)
        inputs = [[END, *map(self._id, tokens(brief.opening))]]
        beams, done = [_Beam((), 0.0, 0, 0)], list[_Beam]()
        while beams:
            outputs, states = self._network.decode(
                context.expand(len(beams), -1), states, torch.tensor(inputs)
            )
            scores = self._network.logits(outputs[:, -1]).log_softmax(dim=-1).numpy()
            grown: list[tuple[_Beam, int]] = []
            for row, beam in enumerate(beams):
                if beam.said and beam.noted == len(notes):
                    done.append(_Beam(beam.said, beam.score + scores[row, END], beam.noted, 0))
                steps = [(word, beam.noted + 1, 0) for word in notes[beam.noted :][:1]]
                if beam.spare < (_SPARE_IN_A_ROW if notes else 2 * _SPARE_IN_A_ROW):
                    steps += [(word, beam.noted, beam.spare + 1) for word in spare]
                grown += [
                    (_Beam((*beam.said, word), beam.score + scores[row, self._id(word)], *at), row)
                    for word, *at in steps
                ]
            kept = _prune(grown, width)
            beams, states = [beam for beam, _ in kept], states[[row for _, row in kept]]
            inputs = [[self._id(beam.said[-1])] for beam in beams]
        done.sort(key=lambda beam: -beam.score)
        if brief.opening:
            return [f"{join(list(beam.said))}." for beam in done[:width]]
        return [_written(beam.said) for beam in done[:width]]

    def _id(self, word: str) -> int:
        return self._ids.get(word.lower(), UNKNOWN)


def _prune(grown: list[tuple[_Beam, int]], width: int) -> list[tuple[_Beam, int]]:
    """The best at each of the furthest places in the notes: a rare word must not lose its beam."""
    by_place: dict[int, list[tuple[_Beam, int]]] = {}
    for item in sorted(grown, key=lambda item: -item[0].score):
        by_place.setdefault(item[0].noted, []).append(item)
    furthest = sorted(by_place)[-2 * _SPARE_IN_A_ROW :]
    return [item for place in furthest for item in by_place[place][:width]]


def _written(said: Sequence[str]) -> str:
    return as_sentence(join(["I" + w[1:] if w.partition("'")[0] == "i" else w for w in said]))
