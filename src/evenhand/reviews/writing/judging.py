"""Words that praise or blame whatever they are said of."""

from evenhand.reviews.records import Sentiment
from evenhand.reviews.writing.grammar import word_set
from evenhand.reviews.writing.words import BREAK, NOT, words

_PRAISE = word_set(
    """affordable amazing attentive awesome bargain beautiful best brilliant charming clean
    comfortable comfy convenient cosy courteous cozy delicious delightful efficient enjoyed
    excellent exceptional fabulous fantastic favorite favourite flavorful flavourful fresh friendly
    gorgeous good great happy helpful impressed impressive incredible intuitive juicy liked love
    loved lovely nice outstanding perfect perfectly pleasant polite prompt quick reasonable
    recommend refreshing relaxing reliable spotless stunning sturdy superb tasty tender welcoming
    wonderful worth yummy"""
)
_BLAME = word_set(
    """annoying appalling arrogant avoid awful bad bland boring broke broken buggy burnt cold
    confusing cramped crashes dirty disappointed disappointing disgusting dismissive dreadful dry
    expensive filthy flavorless flavourless flimsy greasy gross hate hated horrible ignored
    inattentive inedible lukewarm mediocre moldy mouldy nasty nightmare noisy overcooked overpriced
    overrated poor rancid rotten rubbery rude sick slow smelly soggy stale tasteless terrible ugly
    uncomfortable undercooked unfriendly unhelpful unpleasant unreliable unsafe useless waste watery
    worst"""
)
_NEGATIONS = word_set(f"{NOT} never nothing hardly")


def judgements(text: str) -> set[Sentiment]:
    """The sentiments that the text puts into so many words. "Not fresh" is negative."""
    found, negated = set[Sentiment](), False
    for word in words(text):
        negated = word in _NEGATIONS or (negated and word not in (BREAK, "and", "but"))
        if word in _PRAISE or word in _BLAME:
            found.add("positive" if (word in _PRAISE) != negated else "negative")
    return found
