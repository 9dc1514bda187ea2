"""What can be said of an aspect from its name and a verdict alone, with no fact of its own."""

import re

from evenhand.reviews.records import Sentiment

# The first few of each are offered to the model. The rest are accepted if it picks them itself.
_VERDICT_WORDS: dict[Sentiment, str] = {
    "positive": "great excellent good wonderful lovely fantastic nice enjoyable pleasant "
    "loved enjoyed liked happy pleased impressed",
    "negative": "disappointing poor bad letdown terrible awful unpleasant unhappy unsatisfactory",
    "neutral": "okay average acceptable fine alright",
}
_CUES = 4
_OWN_WORDS: dict[tuple[str, Sentiment], tuple[str, ...]] = {
    ("food", "positive"): ("delicious", "tasty"),
    ("prices", "positive"): ("reasonable", "fair", "good value", "affordable"),
    ("prices", "negative"): ("too high", "too steep", "poor value", "too expensive"),
    ("location", "negative"): ("inconvenient",),
}
_WHOLE = "overall experience"
_SUBJECTS = {
    **dict.fromkeys(["general", "overall", "other", "misc", "miscellaneous"], _WHOLE),
    **dict.fromkeys(["price", "pricing", "cost", "value"], "prices"),
}
_SYNONYMS = {"ambience": "atmosphere ambiance", "prices": "value", _WHOLE: "place"}


def subject(aspect: str) -> str:
    """What a sentence calls the aspect: "battery life" for "Battery_Life"."""
    name = " ".join(re.findall(r"[^\W_]+", aspect.lower())).removesuffix(" general")
    return _SUBJECTS.get(name, name)


def is_overall(aspect: str) -> bool:
    return subject(aspect) == _WHOLE


def names(aspect: str) -> str:
    """Every word that may stand for the aspect."""
    return f"{subject(aspect)} {_SYNONYMS.get(subject(aspect), '')}"


def cues(aspect: str, sentiment: Sentiment) -> list[str]:
    """A few different ways to give the verdict."""
    own = _OWN_WORDS.get((subject(aspect), sentiment), ())
    return [*own, *_VERDICT_WORDS[sentiment].split()][: max(_CUES, len(own) + 2 * (len(own) < 4))]


def verdict_words(aspect: str, sentiment: Sentiment) -> str:
    """Every word that gives the verdict and no reason for it: "poor", but not "slow"."""
    return " ".join([*_OWN_WORDS.get((subject(aspect), sentiment), ()), _VERDICT_WORDS[sentiment]])


def ask_about(aspect: str) -> str:
    if is_overall(aspect):
        return "What did you think overall?"
    return f"What did you think of the {subject(aspect)}?"


def ask_for_detail(aspect: str, sentiment: Sentiment) -> str:
    lead = {"positive": "What did you like about", "negative": "What was wrong with"}
    opening = lead.get(sentiment, "What did you notice about")
    return f"{opening} the {subject(aspect)}? One detail helps a reader."
