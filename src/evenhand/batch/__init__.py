"""Scoring on several processes or machines, with the same results in the same order."""

from evenhand.batch.parallel import score_all

__all__ = ["score_all"]
