"""The writer's figures, over every restaurant label. Exits with 1 if a floor fails.

python benchmarks/writing.py --data DATA [--writer GENERATOR] [--work FOLDER] [--blind]
"""

import argparse
import csv
import json
import random
import statistics
import sys
import time
from collections import defaultdict
from dataclasses import asdict, dataclass
from pathlib import Path

from writing_judge import Judge, distinct_2, invents, keeps, plain_words
from writing_notes import NOTES, notes_for

from evenhand.learning.metrics import rate
from evenhand.reviews import read_reviews
from evenhand.reviews.writing import Verdict, Writer

SEEDS_WITHOUT_NOTES = 5
FREE_SAMPLES = 10
DEVELOPMENT_SENTENCES = 300
BLIND_OUTPUTS = 100
FLOORS = {"label": 0.90, "worst label": 0.75, "notes kept": 0.90}
CEILINGS = {"invented": 0.03, "fallbacks": 0.10, "seconds": 2.0}


@dataclass(frozen=True)
class Output:
    aspect: str
    sentiment: str
    notes: str
    text: str
    fallback: bool = False
    seconds: float = 0.0


def written(writer: Writer) -> list[Output]:
    """One sentence a call, which is the slowest way to get them."""
    writer.write([Verdict("food", "positive", "soup hot")])
    outputs = []
    for label in NOTES:
        for seed, notes in enumerate([*notes_for(label), *[""] * SEEDS_WITHOUT_NOTES]):
            start = time.perf_counter()
            [sentence] = writer.write([Verdict(*label, notes)], seed=seed).sentences
            seconds = time.perf_counter() - start
            outputs.append(Output(*label, notes, sentence.text, sentence.fallback, seconds))
    return outputs


def sampled(writer: Writer) -> list[Output]:
    return [
        Output(*label, "", writer.passage(*label, seed=seed))
        for label in NOTES
        for seed in range(FREE_SAMPLES)
    ]


def report(name: str, outputs: list[Output], judge: Judge) -> dict[str, float]:
    """Print one set's figures. A fallback is a miss, both for its label and for its notes."""
    by_label = defaultdict(list)
    for each in outputs:
        label = each.aspect, each.sentiment
        by_label[label].append(not each.fallback and judge.label(each.text) == label)
    means = {":".join(label): statistics.mean(hits) for label, hits in by_label.items()}
    rates = {
        "label": rate([hit for hits in by_label.values() for hit in hits]),
        "notes kept": rate([not o.fallback and keeps(o.notes, o.text) for o in outputs if o.notes]),
        "invented": rate([invents(each.notes, each.text) for each in outputs]),
        "fallbacks": rate([each.fallback for each in outputs]),
    }
    seconds = [each.seconds for each in outputs]
    print(f"\n{name}: {len(outputs)} outputs")
    for measure, estimate in rates.items():
        print(f"  {measure}: {estimate.percent() if estimate else 'none'}")
    print("  labels under 100%:", {k: round(v, 2) for k, v in means.items() if v < 1})
    print(f"  distinct-2: {distinct_2(each.text for each in outputs):.2f}")
    print(
        f"  seconds: mean {statistics.mean(seconds):.2f}, median {statistics.median(seconds):.2f}"
    )
    figures = {measure: estimate.value for measure, estimate in rates.items() if estimate}
    return figures | {"worst label": min(means.values()), "seconds": statistics.mean(seconds)}


def report_writer(name: str, outputs: list[Output], judge: Judge) -> dict[str, float]:
    report(f"{name}, with notes", [each for each in outputs if each.notes], judge)
    report(f"{name}, without notes", [each for each in outputs if not each.notes], judge)
    return report(f"{name}, all", outputs, judge)


def report_copying(name: str, outputs: list[Output], corpus: str) -> None:
    rows = [plain_words(each.text) for each in outputs]
    whole = [f" {' '.join(words)} " in corpus for words in rows]
    runs = [any(f" {' '.join(w[i : i + 8])} " in corpus for i in range(len(w) - 7)) for w in rows]
    print(f"  {name}, found whole in the corpus: {rate(whole).percent()}")
    print(f"  {name}, sharing a run of 8 words with it: {rate(runs).percent()}")


def report_judge(data: Path, judge: Judge) -> None:
    reviews = read_reviews([data / "reviews/restaurants/dev.jsonl"])
    single = [r for r in reviews if len(r.labels or ()) == 1 and r.labels[0] in NOTES]
    sample = random.Random(0).sample(single, DEVELOPMENT_SENTENCES)
    pairs = [(judge.label(review.text), review.labels[0]) for review in sample]
    print(f"\nThe judge, on {len(sample)} development sentences with one label")
    for name, part in {"aspect": slice(1), "sentiment": slice(1, 2), "both": slice(2)}.items():
        print(f"  {name}: {rate([read[part] == given[part] for read, given in pairs]).percent()}")


def write_blind_sheet(outputs: list[Output], work: Path) -> None:
    """Shuffled texts to label, with what was asked for in another file."""
    chosen = random.Random(0).sample(outputs, BLIND_OUTPUTS)
    for name, fields in {"sheet": ["text"], "key": ["aspect", "sentiment", "notes"]}.items():
        with (work / f"blind-{name}.csv").open("w", encoding="utf-8", newline="") as file:
            rows = ([n, *(getattr(o, field) for field in fields)] for n, o in enumerate(chosen, 1))
            csv.writer(file).writerows([["id", *fields], *rows])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True)
    parser.add_argument("--writer", type=Path, help="trained on unlabelled-restaurants.jsonl.gz")
    parser.add_argument("--work", type=Path, default=Path("build/writing"), help="for its files")
    parser.add_argument("--blind", action="store_true", help="write a sheet for a blind reading")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)

    sets = {"default": written(Writer.load())}
    if options.writer:
        trained = Writer.load(generator=options.writer)
        sets |= {"trained": written(trained), "free": sampled(trained)}
    saved = {name: list(map(asdict, outputs)) for name, outputs in sets.items()}
    (options.work / "outputs.json").write_text(json.dumps(saved, indent=1), encoding="utf-8")
    if options.blind:
        write_blind_sheet(sets["default"], options.work)

    judge = Judge(options.work / "judged.jsonl")
    figures = report_writer("Default writer", sets["default"], judge)
    if options.writer:
        report_writer("Trained generator, checked", sets["trained"], judge)
        report("Trained generator, free samples", sets["free"], judge)
        reviews = read_reviews([options.data / "reviews/unlabelled-restaurants.jsonl.gz"])
        corpus = "|".join(f" {' '.join(plain_words(review.text))} " for review in reviews)
        report_copying("free samples", sets["free"], corpus)
        report_copying("checked sentences", sets["trained"], corpus)
    report_judge(options.data, judge)

    failed = [name for name, floor in FLOORS.items() if figures[name] < floor]
    failed += [name for name, ceiling in CEILINGS.items() if figures[name] > ceiling]
    print(f"\nFloors failed: {', '.join(failed) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
