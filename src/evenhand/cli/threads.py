"""``evenhand threads``."""

from pathlib import Path
from typing import Annotated

import typer

from evenhand.cli import options

app = options.group(
    "Find the forum threads that are not really resolved. Reads exports of Stack Exchange, "
    "Discourse, Open edX, Ed, Piazza, Moodle, Reddit and ConvoKit, and JSON Lines."
)

IncludePrivate = Annotated[
    bool, typer.Option("--include-private", help="Read private posts and staff whispers too.")
]
RulesFile = Annotated[
    Path | None,
    typer.Option("--rules", metavar="TOML", help="Nudge rules. See: evenhand threads rules"),
]
Method = Annotated[
    str | None,
    typer.Option("--method", metavar="NAME", help="A published method: forest, xgboost or bayes."),
]


@app.command()
def score(
    inputs: options.Inputs,
    model: options.Model = None,
    output: options.Output = None,
    as_json: options.Json = False,
    now: options.Now = None,
    rules: RulesFile = None,
    include_private: IncludePrivate = False,
    top: options.Top = 20,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Rank threads by their need for staff, and suggest nudges.

    Waiting time counts up to --now, by default the input's newest post.
    """
    from evenhand import threads
    from evenhand.cli.running import parse_now, scoring, show_scores

    def count_unread(_: threads.Thread, score: threads.ThreadScore) -> None:
        job.log.count("branches got no label, since they are not in English", score.not_english)

    until = parse_now(now)
    scorer = threads.ThreadScorer.load(model).with_options(rules=threads.Rules.load(rules))
    with scoring(
        threads.KIND,
        inputs,
        output=output,
        as_json=as_json,
        jobs=jobs,
        cluster=cluster,
        include_private=include_private,
    ) as job:
        scorer = scorer.with_options(now=until or job.greatest(threads.newest_post))
        show_scores(job, scorer, output=output, as_json=as_json, top=top, watch=count_unread)


@app.command()
def train(
    inputs: options.Inputs,
    output: options.ModelOutput,
    method: Method = None,
    labels: options.Labels = None,
    seed: options.Seed = 0,
    include_private: IncludePrivate = False,
) -> None:
    """Adapt the shipped model to a forum's own labels, and say whether that helped."""
    from evenhand import threads
    from evenhand.cli.running import check_output, save_model
    from evenhand.cli.terminal import show_log, show_panels, working
    from evenhand.files.log import ReadLog
    from evenhand.reports.cards import card_panels

    check_output(output, [*inputs, labels])
    log = ReadLog()
    records = threads.read_threads(inputs, log=log, include_private=include_private, labels=labels)
    with working("Training"):
        scorer = threads.ThreadScorer.train(records, method=method, name=output.stem, seed=seed)
    show_log(log)
    show_panels(card_panels(scorer.card))
    save_model(scorer, output)


@app.command()
def evaluate(
    inputs: options.Inputs,
    model: options.Model = None,
    labels: options.Labels = None,
    as_json: options.Json = False,
    include_private: IncludePrivate = False,
) -> None:
    """Measure a model against labelled branches, and against the askers' accept marks."""
    from evenhand import threads
    from evenhand.cli.terminal import print_json, progress, show_log, show_panels
    from evenhand.files.log import ReadLog
    from evenhand.threads.evaluation import evaluation_panels

    log, scorer = ReadLog(), threads.ThreadScorer.load(model)
    records = threads.read_threads(inputs, log=log, include_private=include_private, labels=labels)
    result = threads.evaluate(scorer, progress(records, "Evaluating", log))
    if as_json:
        print_json(result)
    else:
        show_panels(evaluation_panels(result))
    show_log(log)


@app.command(name="rules")
def show_rules() -> None:
    """Print the default nudge rules, to edit and pass to --rules."""
    from evenhand.threads.rules import DEFAULT_RULES

    print(DEFAULT_RULES.read_text("utf-8"), end="")
