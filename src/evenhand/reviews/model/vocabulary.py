"""The word lists in ``assets/words/``, and a text's plain words."""

import re
from functools import cache

from evenhand.registry import assets_of


@cache
def listed(name: str) -> frozenset[str]:
    """The words of one list."""
    lines = (assets_of("reviews") / "words" / f"{name}.txt").read_text("utf-8").splitlines()
    return frozenset(word for line in lines if not line.startswith("#") for word in line.split())


def content_words(text: str) -> list[str]:
    """The words in lower case, less the commonest. "Wasn't" gives "wasn" and "t"."""
    common = listed("common")
    return [word for word in re.findall(r"[^\W\d_]+", text.lower()) if word not in common]
