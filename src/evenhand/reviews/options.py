"""What the verbs and the writer's commands take, for reviews."""

from collections.abc import Sequence
from datetime import datetime
from typing import Annotated

from evenhand.errors import InputError
from evenhand.options import (
    AuditOptions,
    File,
    Json,
    Labelled,
    ModelOutput,
    Option,
    Options,
    RandomSeed,
    Several,
    TrainOptions,
    Verbs,
    gap_limit,
)


def _column(holding: str, label: str = "") -> Option:
    return Option(f"The column of {holding}. By default, it is found.", "COLUMN", label)


def one_text_column(asked: str | Sequence[str] | None) -> str | None:
    """The column that was asked for, if any. A second must not replace the first."""
    names = list(dict.fromkeys(filter(None, [asked] if isinstance(asked, str) else asked or ())))
    if len(names) > 1:
        quoted = ", ".join(f'"{name}"' for name in names)
        raise InputError(
            f"Name one text column, not {len(names)}: {quoted}. Read each in its own run."
        )
    return next(iter(names), None)


class TextColumn(Options):
    text_column: Annotated[Several, _column("review text", "Column with the review's text")] = ()

    def __post_init__(self) -> None:
        one_text_column(self.text_column)


class Columns(TextColumn):
    stars_column: Annotated[str | None, _column("ratings")] = None
    date_column: Annotated[str | None, _column("dates")] = None
    day_first: Annotated[
        bool | None,
        Option(
            "How to read 01/02/2026. By default, as the column's other dates show.",
            label="Order of dates",
            opposite="month_first",
        ),
    ] = None


_COUNTS_FROM = 'What "a month ago" counts from. By default, today.'


class Score(Columns):
    """Label every opinion in some reviews by its aspect and sentiment."""

    now: Annotated[datetime | None, Option(_COUNTS_FROM, "TIME")] = None
    by: Annotated[
        str | None, Option("Compare this column's values, such as branches.", "COLUMN")
    ] = None


class Import(Columns):
    exported: Annotated[datetime | None, Option(_COUNTS_FROM, label="Day of the export")] = None

    @property
    def now(self) -> datetime | None:
        """Noon, so that "3 hours ago" stays on that day."""
        return self.exported and self.exported.replace(hour=12, minute=0, second=0)


class Labels(TextColumn, Labelled):
    labels: Annotated[
        File | None, Option("A table of id, aspect and sentiment, with a row a label.", "CSV")
    ] = None


class Train(Labels, TrainOptions):
    """Learn your own aspects from a few examples of each.

    The inputs are reviews like those to be labelled.
    """

    needs_inputs = False
    seeds: Annotated[
        File | None,
        Option(
            "A table of text, aspect and sentiment. Without it, the labelled reviews among the "
            "inputs are the seeds.",
            "CSV",
        ),
    ] = None
    method: Annotated[
        str | None, Option("wmd for the published method, in place of ours.", "NAME")
    ] = None
    vectors: Annotated[File | None, Option("For wmd: a word2vec or GloVe file.", "FILE")] = None


class Evaluate(Labels):
    """Measure a labeller against people's labels."""


class Audit(Labels, AuditOptions):
    """Relabel the same sentences with the cuisine, nationality, name or gender swapped."""

    max_gap: Annotated[
        float | None, gap_limit("one kind of swap changes a greater share of verdicts")
    ] = None


class _Writing(Options):
    model: Annotated[
        str | None,
        Option("The labeller whose aspects to use. By default, restaurants.", "LABELLER"),
    ] = None
    seed: RandomSeed = 0


class Write(_Writing):
    """Turn your own verdicts into a review, or get help with a draft."""

    say: Annotated[
        Several,
        Option(
            'One verdict, such as "drinks:negative:mojito watery". Repeat it for more.',
            "ASPECT:SENTIMENT[:NOTES]",
        ),
    ] = ()
    draft: Annotated[str, Option("What you have written so far.", "TEXT")] = ""
    stars: Annotated[
        float | None, Option("Your rating from 1 to 5, to check the text by.", "N")
    ] = None
    writer: Annotated[File | None, Option("Use a generator from train-writer.", "MODEL")] = None
    base: Annotated[
        str | None, Option("Another instruction model: its Hub name or its folder.", "NAME")
    ] = None
    json: Json = False


class TrainWriter(_Writing, TextColumn):
    """Train the published generator on a corpus. After an interruption, run it again to resume."""

    corpus: Annotated[
        Several, Option("Reviews: files, archives, folders or -.", "CORPUS...", positional=True)
    ]
    output: ModelOutput
    steps: Annotated[
        int | None, Option("By default, by the corpus's size.", "N", limits=(1, 100_000))
    ] = None


VERBS = Verbs(
    help="What is praised or criticised, and where?",
    score=Score,
    train=Train,
    evaluate=Evaluate,
    audit=Audit,
    importing=Import,
    default_model="the one of restaurants, hotels, apps and products that fits the first 200 "
    "reviews best",
    commands={"write": Write, "train-writer": TrainWriter},
)
