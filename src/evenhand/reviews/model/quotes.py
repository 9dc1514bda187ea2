"""Pick typical quotations from a stream of them, in bounded memory."""

import math
import random
from collections import Counter
from dataclasses import dataclass, field

from evenhand.evidence import shorten
from evenhand.reviews.model.words import content_words, listed

QUOTE_LENGTH = 160


@dataclass
class Sample:
    """An even sample of everything added."""

    size: int
    seed: int = 0
    count: int = 0
    texts: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._rng = random.Random(self.seed)

    def add(self, text: str) -> None:
        self.count += 1
        if len(self.texts) < self.size:
            self.texts.append(text)
        elif (slot := self._rng.randrange(self.count)) < self.size:
            self.texts[slot] = text


def typical(texts: list[str], count: int) -> list[str]:
    """The texts that best cover the words that the others use, without repeating each other."""
    words = {text: set(content_words(text)) for text in texts}
    weights = {
        word: math.log(n) for word, n in Counter(w for s in words.values() for w in s).items()
    }

    def merit(text: str) -> float:
        whole = len(text) <= QUOTE_LENGTH
        return (1 + sum(weights[word] for word in words[text])) / (4 + len(words[text])) + whole

    chosen: list[str] = []
    while words and len(chosen) < count:
        best = max(words, key=merit)
        weights |= {word: weights[word] / 4 for word in words.pop(best)}
        chosen.append(shorten(best, QUOTE_LENGTH))
    return chosen


def themes(texts: list[str], count: int) -> list[tuple[str, list[str]]]:
    """The topic words that most texts share, each with its texts. A text goes to one theme."""
    left = [(text, sorted(set(content_words(text)) - listed("evaluative"))) for text in texts]
    found: list[tuple[str, list[str]]] = []
    while len(found) < count:
        uses = Counter(word for _, words in left for word in words if len(word) > 2)
        if not uses or (top := uses.most_common(1)[0])[1] < 2:
            break
        found.append((top[0], [text for text, words in left if top[0] in words]))
        left = [(text, words) for text, words in left if top[0] not in words]
    return found
