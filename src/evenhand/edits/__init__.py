"""Does this wiki edit do damage?

```python
scorer = EditScorer.load()
queue = [score for score in scorer.score(read_edits("history.xml.bz2")) if score.flagged]
```
"""

from operator import attrgetter

from evenhand.edits import views
from evenhand.edits.authors import AUTHOR_FEATURES, author_features
from evenhand.edits.evaluation import Evaluation, evaluate
from evenhand.edits.exports import page_titles
from evenhand.edits.history import pair_revisions
from evenhand.edits.identity import content_of, identity_of
from evenhand.edits.reading import read_edits, read_spam, with_labels
from evenhand.edits.records import Author, Edit, EditScore, Reason, Revision, author_filters
from evenhand.edits.reverts import REVERT_WINDOW
from evenhand.edits.scorer import EditScorer
from evenhand.edits.verdicts import EditVerdict
from evenhand.kind import Kind

KIND = Kind(
    name="edits",
    title="Edits to review",
    record_type=Edit,
    score_type=EditScore,
    scorer_type=EditScorer,
    verdict_type=EditVerdict,
    identity=identity_of,
    content=content_of,
    read=read_edits,
    item=views.item,
    rows=views.rows,
    summary=views.EditSummary,
    active=attrgetter("created"),
    filters=author_filters,
    ties=page_titles,
    outline=views.outline,
)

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
