"""What an audit costs beside one scoring run, and beside Fairlearn. Exits with 1 if a floor fails.

python -m benchmarks.audit_speed --data PATH
"""

import time
from collections.abc import Callable
from functools import partial

from fairlearn.metrics import MetricFrame, false_negative_rate, false_positive_rate

from benchmarks import parser_for
from evenhand.audit import audit_records
from evenhand.edits import Edit, EditScorer, read_edits
from evenhand.edits.personas import BUILT_IN
from evenhand.learning.metrics import RESAMPLES

MAX_RATIO, MIN_LEAD = 1.5, 2


def processor_seconds(*works: Callable[[], object], rounds: int = 2) -> list[float]:
    """Each one's least processor time, taking turns so that both meet the same machine."""
    least = [float("inf")] * len(works)
    for _ in range(rounds):
        for at, work in enumerate(works):
            started = time.process_time()
            work()
            least[at] = min(least[at], time.process_time() - started)
    return least


def fairlearn_rates(edits: list[Edit], flagged: list[bool]) -> None:
    """Two rates by real group, with intervals from as many resamples as ours."""
    MetricFrame(
        metrics={"false alarms": false_positive_rate, "misses": false_negative_rate},
        y_true=[edit.damaging for edit in edits],
        y_pred=flagged,
        sensitive_features=[str(edit.author.type) for edit in edits],
        n_boot=RESAMPLES,
        ci_quantiles=[0.025, 0.975],
        random_state=0,
    )


def main(argv: list[str] | None = None) -> int:
    folder = parser_for(__doc__).parse_args(argv).data / "edits"
    pan = list(read_edits(folder / "pan-train.jsonl.gz"))
    history = list(read_edits(folder / "histories/Holy_Grail-1000-1999.xml.7z"))
    scorers = {"shipped": EditScorer.load()}
    scorers |= {name: EditScorer.train(pan[::2], method=name) for name in ("svc", "boosting")}
    passed, authors = True, [each.author for each in BUILT_IN]
    print("| Model | Edits | One scoring run | Five personas | The whole audit |")
    print("|---|---|---|---|---|")
    for name, scorer in scorers.items():
        for title, edits in (("changed lines", pan), ("whole pages", history)):
            score, personas, audit = processor_seconds(
                partial(scorer.score, edits),
                partial(scorer.score_as, edits, authors),
                partial(audit_records, "edits", edits, scorer),
            )
            # The floor is for scoring the personas. The audit adds intervals, ages and movers.
            passed &= personas / score <= MAX_RATIO
            print(
                f"| {name} | {len(edits):,}, {title} | {score:.2f} s | {personas / score:.2f}x "
                f"| {audit / score:.2f}x |"
            )
    scores = {each.id: each for each in scorers["svc"].score(pan)}
    flagged = [each.flagged for each in scores.values()]
    ours, theirs = processor_seconds(
        partial(audit_records, "edits", pan, lambda edit: scores[edit.id]),
        partial(fairlearn_rates, pan, flagged),
        rounds=1,
    )
    print(f"\nFrom ready scores: the audit {ours:.2f} s, Fairlearn {theirs:.2f} s")
    return 0 if passed and theirs / ours >= MIN_LEAD else 1


if __name__ == "__main__":
    raise SystemExit(main())
