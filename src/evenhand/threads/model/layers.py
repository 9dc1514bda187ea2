"""What both heads above the encoder share: sentence vectors, plain layers and a GRU."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evenhand.text.encoder import Encoder, Encoding
from evenhand.text.language import is_english
from evenhand.threads.model.prose import OwnSentence, own_sentences

FloatArray = NDArray[np.floating[Any]]
Utterance = tuple[str, tuple[str, ...]]
"""A post as the encoder sees it: the writer's part in the conversation, and their own sentences."""

PLACE_FEATURES = 3
END_CHARACTERS = 16_000
"""How much of a post's own words is read from each end. Memory grows with every token."""
LARGEST_WEIGHT = 1e4
"""Far above any trained weight, and small enough that no sum overflows."""


def encoder_input(utterance: Utterance) -> tuple[str, list[tuple[int, int]]]:
    """The one text that is encoded for a post, and each sentence's span in it."""
    role, sentences = utterance
    parts, spans, end = [f"{role}:"], [], len(role) + 1
    for sentence in sentences or ("`code`",):
        parts.append(sentence)
        spans.append((end + 1, end := end + 1 + len(sentence)))
    return " ".join(parts), spans


def sentence_vectors(encoder: Encoder, utterances: Sequence[Utterance]) -> list[FloatArray]:
    """For each post, a row a sentence. A post is encoded once, and its sentences pooled."""
    inputs = [encoder_input(utterance) for utterance in utterances]
    # Keyed by utterance, since the same words can be cut into sentences in two ways.
    cuts: dict[str, dict[Utterance, list[tuple[int, int]]]] = {}
    for utterance, (text, spans) in zip(utterances, inputs, strict=True):
        cuts.setdefault(text, {})[utterance] = spans

    def pool(text: str, encoding: Encoding) -> dict[Utterance, FloatArray]:
        return {utterance: encoding.pool(spans) for utterance, spans in cuts[text].items()}

    pooled = encoder.reduce([text for text, _ in inputs], pool)
    return [each[utterance] for utterance, each in zip(utterances, pooled, strict=True)]


class Texts:
    """One batch's posts, each cut into sentences and encoded once for both heads."""

    def __init__(self) -> None:
        self._sentences: dict[str, list[OwnSentence]] = {}
        self._english: dict[tuple[str, ...], bool] = {}
        self._vectors: dict[Encoder, dict[Utterance, FloatArray]] = {}

    def sentences(self, text: str) -> list[OwnSentence]:
        if text not in self._sentences:
            self._sentences[text] = _both_ends(own_sentences(text))
        return self._sentences[text]

    def english(self, utterance: Utterance) -> bool:
        if (words := utterance[1]) not in self._english:
            self._english[words] = is_english(" ".join(words))
        return self._english[words]

    def vectors(self, encoder: Encoder, utterances: Sequence[Utterance]) -> list[FloatArray]:
        known = self._vectors.setdefault(encoder, {})
        if new := [each for each in utterances if each not in known]:
            known.update(zip(new, sentence_vectors(encoder, new), strict=True))
        return [known[each] for each in utterances]


def _both_ends(sentences: Sequence[OwnSentence]) -> list[OwnSentence]:
    """All of any post that a forum accepts. Of a longer one, the start and the end."""
    total = sum(len(sentence.words) for sentence in sentences)
    if total <= 2 * END_CHARACTERS:
        return list(sentences)
    kept, before = [], 0
    for sentence in sentences:
        start = sentence.words[: max(0, END_CHARACTERS - before)]
        end = sentence.words[max(0, total - END_CHARACTERS - before) :]
        before += len(sentence.words)
        if words := f"{start} {end}".strip():
            kept.append(OwnSentence(sentence.start, sentence.end, words))
    return kept


def place_features(count: int) -> FloatArray:
    """For each of a post's sentences: is it the first, is it the last, is it one of few."""
    places = np.zeros((count, PLACE_FEATURES), dtype=np.float32)
    places[0, 0] = places[-1, 1] = 1
    places[:, 2] = 1 / count
    return places


class Layers:
    def __init__(self, weights: Mapping[str, FloatArray]) -> None:
        self.weights = weights

    def size(self, name: str) -> int:
        return len(self.weights[f"{name}.bias"])

    def expect(self, shapes: Mapping[str, tuple[int, int]]) -> None:
        """Raises ValueError or KeyError unless each layer has this many outputs and inputs."""
        for name, shape in shapes.items():
            for part, wanted in (("weight", shape), ("bias", shape[:1])):
                array = self.weights[f"{name}.{part}"]
                if array.shape != wanted or not (abs(array) < LARGEST_WEIGHT).all():
                    raise ValueError(f"{name}.{part} does not fit")

    def layer(self, name: str, inputs: FloatArray) -> FloatArray:
        return inputs @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def remember(self, turns: FloatArray) -> FloatArray:
        """A GRU's state after each post. It runs forwards, so later posts change no earlier one."""
        inputs = self.layer("gru_input", turns)
        size = inputs.shape[1] // 3
        states = np.zeros((len(turns) + 1, size), dtype=np.float32)
        for step, given in enumerate(inputs):
            recalled = self.layer("gru_state", states[step])
            gates = 0.5 + 0.5 * np.tanh(0.5 * (given + recalled)[: 2 * size])
            fresh = np.tanh(given[2 * size :] + gates[:size] * recalled[2 * size :])
            states[step + 1] = fresh + gates[size:] * (states[step] - fresh)
        return states[1:]
