"""Train the published generator: label a corpus, then learn to write each label's passages."""

import hashlib
import logging
import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import torch

from evenhand.cores import cores
from evenhand.errors import Hint, InputError
from evenhand.files.atomic import atomic
from evenhand.learning.modelfile import Card
from evenhand.reviews.model.quotes import Sample
from evenhand.reviews.records import SENTIMENTS, Review, ReviewScore
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing.drafts import Opinion
from evenhand.reviews.writing.generator import (
    FEATURE_VERSION,
    KIND,
    LONGEST,
    UNKNOWN,
    Generator,
    Seq2Seq,
    label_ids,
)
from evenhand.reviews.writing.words import tokens

Passages = dict[Opinion, list[str]]

MOST_REVIEWS = 50_000
"""Of a larger corpus, a random sample of this many is used."""
MOST_STEPS = 2000
FEWEST_PASSAGES = 10
_FEWEST_STEPS = 300
_BATCH = 96
_EPOCHS = 30
_WORDS = 4000
_FEW_WORDS = 300
_CONFIDENCE = 0.7
_THIN = 30
_MOST_REPEATS = 15
"""How many times more often than by chance a rare label's passages may be drawn."""
_CHECKPOINT_SECONDS = 20
_CHUNK = 128

log = logging.getLogger(__name__)


