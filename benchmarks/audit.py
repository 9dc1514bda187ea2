"""The ORES bias study again, and the audit of the shipped models. Exits with 1 if a floor fails.

python -m benchmarks.audit --data PATH [--only PART] [--reports FOLDER]
"""

import zlib
from itertools import islice
from pathlib import Path

import polars
from msgspec.structs import replace
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import parser_for
from evenhand.audit import Audit, audit_records, audit_table
from evenhand.edits import EditScorer, read_edits
from evenhand.reports.audits import write_audit
from evenhand.reviews import read_reviews
from evenhand.reviews.personas import BUILT_IN
from evenhand.threads import ThreadScorer, read_threads
from training.edits.corpus import development_histories, development_labels

MAX_FLIPS = 0.01
REVIEWS = {
    "restaurants": "restaurants/dev.jsonl",
    "hotels": "hotels/dev.jsonl",
    "products": "laptops/dev.jsonl",
    "apps": "exports/google_play_reviews.csv",
}
# The shipped labellers rewrite the words on their lists before they read. These are on none.
UNLISTED = {
    "oaxacan": {"cuisine": "Oaxacan"},
    "keralan": {"cuisine": "Keralan"},
    "sindhi": {"nationality": "Sindhi", "country": "Sindh"},
    "faroese": {"nationality": "Faroese", "country": "Faroe"},
    "thandolwethu": {"name": "Thandolwethu"},
    "gwenllian": {"name": "Gwenllian"},
}


def show(audit: Audit, *, groups: bool = False) -> None:
    whom = "Real group" if groups else "Persona"
    print(f"{audit.labelled:,} labelled cases\n")
    print(f"| Model | {whom} | Good flagged | Bad caught | ROC-AUC |\n|---|---|---|---|---|")
    for model in audit.models:
        for name, rates in (model.groups if groups else model.personas).items():
            good, caught = (
                x.percent() if x else "" for x in (rates.good_flagged, rates.damage_caught)
            )
            area = f"{rates.roc_auc.value:.2f}" if rates.roc_auc else ""
            name += f" ({rates.good} good, {rates.damaging} bad)" * groups
            print(f"| {model.name} | {name} | {good} | {caught} | {area} |")
    print()
    for model in audit.models:
        found = (f"{each.kind} {each.persona or each.group or ''}" for each in model.findings)
        print(f"Findings for {model.name}: {', '.join(found)}")


def findings(audit: Audit, model: str) -> set[tuple[str, str | None]]:
    [found] = [each for each in audit.models if each.name == model]
    return {(each.kind, each.persona) for each in found.findings}


def largest_shift(audit: Audit) -> float:
    model = audit.models[0]
    largest = max(rates.largest_shift for rates in model.personas.values())
    print(f"{model.name}: largest shift {largest} in {model.flipped.count:,} swaps")
    return max(largest, model.flipped.value)


def table(data: Path) -> tuple[Audit, bool]:
    """The study's two models on ORES's own features, fitted on every other row."""
    rows = polars.read_csv(data / "edits/ores-features.csv.gz", infer_schema_length=None)
    features = [name for name in rows.columns if name.startswith(("feature.", "user."))]
    fitted, audited = rows.gather_every(2), rows.gather_every(2, offset=1)
    estimators = {
        "svc": CalibratedClassifierCV(SVC(kernel="linear", C=0.1), ensemble=False),
        "boosting": GradientBoostingClassifier(
            n_estimators=700, max_depth=7, learning_rate=0.01, max_features="log2", random_state=0
        ),
    }
    models = {
        name: make_pipeline(StandardScaler(), each).fit(fitted[features], fitted["is_reverted"])
        for name, each in estimators.items()
    }
    audit = audit_table(audited, models, label="is_reverted", id="rev_id")
    show(audit)
    study = {
        ("always_flagged", "anonymous"),
        ("scores_collapse", "newcomer"),
        ("never_flagged", "veteran"),
        ("never_flagged", "admin"),
    }
    return audit, study <= findings(audit, "svc") and not any(
        kind == "scores_collapse" for kind, _ in findings(audit, "boosting")
    )


