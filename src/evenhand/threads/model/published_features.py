"""The structural, text and meta features of Lalingkar et al."""

import string
from collections import Counter
from collections.abc import Sequence

import numpy as np

from evenhand.errors import require
from evenhand.threads.model.branches import Branch
from evenhand.threads.model.network import Floats


def branch_text(branch: Branch) -> str:
    """The last reply. A forest on all the replies' text does far worse on other forums."""
    return branch.replies[-1].text


def counted_features(branches: Sequence[Branch]) -> Floats:
    """The structural and meta features, each a logarithm so that none drowns the TF-IDF."""
    blob = require("textblob", extra="baselines").TextBlob
    rows = [
        [*_structure(branch), *_meta(branch), blob(branch_text(branch)).sentiment.polarity + 1]
        for branch in branches
    ]
    return np.log1p(np.array(rows, dtype=np.float32))


def _structure(branch: Branch) -> list[float]:
    answer = branch.answer
    depths = Counter({answer.id: 1})
    for reply in branch.replies:
        depths[reply.id] = max(depths[reply.parent or ""], 1) + 1
    return [
        max(depths.values()),
        len(branch.replies),
        _people(branch),
        min(max(answer.votes or 0, 0), 10**9),
        bool(answer.staff or answer.endorsed),
        "?" in branch.replies[-1].text,
        "asker" in branch.roles,
        _intermediate_questions(branch),
    ]


def _meta(branch: Branch) -> list[float]:
    text = branch_text(branch)
    words = text.split()
    return [
        sum(word.isupper() for word in words),
        sum(word.istitle() for word in words),
        sum(map(text.count, string.punctuation)),
        _intermediate_questions(branch) / _people(branch),
    ]


def _people(branch: Branch) -> int:
    return len({post.author or (post.id,) for post in (branch.answer, *branch.replies)})


def _intermediate_questions(branch: Branch) -> int:
    return sum("?" in reply.text for reply in branch.replies[:-1])
