"""Add a small model of the current feature version: python -m tests.threads.golden.make.

Those of released versions, and their scores, are never made again. To pin a version anew before
its release, delete its file first.
"""

import json
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from evenhand.threads import Post, Thread, ThreadScorer
from evenhand.threads.model.layers import PLACE_FEATURES
from evenhand.threads.model.turns import ACTS, TurnReader
from evenhand.threads.model.views import PARTS
from evenhand.threads.records import STATUSES

FOLDER = Path(__file__).parent
WIDTH = 8
_STEPS = " ".join(f"Then I ran step {number} of the guide." for number in range(30))
THREAD = Thread(
    title="Importing my module",
    posts=(
        Post(id="q", author="ana", text=f"I wrote a helper. {_STEPS} Why is it not found? Thanks."),
        Post(id="a", parent="q", author="bo", text=f"Move it. {_STEPS} That is all.", staff=True),
        Post(id="r", parent="a", author="ana", text="> Move it.\nIt FAILS, @bo:\n```\nlog\n```"),
        Post(id="s", parent="r", author="cy", text="Gracias, pero no es la causa del fallo."),
        Post(id="c", parent="q", author="ana", text=f"Any news? {_STEPS}", kind="comment"),
    ),
)


def pinned(scorer):
    """What the turn layers make of each post, before any rule or threshold of ours."""
    [talk] = scorer.conversations([THREAD])
    return [round(share, 4) for move in talk.moves for share in move.statuses.tolist()]


def tiny():
    """Random turn layers, beside the first version's branch layers and on its tiny encoder."""
    first, rng = ThreadScorer.load(FOLDER / "default-1.evenhand"), np.random.default_rng(0)
    encoder, post = first.labeller.encoder, WIDTH + len(PARTS)
    shapes = {
        "sentence": (WIDTH, encoder.width + PLACE_FEATURES),
        "attention": (2, WIDTH),
        "post": (WIDTH, 2 * WIDTH + len(PARTS)),
        "gru_input": (3 * WIDTH, post),
        "gru_state": (3 * WIDTH, WIDTH),
        "act": (len(ACTS) + 1, post + WIDTH),
        "status": (len(STATUSES), post + WIDTH),
    }
    weights = {
        f"{name}.{part}": rng.normal(0, 0.4, size).astype(np.float32)
        for name, shape in shapes.items()
        for part, size in (("weight", shape), ("bias", shape[0]))
    }
    about = f"Random weights on a tiny encoder, to pin feature version {first.feature_version}."
    card = replace(first.card, description=about)
    return ThreadScorer(card, first.labeller, TurnReader(encoder, weights).checked())


if __name__ == "__main__":
    name = f"default-{ThreadScorer.feature_version}"
    if not (path := FOLDER / f"{name}.evenhand").exists():
        scores = json.loads((FOLDER / "scores.json").read_text())
        tiny().save(path)
        scores[name] = pinned(ThreadScorer.load(path))
        (FOLDER / "scores.json").write_text(json.dumps(scores) + "\n")
