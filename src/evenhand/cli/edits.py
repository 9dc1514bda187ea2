"""``evenhand edits``."""

import re
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from evenhand.cli import options
from evenhand.errors import InputError

if TYPE_CHECKING:
    from collections.abc import Iterator

    from evenhand.edits import Edit, EditScorer
    from evenhand.files.log import ReadLog

app = options.group(
    "Find wiki edits that do damage. Reads MediaWiki XML exports, JSON Lines and live wikis."
)


def _share(flag: str, help_text: str) -> Any:
    return typer.Option(flag, metavar="SHARE", help=help_text)


PopulationRate = Annotated[
    float | None,
    _share("--population-rate", "Calibrate to this share of damage among edits. Default: 0.034."),
]
MinPrecision = Annotated[
    float | None, _share("--min-precision", "Flag so that this share of flagged edits is damage.")
]
MinRecall = Annotated[
    float | None, _share("--min-recall", "Flag so as to catch this share of damage. Default: 0.8.")
]
MaxFalseAlarms = Annotated[
    float | None, _share("--max-false-alarms", "Flag at most this share of good edits.")
]
RevertWindow = Annotated[
    str,
    typer.Option(
        "--revert-window",
        metavar="TIME",
        help="An edit in a history is damage if it is reverted within this time, such as 14d.",
    ),
]


@app.command()
def score(
    inputs: options.Inputs,
    model: options.Model = None,
    output: options.Output = None,
    as_json: options.Json = False,
    population_rate: PopulationRate = None,
    min_precision: MinPrecision = None,
    min_recall: MinRecall = None,
    max_false_alarms: MaxFalseAlarms = None,
    top: options.Top = 20,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Rank edits by their probability of damage, with reasons."""
    from evenhand.cli.running import scoring, show_scores
    from evenhand.edits import KIND, EditScorer

    scorer = _tuned(
        EditScorer.load(model), population_rate, min_precision, min_recall, max_false_alarms
    )
    with scoring(KIND, inputs, output=output, as_json=as_json, jobs=jobs, cluster=cluster) as job:
        show_scores(job, scorer, output=output, as_json=as_json, top=top)


@app.command()
def train(
    inputs: options.Inputs,
    output: options.ModelOutput,
    labels: options.Labels = None,
    revert_window: RevertWindow = "48h",
    spam: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Spam pages, as one text file each or as an export."),
    ] = None,
    method: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="svc or boosting: a model of the ORES bias study."),
    ] = None,
    use_author: Annotated[
        bool, typer.Option("--use-author", help="Also read anonymity, account age and rights.")
    ] = False,
    from_scratch: Annotated[
        bool, typer.Option("--from-scratch", help="Do not start from the shipped model.")
    ] = False,
    population_rate: PopulationRate = None,
    min_precision: MinPrecision = None,
    min_recall: MinRecall = None,
    max_false_alarms: MaxFalseAlarms = None,
    seed: options.Seed = 0,
) -> None:
    """Train a model for your wiki, from its reverts or from labels."""
    from itertools import chain

    from evenhand.cli.running import check_output, save_model
    from evenhand.cli.terminal import progress, say, show_log
    from evenhand.edits import EditScorer, read_spam
    from evenhand.files.log import ReadLog

    check_output(output, [*inputs, labels, spam])
    log = ReadLog()
    edits = labelled_edits(inputs, labels, revert_window, log)
    try:
        scorer = EditScorer.train(
            progress(chain(read_spam(spam, log=log) if spam else (), edits), "Reading edits", log),
            method=method,
            use_author=use_author,
            adapt=not from_scratch,
            name=output.stem,
            seed=seed,
        )
    finally:
        show_log(log)
    try:
        scorer = _tuned(scorer, population_rate, min_precision, min_recall, max_false_alarms)
    except InputError as error:
        scorer.save(output)
        raise InputError(f"{error} {output} was saved with the default threshold.") from error
    card, cutoff = scorer.card, scorer.cutoff
    low, high = card.figures["held_out_roc_auc_interval"]
    say(f"Trained on {card.data[0]}")
    say(
        f"On held-out edits: ROC-AUC {card.figures['held_out_roc_auc']:.3f} ({low:.3f} to "
        f"{high:.3f}); it catches {cutoff.recall:.0%} of damage and flags "
        f"{cutoff.false_alarms:.1%} of good edits."
    )
    for limit in card.limits:
        say(f"Warning: {limit}")
    save_model(scorer, output)


@app.command()
def evaluate(
    inputs: options.Inputs,
    model: options.Model = None,
    labels: options.Labels = None,
    as_json: options.Json = False,
    revert_window: RevertWindow = "48h",
    population_rate: PopulationRate = None,
    min_precision: MinPrecision = None,
    min_recall: MinRecall = None,
    max_false_alarms: MaxFalseAlarms = None,
    jobs: options.Jobs = None,
) -> None:
    """Measure a model on labelled edits, or on a history's reverts."""
    from evenhand.batch import score_all
    from evenhand.cli.terminal import print_json, progress, show_log, show_panels
    from evenhand.edits import EditScorer
    from evenhand.edits.evaluation import evaluate_scores, labelled
    from evenhand.files.log import ReadLog

    log = ReadLog()
    scorer = _tuned(
        EditScorer.load(model), population_rate, min_precision, min_recall, max_false_alarms
    )
    scored = score_all(
        scorer, labelled(labelled_edits(inputs, labels, revert_window, log)), jobs=jobs
    )
    found = evaluate_scores(scorer, progress(scored, "Scoring edits", log))
    if as_json:
        print_json(found)
    else:
        show_panels(found.panels())
    show_log(log)


def _tuned(
    scorer: "EditScorer",
    rate: float | None,
    precision: float | None,
    recall: float | None,
    false_alarms: float | None,
) -> "EditScorer":
    return scorer.tuned(
        population_rate=rate,
        min_precision=precision,
        min_recall=recall,
        max_false_alarms=false_alarms,
    )


def labelled_edits(
    inputs: list[str], labels: Path | None, window: str, log: "ReadLog"
) -> "Iterator[Edit]":
    """A table of labels replaces reverts, which would outnumber it and bring their own bias."""
    from evenhand.edits import read_edits, with_labels

    if labels:
        return with_labels(read_edits(inputs, log=log), labels, log=log)
    return read_edits(inputs, log=log, revert_window=_duration(window))


def _duration(text: str) -> timedelta:
    units = {"h": "hours", "d": "days", "w": "weeks"}
    pattern = r"(\d{1,6}(?:\.\d+)?) ?(h(?:(?:ou)?rs?)?|d(?:ays?)?|w(?:eeks?)?)"
    if not (found := re.fullmatch(pattern, text.strip().lower())):
        raise InputError(
            f'--revert-window cannot read "{text}". Give hours, days or weeks: 48h, 14d or 2w.'
        )
    return timedelta(**{units[found[2][:1]]: float(found[1])})
