"""Judges of the writer's sentences. They share no weights and no code with its own checks."""

import json
import re
from collections.abc import Iterable
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

ASPECT_MODEL = "facebook/bart-large-mnli"
SENTIMENT_MODEL = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
TOPICS = {
    "food": "the food",
    "drinks": "the drinks",
    "service": "the service",
    "ambience": "the atmosphere",
    "price": "the price",
    "location": "the location",
    "general": "the overall experience",
}
_NEGATIONS = {"not", "no", "never", "without", "nothing", "nobody"}
_EMPTY = (ENGLISH_STOP_WORDS - _NEGATIONS) | {"did", "does", "got", "took", "felt", "tasted"}
_NO_FACT = """food drinks service ambience atmosphere ambiance price prices value location overall
    experience place good great excellent wonderful lovely fantastic nice enjoyable pleasant loved
    enjoyed liked happy pleased impressed delicious tasty reasonable fair affordable disappointing
    poor bad unsatisfactory letdown terrible awful unpleasant unhappy high steep expensive
    unreasonable unfortunately especially very really quite"""


class Judge:
    """Zero-shot aspect and SST-2 sentiment, with every answer kept in a file."""

    def __init__(self, cache: Path) -> None:
        self._cache = cache
        lines = cache.read_text(encoding="utf-8").splitlines() if cache.exists() else []
        self._known = {text: tuple(label) for text, *label in map(json.loads, lines)}

    def label(self, text: str) -> tuple[str, str]:
        if text not in self._known:
            hypotheses = [f"This review is about {topic}." for topic in TOPICS.values()]
            entailed = self._logits(ASPECT_MODEL, [text] * len(TOPICS), hypotheses)[:, -1]
            liked = self._logits(SENTIMENT_MODEL, [text])[0].argmax()
            label = list(TOPICS)[entailed.argmax()], "positive" if liked else "negative"
            with self._cache.open("a", encoding="utf-8") as file:
                print(json.dumps([text, *label]), file=file)
            self._known[text] = label
        return self._known[text]

    @cached_property
    def _models(self) -> dict[str, Any]:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer

        return {
            name: (
                AutoTokenizer.from_pretrained(name),
                AutoModelForSequenceClassification.from_pretrained(
                    name, dtype=torch.bfloat16, attn_implementation="eager"
                ).requires_grad_(False),
            )
            for name in (ASPECT_MODEL, SENTIMENT_MODEL)
        }

    def _logits(self, name: str, *texts: list[str]) -> Any:
        tokenizer, model = self._models[name]
        # Few distinct shapes, since the CPU's bf16 kernels are compiled anew for each.
        inputs = tokenizer(*texts, padding=True, pad_to_multiple_of=4, return_tensors="pt")
        inputs.pop("token_type_ids", None)
        return model(**inputs).logits


def plain_words(text: str) -> list[str]:
    text = text.lower().replace("won't", "will not").replace("can't", "can not")
    text = text.replace("n't", " not").replace("w/o", "without")
    text = re.sub(r"'\w+", "", re.sub(r"\bhrs?\b", "hour", re.sub(r"\bmins?\b", "minute", text)))
    return re.findall(r"[$£€]?\d+(?:\.\d+)?%?|[^\W\d]+", text)


def _facts(text: str) -> set[str]:
    """Numbers whole, negations as one, and other words by their first four letters."""
    return {
        "not" if word in _NEGATIONS else word.rstrip("s")[:4] if word.isalpha() else word
        for word in plain_words(text)
        if word not in _EMPTY
    }


def keeps(notes: str, text: str) -> bool:
    return _facts(notes) <= _facts(text)


def invents(notes: str, text: str) -> bool:
    """Whether the text has a word that is not grammar, a note, an aspect or a bare verdict."""
    return bool(_facts(text) - _facts(notes) - _facts(_NO_FACT))


def distinct_2(texts: Iterable[str]) -> float:
    """Different pairs of neighbouring words, as a share of all such pairs."""
    pairs = [pair for text in texts for pair in pairwise(plain_words(text))]
    return len(set(pairs)) / len(pairs)
