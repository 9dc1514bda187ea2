"""The thread model against the published methods, on other forums. Exits with 1 if a floor fails.

python -m benchmarks.threads --data PATH [--methods forest xgboost bayes]
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path

from benchmarks import WORK, parser_for
from evenhand.learning.metrics import roc_auc
from evenhand.threads import Evaluation, Post, Thread, ThreadScorer, evaluate, read_threads
from evenhand.threads.baselines import METHODS
from evenhand.threads.model.experiments import EXPERIMENTS, NEUTRAL_DROPPED


def published(method: str, folder: Path, work: Path) -> Path:
    """Trained once, and kept in `work`: the grid search takes minutes."""
    if not (path := work / f"threads-{method}.evenhand").exists():
        work.mkdir(parents=True, exist_ok=True)
        threads = read_threads(folder / "train.jsonl.gz")
        ThreadScorer.train(threads, method=method, name=method).save(path)
    return path


def measure(title: str, scorer: ThreadScorer, threads: Sequence[Thread]) -> Evaluation:
    result = evaluate(scorer, threads)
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


def holds(name: str, value: float, *, floor: float, target: float) -> bool:
    verdict = "target met" if value >= target else "floor met" if value >= floor else "MISSED"
    print(f"{name}: {value:.3f} (floor {floor}, target {target}): {verdict}")
    return value >= floor


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--work", type=Path, default=WORK)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    arguments = parser.parse_args(argv)
    folder = arguments.data / "threads"
    threads = list(read_threads(folder / "dev.jsonl.gz"))
    scorers = {
        method: ThreadScorer.load(published(method, folder, arguments.work))
        for method in dict.fromkeys(["forest", *arguments.methods])
    } | {"ours": ThreadScorer.load()}
    results = {}
    for name, scorer in scorers.items():
        results[name] = measure(name, scorer, threads)
        reddit_acts(scorer, folder / "coarse-discourse-dev.jsonl")
    for forum in sorted({thread.id.split("/")[0] for thread in threads}):
        own = [thread for thread in threads if thread.id.startswith(f"{forum}/")]
        for name in ("forest", "ours"):
            measure(f"{name} on {forum}", scorers[name], own)
    ours, forest = (results[name].experiments[NEUTRAL_DROPPED.name] for name in ("ours", "forest"))
    saved = 1 - (1 - ours.weighted_f1.value) / (1 - forest.weighted_f1.value)
    stances = results["ours"].stances.macro_f1.value
    met = [
        holds("Share of the forest's error removed", saved, floor=0.25, target=0.5),
        holds("Macro F1", ours.macro_f1.value, floor=0.65, target=0.77),
        holds("Reply-stance macro F1", stances, floor=0.65, target=0.75),
    ]
    return int(not all(met))


if __name__ == "__main__":
    raise SystemExit(main())