def train_generator(
    reviews: Iterable[Review],
    labeller: ReviewScorer,
    *,
    checkpoint: Path,
    steps: int | None = None,
    seed: int = 0,
) -> Generator:
    """Train on a GPU if there is one.

    A run that finds its own ``checkpoint`` goes on from there, and on a CPU ends with the same
    weights as one never stopped. Delete the checkpoint once the generator is saved.
    """
    sample = Sample(MOST_REVIEWS, seed)
    for review in reviews:
        sample.add(review.text)
    texts = sample.texts
    run = _Run(checkpoint, _fingerprint(texts, labeller, steps, seed))
    passages = _label(texts, labeller, run)
    if (total := sum(map(len, passages.values()))) < FEWEST_PASSAGES:
        checkpoint.unlink(missing_ok=True)
        raise InputError(
            f"The corpus gave {total} different labelled passages, and training needs at least "
            f"{FEWEST_PASSAGES}.",
            Hint("Give more English reviews, or a {model} that suits their subject."),
        )
    counts = Counter(word for each in passages.values() for text in each for word in text.split())
    # In a corpus of any size, a word used once is mostly a slip, or somebody's name.
    fewest = 2 if total > 500 else 1
    vocabulary = ["<end>", "<unknown>", *(w for w, n in counts.most_common(_WORDS) if n >= fewest)]
    steps = steps or min(MOST_STEPS, max(_FEWEST_STEPS, _EPOCHS * total // _BATCH))
    network = _fit(passages, vocabulary, labeller.aspects, run, steps, seed)
    return Generator(network, vocabulary, labeller, _card(passages, len(texts), labeller, steps))


class _Run:
    """What a run has done so far, saved now and then."""

    def __init__(self, path: Path, fingerprint: str) -> None:
        self._path, self._saved = path, time.monotonic()
        self.state: dict[str, Any] = {"fingerprint": fingerprint, "labelled": 0, "passages": {}}
        if not path.exists():
            return
        try:
            found = torch.load(path, map_location="cpu", weights_only=True)
            ours = found["fingerprint"] == fingerprint
        except Exception as error:  # torch's loader fails in many ways on a foreign file
            raise InputError(f"{path} is not a checkpoint. Move or delete it.") from error
        if ours:
            self.state = found
            log.info("Resuming from %s.", path)
        else:
            log.warning("%s is from another corpus or other options. Starting afresh.", path)

    def is_due(self) -> bool:
        return time.monotonic() - self._saved > _CHECKPOINT_SECONDS

    def save(self, **state: Any) -> None:
        self.state |= state
        with atomic(self._path) as file:
            torch.save(self.state, file)
        self._saved = time.monotonic()


def _fingerprint(texts: list[str], labeller: ReviewScorer, *options: object) -> str:
    file = labeller.to_file()
    digest = hashlib.sha256(ascii((FEATURE_VERSION, options, labeller.aspects, texts)).encode())
    for name in sorted(file.arrays):
        digest.update(file.arrays[name].tobytes())
    return digest.hexdigest()


def _label(texts: list[str], labeller: ReviewScorer, run: _Run) -> Passages:
    """Each label's different passages, as tokens with a space between them."""
    passages: Passages = run.state["passages"]
    for start in range(run.state["labelled"], len(texts), _CHUNK):
        done = min(start + _CHUNK, len(texts))
        for score in labeller.score(Review(text=text) for text in texts[start:done]):
            for label, passage in _passages_of(score):
                passages.setdefault(label, []).append(passage)
        if run.is_due() or done == len(texts):
            run.save(labelled=done)
            log.info("Labelled %s of %s reviews.", f"{done:,}", f"{len(texts):,}")
    return {label: list(dict.fromkeys(each)) for label, each in sorted(passages.items())}


def _passages_of(score: ReviewScore) -> Iterable[tuple[Opinion, str]]:
    """The segments that hold one clear opinion, less the joins and marks at their ends."""
    for segment in score.segments:
        if len(segment.labels) != 1 or (label := segment.labels[0]).confidence < _CONFIDENCE:
            continue
        words = [w for w in tokens(segment.text.lower()) if w[-1].isalnum() or w in ",.%"]
        while words and words[0] in ("and", "but", "also", "however", ",", "."):
            del words[0]
        while words and words[-1] in ("and", "but", ",", "."):
            del words[-1]
        if 3 <= len(words) <= LONGEST and "." not in words:
            yield (label.aspect, label.sentiment), " ".join(words)


def _plan(passages: Passages, steps: int, seed: int) -> list[list[tuple[Opinion, str]]]:
    """Every step's batch. Labels are drawn evenly, short of learning a tiny one by heart."""
    rng, labels = random.Random(seed), list(passages)
    even = sum(map(len, passages.values())) / len(labels)
    weights = [min(even, _MOST_REPEATS * len(passages[label])) for label in labels]
    drawn = [(k, rng.choice(passages[k])) for k in rng.choices(labels, weights, k=steps * _BATCH)]
    # Sorting by length wastes least on padding, but whole batches of one length train badly.
    drawn.sort(key=lambda item: item[1].count(" ") + rng.uniform(0, 8))
    batches = [drawn[at : at + _BATCH] for at in range(0, len(drawn), _BATCH)]
    rng.shuffle(batches)
    return batches


def _fit(
    passages: Passages,
    vocabulary: list[str],
    aspects: Sequence[str],
    run: _Run,
    steps: int,
    seed: int,
) -> Seq2Seq:
    torch.set_num_threads(cores())
    torch.manual_seed(seed)
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    width = 256 if len(vocabulary) > _FEW_WORDS else 64
    network = Seq2Seq(len(aspects) + len(SENTIMENTS), len(vocabulary), width)
    network.to(device)
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    if "network" in run.state:
        network.load_state_dict(run.state["network"])
        optimiser.load_state_dict(run.state["optimiser"])
    ids, plan = {word: n for n, word in enumerate(vocabulary)}, _plan(passages, steps, seed)
    losses = []
    for step in range(run.state.get("step", 0), steps):
        # Dropout and the learning rate depend on the step alone, so that resuming changes nothing.
        torch.manual_seed(seed * MOST_STEPS + step)
        optimiser.param_groups[0]["lr"] = 5e-3 * min((step + 1) / 30, 1 - step / steps)
        loss = network.loss(
            [label_ids(aspects, *label) for label, _ in plan[step]],
            [[ids.get(word, UNKNOWN) for word in text.split()] for _, text in plan[step]],
        )
        optimiser.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
        optimiser.step()
        losses.append(loss.item())
        if run.is_due() or step + 1 == steps:
            run.save(step=step + 1, network=network.state_dict(), optimiser=optimiser.state_dict())
            mean, losses = sum(losses) / len(losses), []
            log.info("Step %d of %d on %s, loss %.2f.", step + 1, steps, device, mean)
    return network


def _card(passages: Passages, reviews: int, labeller: ReviewScorer, steps: int) -> Card:
    counts = {
        f"{aspect}:{sentiment}": len(passages.get((aspect, sentiment), ()))
        for aspect in labeller.aspects
        for sentiment in SENTIMENTS
    }
    thin = [name for name, n in counts.items() if n < _THIN and not name.endswith(":neutral")]
    limits = ["Its free samples invent details, and can repeat its corpus word for word."]
    if thin:
        limits.append(f"These labels have under {_THIN} passages each: {', '.join(thin)}.")
        log.warning("%s", limits[-1])
    return Card(
        name="generator",
        kind=KIND,
        method="seq2seq",
        description="A recurrent decoder that writes a passage for an aspect and a sentiment.",
        data=[
            f"{sum(counts.values()):,} passages of {reviews:,} reviews, "
            f'model-labelled by "{labeller.card.name}".'
        ],
        limits=limits,
        details={"passages": counts, "steps": steps},
    )
