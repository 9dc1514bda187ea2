"""What the verbs take, for threads."""

from datetime import datetime, timedelta
from typing import Annotated

from evenhand.options import File, GroupAuditOptions, Labelled, Option, Options, TrainOptions, Verbs


class Import(Options):
    include_private: Annotated[
        bool, Option("Read private posts and staff whispers too.", label="Read private posts too")
    ] = False
    staff: Annotated[
        File | None, Option("Who is staff: names or ids, one a line or as a table.", "FILE")
    ] = None


class Score(Import):
    """Rank threads by their need for staff, and suggest nudges."""

    now: Annotated[
        datetime | None,
        Option("Waiting counts up to this time. By default, the input's newest post.", "TIME"),
    ] = None
    response_time: Annotated[
        timedelta | None,
        Option("A question that has waited longer is overdue. Default: 24h.", "DURATION"),
    ] = None
    rules: Annotated[File | None, Option("Nudge rules. See: evenhand threads rules", "TOML")] = None


class Train(Import, TrainOptions):
    """Adapt the shipped model to a forum's own labels, and say whether that helped."""

    method: Annotated[
        str | None, Option("A published method: forest, xgboost or bayes.", "NAME")
    ] = None


class Evaluate(Import, Labelled):
    """Measure whose turn it is beside a forum's own filters, and the labels of branches."""


class Audit(Import, GroupAuditOptions):
    """Rescore the same answers as from staff or a student, renamed, with many votes or none."""


class ShowRules(Options):
    """Print the default nudge rules, to edit and pass to --rules."""


VERBS = Verbs(
    help="Find the forum threads that are not really resolved. Reads exports of Stack Exchange, "
    "Discourse, Open edX, Ed, Piazza, Moodle, Reddit, GitHub and ConvoKit, and JSON Lines.",
    score=Score,
    train=Train,
    evaluate=Evaluate,
    audit=Audit,
    importing=Import,
    commands={"rules": ShowRules},
)
