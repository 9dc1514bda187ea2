"""Forum threads: did this question really get resolved?"""

from evenhand.kind import Kind
from evenhand.threads import report
from evenhand.threads.clock import with_newest
from evenhand.threads.evaluation import Evaluation, evaluate
from evenhand.threads.readers import discourse_threads, read_threads
from evenhand.threads.records import BranchScore, Nudge, Post, Thread, ThreadScore
from evenhand.threads.rules import Rules
from evenhand.threads.scorer import ThreadScorer

KIND = Kind(
    name="threads",
    title="Threads that need staff",
    record_type=Thread,
    score_type=ThreadScore,
    scorer_type=ThreadScorer,
    read=read_threads,
    item=report.item,
    rows=report.rows,
    summary=report.ThreadSummary,
)

__all__ = [
    "KIND",
    "BranchScore",
    "Evaluation",
    "Nudge",
    "Post",
    "Rules",
    "Thread",
    "ThreadScore",
    "ThreadScorer",
    "discourse_threads",
    "evaluate",
    "read_threads",
    "with_newest",
]