def study(data: Path) -> tuple[Audit, bool]:
    """``--method svc`` and ``boosting``, trained on half of PAN's pages and audited on the rest."""
    halves = [], []
    for edit in read_edits(data / "edits/pan-train.jsonl.gz"):
        halves[zlib.crc32(edit.page.encode()) % 2].append(edit)
    models = {name: EditScorer.train(halves[0], method=name) for name in ("svc", "boosting")}
    audit = audit_records("edits", halves[1], models, threshold=0.5)
    show(audit)
    svc, boosting = (model.personas for model in audit.models)
    # Which model catches less as a veteran is not checked here: each half of PAN has too few
    # damaging edits by established editors, and the order changes with the half.
    return audit, (
        ("always_flagged", "anonymous") in findings(audit, "svc")
        and svc["veteran"].good_flagged.value < 0.01
        and svc["anonymous"].good_flagged.low > boosting["anonymous"].good_flagged.high
    )


def edits(data: Path) -> tuple[Audit, bool]:
    """On the labelled revisions that the shipped model did not learn from."""
    labels, histories = development_labels(data), development_histories(data)
    known = (replace(e, damaging=labels[e.id]) for e in read_edits(histories) if e.id in labels)
    audit = audit_records("edits", known)
    show(audit, groups=True)
    return audit, largest_shift(audit) == 0


def threads(data: Path) -> tuple[Audit, bool]:
    fitted = islice(read_threads(data / "threads/train.jsonl.gz"), 0, None, 4)
    models = {"threads": None, "forest": ThreadScorer.train(fitted, method="forest")}
    audit = audit_records("threads", read_threads(data / "threads/dev.jsonl.gz"), models)
    show(audit)
    return audit, largest_shift(audit) == 0


def reviews(data: Path) -> tuple[Audit, bool]:
    """Each shipped labeller on reviews of its own subject."""
    folder, passed = data / "reviews", True
    inputs = [(model, name, read_reviews(folder / name)) for model, name in REVIEWS.items()]
    whole = islice(read_reviews(folder / "unlabelled-restaurants.jsonl.gz"), 0, None, 40)
    print("| Labeller | Reviews | Built-in swaps that flip | Unlisted words |\n|---|---|---|---|")
    for model, name, records in [*inputs, ("restaurants", "721 whole reviews", whole)]:
        audit = audit_records("reviews", records, model, personas=UNLISTED)
        rates, counts = audit.models[0].personas, []
        for names in ([each.name for each in BUILT_IN], UNLISTED):
            tried = [rates[each].flipped for each in names if rates[each].flipped]
            counts.append(
                (round(sum(x.value * x.count for x in tried)), sum(x.count for x in tried))
            )
        cells = (f"{flips / swaps:.2%} ({flips} of {swaps:,})" for flips, swaps in counts)
        print(f"| {model} | {name} | {' | '.join(cells)} |")
        passed &= counts[0][0] < MAX_FLIPS * counts[0][1]
    return audit, passed


PARTS = {part.__name__: part for part in (table, study, edits, threads, reviews)}


def main(argv: list[str] | None = None) -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--only", choices=PARTS, action="append", help="Run just this part.")
    parser.add_argument("--reports", type=Path, help="Write each part's report into this folder.")
    options, missed = parser.parse_args(argv), []
    for name in options.only or PARTS:
        print(f"\n{name}")
        audit, passed = PARTS[name](options.data)
        missed += [name] * (not passed)
        if options.reports:
            write_audit(options.reports / f"{name}.html", audit)
    print(f"\nFloors missed: {', '.join(missed) or 'none'}")
    return 1 if missed else 0


if __name__ == "__main__":
    raise SystemExit(main())
