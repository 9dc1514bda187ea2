"""The writer's figures, over every restaurant label. Exits with 1 if a floor fails.

python -m benchmarks.writing --data DATA [--writer GENERATOR] [--work FOLDER]
"""

import csv
import json
import random
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks import parser_for
from benchmarks.writing_judge import Judge, distinct_2, invents, keeps, plain_words
from benchmarks.writing_notes import NOTES, OTHER_NOTES, notes_for
from evenhand.learning.metrics import Estimate, rate
from evenhand.reviews import ReviewScorer, read_reviews
from evenhand.reviews.writing import Verdict, Writer

SEEDS_WITHOUT_NOTES = 5
FREE_SAMPLES = 10
DEVELOPMENT_SENTENCES = 200
BLIND_OUTPUTS = 100
FLOORS = {"label": 0.90, "worst label": 0.75, "notes kept": 0.90}
CEILINGS = {"invented": 0.03, "fallbacks": 0.10}


@dataclass(frozen=True)
class Output:
    aspect: str
    sentiment: str
    notes: str
    text: str
    fallback: bool = False


def output(writer: Writer, verdict: Verdict, seed: int = 0) -> Output:
    [sentence] = writer.write([verdict], seed=seed).sentences
    return Output(
        verdict.aspect, verdict.sentiment, verdict.notes, sentence.text, sentence.fallback
    )


def written(writer: Writer) -> list[Output]:
    """One sentence a call, so that none leans on another."""
    return [
        output(writer, Verdict(*label, notes), seed)
        for label in NOTES
        for seed, notes in enumerate([*notes_for(label), *[""] * SEEDS_WITHOUT_NOTES])
    ]


def written_elsewhere(writer: Writer) -> list[Output]:
    """For the other shipped labellers: some notes, then each aspect and sentiment with none."""
    outputs = []
    for name, lines in OTHER_NOTES.items():
        other = writer.using(ReviewScorer.load(name))
        verdicts = [Verdict.parse(line) for line in lines.strip().splitlines()]
        verdicts += [Verdict(a, s) for a in other.aspects for s in ("positive", "negative")]
        outputs += [output(other, verdict) for verdict in verdicts]
    return outputs


def sampled(writer: Writer) -> list[Output]:
    return [
        Output(*label, "", writer.passage(*label, seed=seed))
        for label in NOTES
        for seed in range(FREE_SAMPLES)
    ]


def faithfulness(outputs: list[Output]) -> dict[str, Estimate | None]:
    return {
        "notes kept": rate([not o.fallback and keeps(o.notes, o.text) for o in outputs if o.notes]),
        "invented": rate([invents(f"{o.aspect} {o.notes}", o.text) for o in outputs]),
        "fallbacks": rate([each.fallback for each in outputs]),
    }


def show(name: str, count: int, rates: dict[str, Estimate | None]) -> None:
    print(f"\n{name}: {count} outputs")
    for measure, estimate in rates.items():
        print(f"  {measure}: {estimate.percent() if estimate else 'none'}")


def report(name: str, outputs: list[Output], judge: Judge) -> dict[str, float]:
    """Print one set's figures. A fallback is a miss, both for its label and for its notes."""
    by_label = defaultdict(list)
    for each in outputs:
        label = each.aspect, each.sentiment
        by_label[label].append(not each.fallback and judge.label(each.text) == label)
    means = {":".join(label): statistics.mean(hits) for label, hits in by_label.items()}
    rates = {
        "label": rate([hit for hits in by_label.values() for hit in hits]),
        **faithfulness(outputs),
    }
    show(name, len(outputs), rates)
    print("  labels under 100%:", {k: round(v, 2) for k, v in means.items() if v < 1})
    print(f"  distinct-2: {distinct_2(each.text for each in outputs):.2f}")
    figures = {measure: estimate.value for measure, estimate in rates.items() if estimate}
    return figures | {"worst label": min(means.values())}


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


def save(path: Path, **sets: list[Output]) -> None:
    saved = {name: list(map(asdict, outputs)) for name, outputs in sets.items()}
    path.write_text(json.dumps(saved, indent=1), encoding="utf-8")


def measure_default(work: Path, judge: Judge) -> list[str]:
    """Print the figures, and return the names of the floors that they miss."""
    writer = Writer.load()
    outputs, elsewhere = written(writer), written_elsewhere(writer)
    save(work / "default.json", restaurants=outputs, elsewhere=elsewhere)
    write_blind_sheet(outputs, work)
    figures = report_writer("Default writer", outputs, judge)
    show("Default writer, other labellers", len(elsewhere), faithfulness(elsewhere))
    failed = [name for name, floor in FLOORS.items() if figures[name] < floor]
    return failed + [name for name, ceiling in CEILINGS.items() if figures[name] > ceiling]


def measure_generator(path: Path, data: Path, work: Path, judge: Judge) -> None:
    writer = Writer.load("restaurants", generator=path)
    checked, free = written(writer), sampled(writer)
    save(work / "generator.json", checked=checked, free=free)
    report_writer("Trained generator, checked", checked, judge)
    report("Trained generator, free samples", free, judge)
    reviews = read_reviews([data / "reviews/unlabelled-restaurants.jsonl.gz"])
    corpus = "|".join(f" {' '.join(plain_words(review.text))} " for review in reviews)
    print("\nCopying from the corpus")
    report_copying("free samples", free, corpus)
    report_copying("checked, with notes", [each for each in checked if each.notes], corpus)
    report_copying("checked, without notes", [each for each in checked if not each.notes], corpus)


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument(
        "--writer", type=Path, help="measure this generator instead, which has no floors"
    )
    parser.add_argument("--work", type=Path, default=Path("build/writing"), help="for its files")
    options = parser.parse_args(argv)
    options.work.mkdir(parents=True, exist_ok=True)
    judge = Judge(options.work / "judged.jsonl")
    if options.writer:
        measure_generator(options.writer, options.data, options.work, judge)
        return 0
    failed = measure_default(options.work, judge)
    report_judge(options.data, judge)
    print(f"\nFloors missed: {', '.join(failed) or 'none'}")
    return int(bool(failed))


if __name__ == "__main__":
    raise SystemExit(main())
