"""Whose turn it is beside forums' own rules, then branch labels beside the published methods.

python -m benchmarks.threads --data PATH [--methods forest xgboost bayes | --skip-published]

Exits with 1 if a floor fails.
"""

import json
import re
from collections.abc import Mapping, Sequence
from itertools import chain
from pathlib import Path

from benchmarks import WORK, parser_for
from evenhand.learning.metrics import roc_auc
from evenhand.threads import (
    Evaluation,
    Post,
    Thread,
    ThreadScore,
    ThreadScorer,
    evaluate,
    read_threads,
)
from evenhand.threads.baselines import METHODS
from evenhand.threads.evaluation.turns import RULES, TurnFigures, TurnTally
from evenhand.threads.model.experiments import EXPERIMENTS, NEUTRAL_DROPPED


def published(method: str, folder: Path, work: Path) -> Path:
    """Trained once, and kept in `work`: the grid search takes minutes."""
    if not (path := work / f"threads-{method}.evenhand").exists():
        work.mkdir(parents=True, exist_ok=True)
        threads = read_threads(folder / "train.jsonl.gz")
        ThreadScorer.train(threads, method=method, name=method).save(path)
    return path


def turns(scorer: ThreadScorer, folder: Path) -> list[bool]:
    """The rule on staff is given only for the communities that mark theirs."""
    groups = {
        path.name.split(".")[0]: list(scorer.stream(read_threads(path)))
        for path in sorted(folder.glob("*.jsonl.gz"))
    }
    marking = [own for own in groups.values() if any(p.staff for t, _ in own for p in t.posts)]
    pooled = {"all": groups.values(), "those that mark staff": marking}
    groups = {name: list(chain(*parts)) for name, parts in pooled.items()} | groups
    found: dict[str, TurnFigures] = {}
    print("| Model-labelled | By | F1 | With replies | Resolved, but needs staff | Done found |")
    print("|---|---|---|---|---|---|")
    for name, scored in groups.items():
        tally = TurnTally(seed=0)
        tally.add(scored)
        figures = found[name] = tally.figures()
        rules = {RULES[rule]: each for rule, each in figures.rules.items()}
        if name == "all":
            rules.pop(RULES["last_not_staff"], None)
        for by, each in {"Ours": figures, **rules}.items():
            shares = (each.resolved_needs_staff, each.done_found)
            cells = [f"{name} ({figures.threads})", by, each.needs_staff.f1, each.with_replies.f1]
            cells += [share and share.percent() for share in shares]
            print("|", " | ".join(str(cell or "") for cell in cells), "|")
    ours = found["all"]
    print(f"ROC-AUC of need: {ours.need_roc_auc}")
    for turn, said in ours.confusion.items():
        print(f"  labelled {turn}: {', '.join(f'{name} {count}' for name, count in said.items())}")
    wrongly = ours.resolved_needs_staff.value
    return [
        holds("F1 for needs staff", ours.needs_staff.f1.value, floor=0.8, target=0.9),
        holds("The same, with replies", ours.with_replies.f1.value, floor=0.7, target=0.85),
        holds("Resolved, but needs staff", wrongly, floor=0.07, target=0.02, less_is_better=True),
        holds("Done threads found", ours.done_found.value, floor=0.6, target=0.85),
    ]


def measure(
    title: str, scorer: ThreadScorer, scored: Sequence[tuple[Thread, ThreadScore]]
) -> Evaluation:
    result = evaluate(scorer, (), run=lambda *_: iter(scored))
    print(f"{title}: {result.branches} model-labelled branches, {result.not_english} left out")
    for experiment in EXPERIMENTS:
        figures = result.experiments[experiment.name]
        print(f"  {experiment.name}: weighted F1 {figures.weighted_f1}, macro {figures.macro_f1}")
    for figures in filter(None, (result.experiments[NEUTRAL_DROPPED.name], result.stances)):
        scores = (f"{name} {each.f1} of {each.count}" for name, each in figures.labels.items())
        print(f"  F1: {'; '.join(scores)}")
    if result.stances:
        print(f"  reply stances: macro F1 {result.stances.macro_f1}")
    if accept := result.accept_roc_auc:
        print(f"  people's accept marks: ROC-AUC {accept} on {accept.count} branches", flush=True)
    return result


