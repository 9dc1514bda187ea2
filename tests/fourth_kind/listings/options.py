"""What the verbs take."""

from typing import Annotated

from evenhand.options import GroupAuditOptions, Labelled, Option, Options, TrainOptions, Verbs


class Import(Options):
    skip_sold: Annotated[bool, Option("Leave out what is sold.", label="Skip what is sold")] = False


class Score(Import):
    """Rank listings by their probability of being a scam."""

    flag_from: Annotated[float, Option("Flag from here.", "SHARE", limits=(0, 1))] = 0.5


class Train(Import, TrainOptions):
    """Learn which words scams use."""


class Evaluate(Score, Labelled):
    """Measure a model on labelled listings."""


class Audit(Import, GroupAuditOptions):
    """Rescore the same listings as from a new seller and a known one."""


VERBS = Verbs(
    help="Find scams among classified listings.",
    score=Score,
    train=Train,
    evaluate=Evaluate,
    audit=Audit,
    importing=Import,
)
