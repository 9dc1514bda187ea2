"""What the verbs take, for edits."""

from datetime import timedelta
from typing import Annotated

from evenhand.options import File, GroupAuditOptions, Labelled, Option, Options, TrainOptions, Verbs

REVERT_WINDOW = timedelta(hours=48)


class Score(Options):
    """Rank edits by their probability of damage, with reasons."""

    population_rate: Annotated[
        float | None,
        Option("Calibrate to this share of damage among edits. Default: 0.034.", "SHARE"),
    ] = None
    min_precision: Annotated[
        float | None, Option("Flag so that this share of flagged edits is damage.", "SHARE")
    ] = None
    min_recall: Annotated[
        float | None, Option("Flag so as to catch this share of damage. Default: 0.8.", "SHARE")
    ] = None
    max_false_alarms: Annotated[
        float | None, Option("Flag at most this share of good edits.", "SHARE")
    ] = None


class Reverts(Labelled):
    revert_window: Annotated[
        timedelta,
        Option(
            "An edit in a history is damage if it is reverted within this time. Default: 48h.",
            "TIME",
        ),
    ] = REVERT_WINDOW


class Train(Score, Reverts, TrainOptions):
    """Train a model for your wiki, from its reverts or from labels."""

    spam: Annotated[
        File | None, Option("Spam pages, as one text file each or as an export.", "FOLDER")
    ] = None
    method: Annotated[
        str | None, Option("svc or boosting: a model of the ORES bias study.", "NAME")
    ] = None
    use_author: Annotated[bool, Option("Also read anonymity, account age and rights.")] = False
    from_scratch: Annotated[bool, Option("Do not start from the shipped model.")] = False


class Evaluate(Score, Reverts):
    """Measure a model on labelled edits, or on a history's reverts."""


class Audit(Reverts, GroupAuditOptions):
    """Rescore the same edits as an anonymous editor, a newcomer, a veteran and an admin."""

    threshold: Annotated[
        float | None, Option("Flag from here, not from each model's own threshold.", "SCORE")
    ] = None


class Import(Options):
    pass


VERBS = Verbs(
    help="Find wiki edits that do damage. Reads MediaWiki XML exports, JSON Lines and live wikis.",
    score=Score,
    train=Train,
    evaluate=Evaluate,
    audit=Audit,
    importing=Import,
    other_audited="It can also be an ORES server, as https://HOST/v3/scores/WIKI.",
)
