"""``evenhand reviews``."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli import options, writing
from evenhand.errors import InputError

if TYPE_CHECKING:
    from evenhand.reviews import Review, ReviewScore, ReviewScorer

app = options.group("What is praised or criticised, and where?")


def _column(flag: str, holding: str) -> typer.models.OptionInfo:
    help_text = f"The column of {holding}. By default, it is found."
    option: typer.models.OptionInfo = typer.Option(flag, metavar="COLUMN", help=help_text)
    return option


# A list, so that a second one is refused, where it would otherwise replace the first.
TextColumn = Annotated[list[str] | None, _column("--text-column", "review text")]
Labeller = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="MODEL",
        help="A saved labeller, or restaurants, hotels, apps or products. By default, the one of "
        "those that fits the first 200 reviews best.",
    ),
]
Labels = Annotated[
    Path | None,
    typer.Option(
        "--labels", metavar="CSV", help="A table of id, aspect and sentiment, with a row a label."
    ),
]


@app.command()
def score(
    inputs: options.Inputs,
    model: Labeller = None,
    output: options.Output = None,
    as_json: options.Json = False,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Compare this column's values, such as branches."),
    ] = None,
    text_column: TextColumn = None,
    stars_column: Annotated[str | None, _column("--stars-column", "ratings")] = None,
    date_column: Annotated[str | None, _column("--date-column", "dates")] = None,
    day_first: Annotated[
        bool | None,
        typer.Option(
            "--day-first/--month-first",
            help="How to read 01/02/2026. By default, as the column's other dates show.",
        ),
    ] = None,
    now: options.Now = None,
    top: options.Top = 20,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
) -> None:
    """Label every opinion in some reviews by its aspect and sentiment."""
    from evenhand.cli.running import parse_now, scoring, show_scores
    from evenhand.cli.terminal import show_panels
    from evenhand.reviews import KIND, ReviewSummary
    from evenhand.reviews.scorer import FIT_REVIEWS

    def count(review: Review, scored: ReviewScore) -> None:
        job.log.count("not in English, so given no label", not scored.english)
        job.log.count("with no text", not review.text.strip())

    with scoring(
        KIND,
        inputs,
        output=output,
        as_json=as_json,
        jobs=jobs,
        cluster=cluster,
        text_column=text_column,
        stars_column=stars_column,
        date_column=date_column,
        day_first=day_first,
        now=parse_now(now),
    ) as job:
        first = job.first(FIT_REVIEWS)
        summary = ReviewSummary(by=by and _named_column(by, first))
        scorer = choose_labeller(model, first)
        show_scores(
            job, scorer, output=output, as_json=as_json, top=top, summary=summary, watch=count
        )
    if not (output or as_json):
        show_panels(summary.comparisons())


@app.command()
def train(
    output: options.ModelOutput,
    corpus: Annotated[
        list[str] | None,
        typer.Argument(metavar="[CORPUS]...", help="Reviews like those to be labelled."),
    ] = None,
    seeds: Annotated[
        Path | None,
        typer.Option(
            metavar="CSV",
            help="A table of text, aspect and sentiment. Without it, the corpus's labelled "
            "reviews are the seeds.",
        ),
    ] = None,
    labels: Labels = None,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="wmd for the published method, in place of ours.")
    ] = "default",
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For wmd: a word2vec or GloVe file.")
    ] = None,
    text_column: TextColumn = None,
    seed: options.Seed = 0,
) -> None:
    """Learn your own aspects from a few examples of each."""
    from evenhand.cli.running import check_output, save_model
    from evenhand.cli.terminal import say, show_log, show_panels, working
    from evenhand.evidence import Grid
    from evenhand.files.log import ReadLog
    from evenhand.reviews import ReviewScorer, read_reviews, read_seeds, with_labels

    if seeds and labels:
        raise InputError("Give --seeds or --labels, not both. Labelled reviews serve as seeds.")
    check_output(output, [*(corpus or ()), seeds, labels, vectors])
    log = ReadLog()
    reviews = read_reviews(corpus, log=log, text_column=text_column) if corpus else ()
    with working("Training"):
        scorer = ReviewScorer.train(
            with_labels(reviews, labels, log=log) if labels else reviews,
            seeds=read_seeds(seeds, log=log) if seeds else None,
            method=method,
            vectors=vectors,
            name=output.stem,
            seed=seed,
        )
    if scorer.worth_labelling:
        advice = Grid(
            title="Most worth labelling next",
            caption="Add those that belong to an aspect to your seeds, and train again.",
            columns=["Segment", "Aspect in doubt", "Sentiment"],
            rows=[
                [each.text, " or ".join(each.aspects) or "none fits", each.sentiment]
                for each in scorer.worth_labelling
            ],
        )
        show_panels([advice])
    show_log(log)
    for warning in scorer.card.limits:
        say(f"Warning: {warning}")
    save_model(scorer, output)


@app.command()
def evaluate(
    inputs: options.Inputs,
    model: Labeller = None,
    labels: Labels = None,
    as_json: options.Json = False,
    text_column: TextColumn = None,
    seed: options.Seed = 0,
) -> None:
    """Measure a labeller against people's labels."""
    from evenhand import reviews
    from evenhand.cli.terminal import print_json, progress, say, show_log, show_panels
    from evenhand.files.log import ReadLog

    log = ReadLog()
    read = reviews.read_reviews(inputs, log=log, text_column=text_column)
    first, read = peek(reviews.with_labels(read, labels, log=log) if labels else read)
    scorer = choose_labeller(model, first)
    result = reviews.evaluate(scorer, progress(read, "Scoring reviews", log), seed=seed)
    if as_json:
        print_json(result)
    else:
        show_panels(result.panels())
    log.count("with no labels, so left out", result.unlabelled)
    log.count("not in English, so given no label", result.not_english)
    show_log(log)
    if result.unknown_aspects:
        say(
            f"The labels use aspects that this labeller lacks: {', '.join(result.unknown_aspects)}."
            f" It has: {', '.join(scorer.aspects)}."
        )


def peek(reviews: Iterator[Review]) -> tuple[list[Review], Iterator[Review]]:
    """The first reviews, by which a labeller is chosen, and then all of them."""
    from evenhand.reviews.scorer import FIT_REVIEWS

    first = list(itertools.islice(reviews, FIT_REVIEWS))
    return first, itertools.chain(first, reviews)


def choose_labeller(model: str | None, first: list[Review]) -> ReviewScorer:
    """The labeller that ``--model`` names, or else the best fit, which is announced."""
    from evenhand.cli.terminal import say
    from evenhand.reviews import ReviewScorer

    if model is not None:
        return ReviewScorer.load(model)
    scorer = ReviewScorer.best_fit(first)
    say(
        f'Using the "{scorer.card.name}" labeller, which fits best. Choose another with --model, '
        "or for another subject train your own."
    )
    return scorer


def _named_column(name: str, first: list[Review]) -> str:
    from evenhand.files.headers import column_key

    columns = list(dict.fromkeys(column for review in first for column in review.columns))
    alike = (column for column in columns if column_key(column) == column_key(name))
    if found := name if name in columns else next(alike, None):
        return found
    others = f"They have: {', '.join(columns)}." if columns else "They have only their text."
    raise InputError(f'The reviews have no column "{name}" for --by. {others}')


app.command()(writing.write)
app.command()(writing.train_writer)
