"""What raters are asked, and the examples that are their only guide."""

from collections.abc import Sequence
from itertools import product

from msgspec import Struct

from evenhand.reviews import ReviewScorer
from evenhand.reviews.records import SENTIMENTS
from evenhand.threads.records import BranchLabel

NO_OPINION = "no opinion"
_EXAMPLES = 3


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
        NO_OPINION,
    )
