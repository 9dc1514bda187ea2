"""A study as it is stored, and as raters see it: a guide, and bare texts with no score or mark."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import msgspec
from msgspec import Struct
from sqlalchemy import Connection, Float, Integer, Row, Text, select

from evenhand.evidence import Block, Span
from evenhand.reviews import ReviewScorer
from evenhand.reviews.records import SENTIMENTS
from evenhand.service.refusals import NotFound
from evenhand.service.store import items
from evenhand.service.store.tables import Json, table
from evenhand.threads.model.branches import same_author, shape_of
from evenhand.threads.records import BranchLabel, Thread, holds_private

_EXAMPLES = 3

studies = table(
    "studies",
    id=Integer,
    source=Text,
    unit=Text,
    model=Text,
    least_seconds=Integer,
    guide=Json,
    created=Float,
)
study_cases = table(
    "study_cases",
    id=Integer,
    study=Integer,
    sheet=Integer,
    label=Text,
    text=Text,
    item=Integer,
    posts=Json,
)


class Choice(Struct, frozen=True):
    name: str
    examples: Sequence[str]


class Question(Struct, frozen=True):
    text: str
    choices: Sequence[Choice]


class Guide(Struct, frozen=True):
    """A label is the answer to each question, joined by ": "."""

    questions: Sequence[Question]
    way_out: str | None = None
    """A label that stands for an answer to all the questions."""

    def labels(self) -> list[str]:
        """Those that the model can give."""
        names = ([choice.name for choice in question.choices] for question in self.questions)
        return [": ".join(answers) for answers in product(*names)]


def spoken(label: BranchLabel) -> str:
    return label.replace("_", " ")


_BRANCHES: dict[BranchLabel, list[str]] = {
    "strong_agreement": ["That fixed it, thank you.", "I doubted this, but it does work."],
    "partial_agreement": ["Thanks, but now the second test fails.", "I'll try that tonight."],
    "neutral": ["There is more on this in chapter 4.", "I'm on version 2, if that matters."],
    "partial_disagreement": ["I don't follow the last step.", "Are you sure? That seems odd."],
    "strong_disagreement": ["I did that, and it still crashes.", "This is wrong."],
}
BRANCH_GUIDE = Guide(
    [
        Question(
            "By the last reply, where do people stand on the answer? The asker counts most.",
            [Choice(spoken(label), examples) for label, examples in _BRANCHES.items()],
        )
    ]
)
_SENTIMENTS = {
    "positive": ["Better than I had hoped."],
    "negative": ["A real letdown."],
    "neutral": ["Neither good nor bad."],
}


def review_guide(labeller: ReviewScorer) -> Guide:
    """The examples are seeds from end to end of each aspect's list, so as to hold both verdicts."""
    aspects = []
    for aspect in labeller.aspects:
        texts = [seed.text for seed in labeller.seeds if seed.aspect == aspect]
        texts = [text for text in texts if len(text) <= 120] or [min(texts, key=len)]
        aspects.append(Choice(aspect, texts[:: -(-len(texts) // _EXAMPLES)]))
    verdicts = [Choice(sentiment, _SENTIMENTS[sentiment]) for sentiment in SENTIMENTS]
    return Guide(
        [Question("What is it about?", aspects), Question("What is its verdict?", verdicts)],
        way_out="no opinion",
    )


class Study(Struct, frozen=True):
    id: int
    source: str
    unit: str
    model: str
    least_seconds: int
    guide: Guide
    created: float


def get(db: Connection, study: int) -> Study:
    if row := db.execute(select(studies).filter_by(id=study)).first():
        return msgspec.convert(dict(zip(Study.__struct_fields__, row, strict=True)), Study)
    raise NotFound(
        f"There is no study {study}. It may have been removed: open the list of studies."
    )


def of_study(db: Connection, study: Study) -> dict[int, Row[Any]]:
    return {row.id: row for row in db.execute(select(study_cases).filter_by(study=study.id))}


def blocks(db: Connection, case: Row[Any]) -> list[Block] | None:
    """None once the forum has hidden any of the posts that the model read, or made any private."""
    if case.text is not None:
        return [Block([Span(case.text)])]
    if (thread := items.record(db, case.item, Thread)) is None or holds_private(thread):
        return None
    shape = shape_of(thread)
    posts = {post.id: post for post in thread.posts if post.kind != "deleted"}
    if not posts.keys() >= set(case.posts):
        return None
    answer, *replies = (posts[each] for each in case.posts)
    question = f"{thread.title}\n{shape.opening.text}".strip()
    shown = [Block([Span(question)], "Question"), Block([Span(answer.text)], "Answer")]
    for reply in replies:
        who = "Answerer" if same_author(reply, answer) else "Someone else"
        shown.append(Block([Span(reply.text)], "Asker" if shape.by_asker(reply) else who, indent=1))
    return shown
