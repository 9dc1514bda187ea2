from .evaluation import Evaluation, evaluate
from .kind import KIND
from .model.rules import Rules
from .readers.inputs import discourse_threads, read_threads
from .readers.labels import with_labels
from .records import BranchScore, Nudge, Post, Thread, ThreadScore, newest_post
from .scorer import ThreadScorer
from .staff import with_staff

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
    "with_labels",
    "with_staff",
]
