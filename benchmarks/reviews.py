"""How well reviews are labelled and cut into segments. Exits with 1 if a floor fails.

python -m benchmarks.reviews --data PATH [--left-out FOLDER/left-out]
"""

import json
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from statistics import mean

import numpy as np

from benchmarks import parser_for
from evenhand.learning.metrics import classification
from evenhand.reviews import Review, ReviewScorer, evaluate, read_reviews, read_seeds
from evenhand.reviews.model.clauses import ClauseReader
from evenhand.text.encoder import Encoder

DOMAINS = ("restaurants", "hotels", "laptops")
DRAWS = (1, 2, 3)
FLOOR, TARGET = 0.60, 0.72


def from_seeds(folder: Path, title: str, **options) -> tuple[float, ReviewScorer]:
    """Mean micro-F1 over the draws, and the first draw's labeller."""
    reviews = list(read_reviews(folder / "dev.jsonl"))
    seeds = [read_seeds(folder / f"seeds-{draw}.csv") for draw in DRAWS]
    scorers = [ReviewScorer.train(reviews, seeds=each, **options) for each in seeds]
    results = [evaluate(scorer, reviews) for scorer in scorers]
    f1 = mean(result.micro_f1.value for result in results)
    aspects = mean(result.aspect_f1.value for result in results)
    draws = ", ".join(str(result.micro_f1) for result in results)
    print(f"{folder.name}, {title}: {f1:.3f}; aspects alone {aspects:.3f}; draws {draws}")
    return f1, scorers[0]


def boundaries(path: Path, title: str, scorer: ReviewScorer | None) -> tuple[float, float]:
    """F1 and accuracy of cutting between two sentences just where their labels differ."""
    whole = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    truth, given, groups = [], [], []
    scores = scorer.score(Review(text=each["text"]) for each in whole) if scorer else None
    for number, review in enumerate(whole):
        segments = scores[number].segments if scores else ()
        for first, second in pairwise(review["sentences"]):
            changed = sorted(first["labels"]) != sorted(second["labels"])
            joined = any(s.start < first["end"] and s.end > second["start"] for s in segments)
            truth.append("cut" if changed else "join")
            given.append("join" if joined else "cut")
            groups.append(number)
    result = classification(truth, given, groups=groups)
    f1 = result.labels["cut"].f1
    print(f"boundaries, {title}: F1 {f1}; accuracy {result.accuracy}; {result.count} places")
    return f1.value, result.accuracy.value


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--left-out", type=Path, help="an encoder's path, less .onnx and .npz")
    options = parser.parse_args(argv)
    data, failed = options.data / "reviews", []
    for domain in DOMAINS:
        f1, ours = from_seeds(data / domain, "ours")
        print(f"  floor {FLOOR}, target {TARGET}: {'met' if f1 >= TARGET else 'target missed'}")
        failed += [domain] * (f1 < FLOOR)
        if options.left_out:
            encoder = Encoder(options.left_out.with_suffix(".onnx").read_bytes())
            reader = ClauseReader(encoder, np.load(options.left_out.with_suffix(".npz")))
            from_seeds(data / domain, "domain left out", reader=reader)
        _, wmd = from_seeds(data / domain, "wmd", method="wmd")
        if domain == "restaurants":
            path = data / domain / "whole-reviews.jsonl"
            found = zip(boundaries(path, "ours", ours), boundaries(path, "wmd", wmd), strict=True)
            failed += ["boundaries"] * any(own <= published for own, published in found)
            boundaries(path, "a cut after every sentence", None)
    for name in ("restaurants", "hotels"):
        result = evaluate(ReviewScorer.load(name), read_reviews(data / name / "dev.jsonl"))
        print(f"{name}, the shipped labeller: {result.micro_f1}")
        for label in ("price:negative", "drinks:negative", "drinks:positive"):
            if figures := result.labels.get(label):
                print(f"  {label}: {figures.count}; P {figures.precision}; R {figures.recall}")
    spanish = ReviewScorer.load().score(read_reviews(data / "restaurants-es" / "dev.jsonl"))
    noticed, labelled = sum(not s.english for s in spanish), sum(bool(s.opinions) for s in spanish)
    print(f"Spanish: of {len(spanish)}, {noticed} counted as not English and {labelled} labelled")
    print(f"Floors failed: {', '.join(failed) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    raise SystemExit(main())
