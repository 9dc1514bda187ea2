"""One page design for every kind, and the other files that scores are written to."""

from evenhand.reports.outputs import write_scores

__all__ = ["write_scores"]
