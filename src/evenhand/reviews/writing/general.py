"""What can be said of an aspect from its name and a verdict alone, with no fact of its own."""

import re

from evenhand.reviews.records import Sentiment

_ADJECTIVES: dict[Sentiment, tuple[str, ...]] = {
    "positive": ("great", "good", "excellent"),
    "negative": ("disappointing", "poor", "bad"),
    "neutral": ("okay", "average", "acceptable"),
}
_FEELINGS: dict[Sentiment, tuple[str, ...]] = {
    "positive": ("I liked", "I was happy with", "I was pleased with", "I was impressed with"),
    "negative": ("I was disappointed with", "I was unhappy with", "I was disappointed by"),
    "neutral": (),
}
# These suit only some aspects, so they are accepted if a model picks them, and never suggested.
_OTHER_WORDS: dict[Sentiment, str] = {
    "positive": "wonderful lovely fantastic nice enjoyable pleasant loved enjoyed",
    "negative": "terrible awful unpleasant unsatisfactory",
    "neutral": "fine alright",
}
_PRICE: dict[Sentiment, tuple[str, ...]] = {
    "positive": ("reasonable", "fair", "great"),
    "negative": ("too high", "unreasonable", "disappointing"),
    "neutral": _ADJECTIVES["neutral"],
}
_WHOLE = "overall experience"
_OF_THE_WHOLE = (
    "the overall experience was {word}",
    "it was {a} {word} experience overall",
    "I had {a} {word} experience overall",
)
_SUBJECTS = {
    **dict.fromkeys(["general", "overall", "other", "misc", "miscellaneous"], _WHOLE),
    **dict.fromkeys(["pricing", "cost"], "price"),
    "value": "value for money",
}
_SYNONYMS = {"ambience": "atmosphere", "ambiance": "atmosphere"}
_PLURAL = re.compile(r"(?:[^siu]s|\b(?:people|menus))$|\band\b")


def subject(aspect: str) -> str:
    """What a sentence calls the aspect: "battery life" for "Battery_Life"."""
    name = " ".join(re.findall(r"[^\W_]+", aspect.lower().replace("&", " and ")))
    name = name.removesuffix(" general").removesuffix(" miscellaneous") or aspect
    return _SUBJECTS.get(name, name)


def is_overall(aspect: str) -> bool:
    return subject(aspect) == _WHOLE


def names(aspect: str) -> list[str]:
    """Every way to call the aspect."""
    return list(filter(None, [subject(aspect), _SYNONYMS.get(subject(aspect))]))


def adjectives(aspect: str, sentiment: Sentiment) -> tuple[str, ...]:
    return (_PRICE if subject(aspect) in ("price", "prices") else _ADJECTIVES)[sentiment]


def clauses(aspect: str, sentiment: Sentiment) -> list[str]:
    """Ways to give the verdict and no reason for it: "poor", but not "slow"."""
    if is_overall(aspect):
        return [
            frame.format(word=word, a="an" if word[0] in "aeiou" else "a")
            for frame in _OF_THE_WHOLE
            for word in _ADJECTIVES[sentiment]
        ]
    found = []
    for name in names(aspect):
        link = "were" if _PLURAL.search(name.partition(" of ")[0]) else "was"
        found += [f"the {name} {link} {word}" for word in adjectives(aspect, sentiment)]
        found += [f"{feeling} the {name}" for feeling in _FEELINGS[sentiment]]
    return found


def verdict_words(aspect: str, sentiment: Sentiment) -> list[str]:
    """Every word that may give the verdict."""
    felt = [word for each in _FEELINGS[sentiment] for word in each.split() if len(word) > 4]
    tasty = ["delicious"] * ((subject(aspect), sentiment) == ("food", "positive"))
    own = " ".join(adjectives(aspect, sentiment) + _ADJECTIVES[sentiment]).split()
    return list(dict.fromkeys([*own, *tasty, *felt, *_OTHER_WORDS[sentiment].split()]))


def ask_about(aspect: str) -> str:
    if is_overall(aspect):
        return "What did you think overall?"
    return f"What did you think of the {subject(aspect)}?"


def ask_for_detail(aspect: str, sentiment: Sentiment) -> str:
    lead = {"positive": "What did you like about", "negative": "What was wrong with"}
    opening = lead.get(sentiment, "What did you notice about")
    return f"{opening} the {subject(aspect)}? One detail helps a reader."
