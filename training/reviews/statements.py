"""Short statements made from frames, so that every turn of phrase meets every aspect.

A small encoder learns "could not have been better" and "could have been better" only from many
examples that differ in little else.
"""

import random

from training.reviews.passages import SIGNS, Clause, Domain, Passage

_OVERALL = ("general", "overall", "course", "airline", "restaurant")
_WORDS = {
    "good": "great, excellent, good, amazing, nice, fantastic, perfect, superb, outstanding, "
    "terrific, lovely, impressive, awesome, brilliant, top notch, first rate, exceptional, "
    "wonderful, flawless, stellar, incredible, solid, decent, phenomenal, impeccable, fabulous",
    "bad": "terrible, poor, awful, bad, disappointing, horrible, mediocre, lousy, dreadful, "
    "subpar, appalling, abysmal, underwhelming, atrocious, shoddy, pathetic, lacking, dismal, "
    "unacceptable, rubbish, lame, inconsistent, inadequate, second rate, frustrating, annoying",
    "joy": "a delight, a pleasure, a dream, a highlight, a big plus, a winner, a pleasant surprise",
    "woe": "a joke, a nightmare, a disaster, a letdown, a problem, a mess, a pain, an issue",
    "very": "very, really, so, quite, pretty, absolutely, just, simply, truly, rather",
}
_PLAIN = {
    "+": "{good} {it} | the {it} {is} {good} | {it} {is} {very} {good} | the {it} {is} {joy}",
    "-": "{bad} {it} | the {it} {is} {bad} | {it} {is} {very} {bad} | the {it} {is} {woe}",
    "=": "the {it} {is} ok | {it} {is} average | the {it} {is} neither good nor bad",
}
_TURNED = {
    "+": "loved the {it} | no complaints about the {it} | i like the {it} | can't fault the {it} | "
    "the {it} could not have been better | the {it} couldn't be more {good} | "
    "the {it} {is} not {bad} at all | the {it} {is} never {woe} | the {it} did not disappoint | "
    "i have had no problems with the {it} | you can't beat the {it} | the {it} {is} second to none"
    " | i was worried about the {it} but needn't have been | the best thing {is} the {it} | "
    "the {it} {is} better than i expected | i have never seen better {it} | pros: {it} | "
    "nothing {bad} to say about the {it} | the {it} {is} nothing short of {good} | "
    "couldn't ask for better {it} | i expected {bad} {it} and was proved wrong | "
    "five stars for the {it} | the {it} {is} far from {bad} | the {it} blew me away | "
    "{it} {good} | {it} love it | {it} happy | {it}: {good} | {it}: 5/5 | {it} 10/10 | {it} 9/10 | "
    "i wouldn't change a thing about the {it} | the {it} {is} out of this world | "
    "i can't get over how {good} the {it} {is}",
    "-": "not happy with the {it} | {it} could be better | i hate the {it} | cons: {it} | "
    "the {it} could have been more {good} | the {it} could not have been worse | "
    "the {it} {is} not {very} {good} | the {it} {is} hardly {good} | the {it} {is} rarely {good} | "
    "i wish the {it} had been better | i expected more from the {it} | the {it} {is} far from "
    "{good} | my only complaint {is} the {it} | the one thing i would change {is} the {it} | "
    "the {it} left a lot to be desired | i have seen better {it} | the {it} {is} anything but "
    "{good} | the {it} used to be {good} | the {it} {is} supposed to be {good}, but no | "
    "i have had nothing but trouble with the {it} | they need to work on the {it} | "
    "{it} {bad} | {it} awful | {it} disappointing | {it}: {bad} | {it}: 1/5 | {it} 2/10 | "
    "don't expect {good} {it} | the {it} {is} not as {good} as i had hoped | "
    "if you want {good} {it}, look elsewhere | i took off a star for the {it} | "
    "so much for {good} {it} | the {it} {is} passable at best | i wouldn't call the {it} {good}",
}


def statement(domain: Domain, rng: random.Random) -> Passage:
    """A passage such as "great food and service", from the aspects' own descriptions."""
    [sign] = rng.choices("+-=", [10, 10, 1])
    plain = sign == "=" or rng.random() < 0.4
    choices = [aspect for aspect in domain.aspects if aspect not in _OVERALL]
    count = rng.choice([1, 2, 2, 2, 3] if plain else [1, 1, 1, 2])
    aspects = rng.sample(choices, min(len(choices), count))
    *others, last = [
        rng.choice([aspect.replace("_", " "), *domain.aspects[aspect][:2]]) for aspect in aspects
    ]
    words = {name: rng.choice(each.split(", ")) for name, each in _WORDS.items()}
    words["it"] = f"{', '.join(others)} and {last}" if others else last
    words["is"] = rng.choice(["were", "are"] if others else ["was", "is"])
    frame = rng.choice((_PLAIN if plain else _TURNED)[sign].split(" | "))
    labels = tuple((aspect, SIGNS[sign]) for aspect in aspects)
    return (Clause(f"{frame.format_map(words)}.", labels),)
