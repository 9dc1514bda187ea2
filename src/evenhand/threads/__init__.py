"""Forum threads: did this question really get resolved?"""

from evenhand.kind import Kind
from evenhand.threads import report
from evenhand.threads.branches import newest_post
from evenhand.threads.evaluation import Evaluation, evaluate
from evenhand.threads.identity import content_of, identity_of
from evenhand.threads.readers import discourse_threads, read_threads, ties
from evenhand.threads.records import BranchScore, Nudge, Post, Thread, ThreadScore
from evenhand.threads.rules import Rules
from evenhand.threads.scorer import ThreadScorer
from evenhand.threads.verdicts import ThreadVerdict, handled

KIND = Kind(
    name="threads",
    title="Threads that need staff",
    record_type=Thread,
    score_type=ThreadScore,
    scorer_type=ThreadScorer,
    verdict_type=ThreadVerdict,
    identity=identity_of,
    content=content_of,
    read=read_threads,
    item=report.item,
    rows=report.rows,
    summary=report.ThreadSummary,
    active=newest_post,
    handled=handled,
    ties=ties,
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
    "newest_post",
    "read_threads",
]