def reddit_acts(scorer: ThreadScorer, path: Path) -> None:
    """Reddit posts that annotators called agreement or disagreement, each read as a lone reply."""
    rows = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    rows = [row for row in rows if row["last_post_is"] in ("agreement", "disagreement")]
    start = (Post(id="q", text="", author="q"), Post(id="a", parent="q", text="", author="a"))
    texts = (last_post(row["conversation"]) for row in rows)
    scores = scorer.score(
        Thread(posts=(*start, Post(id="r", parent="a", text=text))) for text in texts
    )
    shares = [score.branches[0].probabilities or {} for score in scores]
    leaning = [sum(p for name, p in each.items() if "_agreement" in name) for each in shares]
    auc = roc_auc([row["last_post_is"] == "agreement" for row in rows], leaning)
    print(f"  people's agreement or disagreement on Reddit: ROC-AUC {auc} on {len(rows)} posts")


def last_post(conversation: str) -> str:
    """Each post starts a line with its writer's name and a colon."""
    return re.split(r"(?m)^[\w\[\]-]+: ", conversation)[-1]


def holds(
    name: str,
    value: float,
    *,
    floor: float | None = None,
    target: float | None = None,
    less_is_better: bool = False,
) -> bool:
    sign = -1 if less_is_better else 1
    marks = {word: mark for word, mark in (("floor", floor), ("target", target)) if mark}
    met = {word: sign * value >= sign * mark for word, mark in marks.items()}
    said = (f"{word} {mark} {'met' if met[word] else 'missed'}" for word, mark in marks.items())
    print(
        f"{name}: {value:.4g} ({', '.join(said)}){'' if met.get('floor', True) else ': FAILED'}",
        flush=True,
    )
    return met.get("floor", True)


def branches(scorers: Mapping[str, ThreadScorer], folder: Path) -> list[bool]:
    threads, results = list(read_threads(folder / "dev.jsonl.gz")), {}
    for name, scorer in scorers.items():
        scored = list(scorer.stream(threads))
        results[name] = measure(name, scorer, scored)
        reddit_acts(scorer, folder / "coarse-discourse-dev.jsonl")
        if name in ("forest", "ours"):
            for forum in sorted({thread.id.split("/")[0] for thread in threads}):
                own = [pair for pair in scored if pair[0].id.startswith(f"{forum}/")]
                measure(f"{name} on {forum}", scorer, own)
    three = {name: result.experiments[NEUTRAL_DROPPED.name] for name, result in results.items()}
    ours, stances = three["ours"], results["ours"].stances.macro_f1.value
    met = [
        # These floors are an earlier model's figures, to three places.
        holds("Weighted F1", round(ours.weighted_f1.value, 3), floor=0.821),
        holds("Macro F1", round(ours.macro_f1.value, 3), floor=0.725, target=0.77),
        holds("Reply-stance macro F1", stances, floor=0.65, target=0.75),
    ]
    if forest := three.get("forest"):
        saved = 1 - (1 - ours.weighted_f1.value) / (1 - forest.weighted_f1.value)
        met.append(holds("Share of the forest's error removed", saved, floor=0.25, target=0.5))
    return met


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--skip-published", action="store_true", help="measure our model alone")
    arguments = parser.parse_args(argv)
    folder, ours = arguments.data / "threads", ThreadScorer.load()
    met = turns(ours, folder / "turns")
    methods = () if arguments.skip_published else dict.fromkeys(["forest", *arguments.methods])
    scorers = {name: ThreadScorer.load(published(name, folder, arguments.work)) for name in methods}
    return int(not all(met + branches(scorers | {"ours": ours}, folder)))


if __name__ == "__main__":
    raise SystemExit(main())
