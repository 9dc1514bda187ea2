from .evaluation import Evaluation, evaluate
from .kind import KIND
from .model.authors import AUTHOR_FEATURES, author_features
from .options import REVERT_WINDOW
from .readers.history import pair_revisions
from .readers.inputs import read_edits
from .readers.labels import read_spam, with_labels
from .records import Author, Edit, EditScore, Reason, Revision
from .scorer import EditScorer

__all__ = [
    "AUTHOR_FEATURES",
    "KIND",
    "REVERT_WINDOW",
    "Author",
    "Edit",
    "EditScore",
    "EditScorer",
    "Evaluation",
    "Reason",
    "Revision",
    "author_features",
    "evaluate",
    "pair_revisions",
    "read_edits",
    "read_spam",
    "with_labels",
]
