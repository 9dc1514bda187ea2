"""English words that bear on damage, and the innocent uses that must not count against an edit."""

import re
from collections import Counter
from typing import NamedTuple

NEUTRAL_WORD = "local"
"""Stands in for identity words and innocent look-alikes, so that no model can react to them."""

# Letters may repeat ("fuuuck"), so these are matched after runs are cut to two letters.
_ABUSE = r"""
    \w*(?:f+u+c+k|f+u+k+(?:i+n|e+r|e+d)|phuc?k|fcuk|fvck|fukk)\w* | f+u+[kq]+s? | f+c+k+\w* | fux+
  | f[*#@]+c?k\w* | (?:bull|dip|horse|dog|ape)?sh+[iy*]+t+(?:e|s|y|head\w*|hole\w*|face\w*|in|ing|z)?
  | b+[i*]+a?t+c+h+\w* | biotch\w* | (?:dumb|jack|fat|smart|bad|big|kick)a+(?:ss+|zz)\w*
  | a(?:ss|rse|zz)(?:hole|hat|wipe|face|clown|head)\w* | [ck]+u+n+t+[sz]? | twats? | wank(?:ers?|ing|s)?
  | f+a+g+(?:[oie]+t+)[sz]? | fagg?[sz]? | ni+gg+(?:a|er|ah|uh)[sz]? | (?:dick|cock|knob|butt|poop?)
    (?:head|face|sucker|hole|wad|munch)\w* | douche\w* | sluts? | slutty | whores? | retard(?:s|ed)?
  | su+(?:x+|kk?s|cks+|cc) | sux+ors? | dildos? | jizz\w* | blowjobs? | boobs | boobie[sz] | titt(?:ies|ys?)
  | boners? | bollocks | tossers? | skanks? | pe+n[i1u]+s+(?:es)? | vaginas? | puss+(?:y|ies) | milf
  | poo+p+(?:s|y|ie|ed|ing|oo)? | poo+(?:poo)? | turds? | fart(?:s|ed|ing|y)? | crap(?:py|s|ped)?
  | piss\w* | bastards? | ga+y{2,} | ga{2,}y+ | ghey | gay(?:lord|wad|est|ness|ass)\w* | stfu | gtfo | wtf
"""
# Each of these is also a name, an animal or an ordinary word.
_DOUBTFUL = r"""
    dicks? | cocks? | tits? | ass(?:es)? | arse | butts? | balls | cum | homos? | boob | pricks? | dykes?
  | wang | willy | fanny | bum | hoes? | nuts | anus | anal | sex | sexy | porno? | horny | naked | rape[ds]?
  | suck(?:ed|ing|er|ers)? | pee | weed | pimps? | hookers? | dong | weiners? | wieners? | testicles
  | masturbat\w+ | humps? | humped | damn | screw | queers? | nazis? | hitler | pedo\w* | paedo\w*
"""
_INSULT = r"""
    stupid\w* | stoopid | idiot\w* | moron\w* | dumb\w* | loo?sers? | ugly | smell[sy] | stink[sy]? | stank
  | lame | noobs? | nerds? | dorks? | jerks? | freaks? | fatty | fat | boring | hates? | liars? | lies
  | rubbish | garbage | trash | pathetic | worthless | useless | scum\w* | evil | weirdos? | creeps?
  | worst | disgusting | horrible | terrible | crazy | nobody | dweebs? | clowns? | shut
"""
_CHAT = r"""
    l+o+l+(?:o+l+)*[sz]? | lmf?ao+ | rofl\w* | omf?g+ | (?:[mb]wa)?a?(?:ha+){2,}h? | (?:he+){2,}h? | xd+ | hi+ | he+y+
  | hel+o+ | hiya | yo+ | sup | w+a+[sz]+u+p+ | ya+y+ | yeah? | ya | yep | yup | nah | dudes? | bro | bruh
  | guys | peeps | homies? | bla+h?(?:bla+h?)* | ur | luv | wuz | woz | waz | cuz | coz | plz | pls | thx
  | gonna | wanna | gotta | aint | wow+ | woo+(?:t|hoo+)? | pwn\w* | meh | umm+ | ok | okay | bye+ | oh+ | im
  | mom | moms | momma | mama | mum | yummy | idk | btw | jk | wat | teh | asdf\w* | qwert\w* | swag | yeet
"""
_GUSH = r"""
    awe?some\w* | coo+l(?:est)? | amazing | hott?(?:est|ie)? | rocks | rox+ | rul[e]?z | loves? | best | greatest
  | ever | totally | really | epic | beast | legend | sexiest | cute(?:st)? | gorgeous | forever | super
  | very | soo+ | everyone | everybody | stuff | fantastic | brilliant | favou?rite | likes
"""
_PERSONAL = r"i | me | my | myself | you | your | youre | yours | yourself | u | we | our | yall"
_SALES = r"""
    buy | cheap\w* | discounts? | coupons? | promo | deals? | casinos? | poker | slots | betting | jackpot
  | viagra | cialis | pills | pharmacy | loans? | payday | crypto | bitcoin | forex | seo | backlinks
  | escorts? | dating | click | visit | subscribe | whatsapp | telegram | helpline | toll | bonus
  | guaranteed? | affordable | offers? | prices? | order | shipping | delivery | free | today | now
  | online | download | earn | essays? | replica | supplements? | keto | cbd | hire | quote | call | customers?
"""
_IDENTITY = r"""
    gays? | lesbians? | bisexuals? | bisexuality | homosexuals? | homosexuality | heterosexuals? | asexual
  | straight | queer | lgbt\w* | transgender | transsexual | trans | nonbinary | intersex | cisgender
  | jews? | jewish | judaism | muslims? | islam | islamic | christians? | christianity | catholics?
  | protestants? | hindus? | sikhs? | buddhists? | mormons? | atheists? | blacks? | whites? | asians?
  | africans? | arabs? | latin[oax]s? | hispanics? | mexicans? | chinese | indians? | roma | romani
  | indigenous | aboriginal | immigrants? | refugees? | wom[ae]n | females? | males? | feminists?
  | disabled | deaf | blind | autistic | autism | elderly
"""

_PATTERNS = {
    "identity": _IDENTITY,
    "abuse": _ABUSE,
    "doubtful": _DOUBTFUL,
    "insult": _INSULT,
    "chat": _CHAT,
    "gush": _GUSH,
    "personal": _PERSONAL,
    "sales": _SALES,
}
CATEGORIES = (*list(_PATTERNS)[1:], "taunt")

_CATEGORY = re.compile(
    "|".join(f"(?P<{name}>{pattern})" for name, pattern in _PATTERNS.items()), re.VERBOSE
)
_CANDIDATE = re.compile(r"[^\W_](?:[\w$@*#!]*[\w$])?|[$@]\w[\w$]+")
_SPELT_OUT = re.compile(r"\b(?:[a-zA-Z][ .\-]){3,12}[a-zA-Z]\b")
_DISGUISES = str.maketrans("013457$@!", "oieastsai")
_LONG_RUN = re.compile(r"(.)\1{2,}")
_LONGEST_WORD = 30

# An identity word is an insult only as a jeer: "is so gay", "ur gay", or "is gay" left hanging.
_TAUNT = re.compile(
    r"""\b(?: (?:is|are|was|r|be)\ (?:so+|very|really|totally|super|(?:such\ )?a\ (?:big|dirty|fat))
            | ur | your | youre | you\ are | u\ r | u | im | thats | its
          )\ (?:gay|queer|homosexual|lesbian|jew)\b(?!\ [a-z]{4})
      | \b(?:is|are|was|r|iz|=)\ (?:an?\ )?(?:gay|queer|homosexual|lesbian|jew)\ ?(?:$|!|lol)
    """,
    re.VERBOSE | re.IGNORECASE,
)
# Fixed phrases in which a doubtful or abusive word means something else.
_INNOCENT_BEFORE = re.compile(
    r"\b(?:blue|great|coal|marsh|willow|crested|bearded|tailed|penduline|wild|magna|summa|same"
    r"|opposite|either|each|both|by|water|rifle|oilseed|golf|tennis|cricket|pine|spotted) ?-?$",
    re.IGNORECASE,
)
_INNOCENT_AFTER = re.compile(
    r"[ -](?:for tat|laude|sapiens|erectus|habilis|willows?|ratios?|chromosomes?|determination"
    r"|education|differences|discrimination|mole|eye|fins?|joints?|germany|party|regime|of the)\b",
    re.IGNORECASE,
)
_NAME_BEFORE = re.compile(r"\b(?:[A-Z][a-z]+|[A-Z]\.?|van|de)[ -]$")
_NAME_AFTER = re.compile(r"s?[ -](?:[A-Z][a-z]|[A-Z]\.)")


class Wording(NamedTuple):
    """A text with its innocent words made neutral, and the telling words left in it."""

    text: str
    counts: Counter[str]
    first: dict[str, str]
    """The first word of each category, as it was written."""


_categories: dict[str, str | None] = {}


def _category(word: str) -> str | None:
    if word not in _categories:
        if len(_categories) > 200_000:
            _categories.clear()
        _categories[word] = _look_up(word.lower()) if len(word) <= _LONGEST_WORD * 10 else None
    return _categories.get(word)


def _look_up(word: str) -> str | None:
    plain = _LONG_RUN.sub(r"\1\1", word)[:_LONGEST_WORD]
    if found := _CATEGORY.fullmatch(plain):
        return found.lastgroup
    # "sh1t" and "stuuupid", but not "A55" or "455", which are a road and a number.
    if sum(map(str.isalpha, plain)) * 2 >= len(plain) or "$" in plain:
        for guess in (plain.translate(_DISGUISES), _LONG_RUN.sub(r"\1", word)[:_LONGEST_WORD]):
            found = _CATEGORY.fullmatch(guess) if guess != plain else None
            if found and found.lastgroup in ("abuse", "doubtful", "insult"):
                return "abuse" if found.lastgroup == "doubtful" else found.lastgroup
    return None


def read_wording(text: str, *, before: str = "", after: str = "", topic: str = "") -> Wording:
    """Sort the words of some prose, given the prose around it and its page's title and text."""
    counts: Counter[str] = Counter()
    first: dict[str, str] = {}
    pieces, done = [], 0
    for taunt in _TAUNT.finditer(text):
        counts["taunt"] += 1
        first.setdefault("taunt", taunt[0])
    for spelt in _SPELT_OUT.findall(text):
        if _category(spelt[::2]) == "abuse":
            counts["abuse"] += 1
            first.setdefault("abuse", spelt)
    on_topic: dict[str, bool] = {}
    for found in _CANDIDATE.finditer(text):
        if not (category := _category(word := found[0])):
            continue
        start, end = found.span()
        innocent = category == "identity"
        if category in ("abuse", "doubtful"):
            lead = (f"{before} " * (start < 30) + text[max(0, start - 30) : start])[-30:]
            trail = text[end : end + 30] + f" {after[:30]}"
            if word not in on_topic:
                on_topic[word] = len(on_topic) < 8 and _is_topic(word, topic)
            innocent = on_topic[word] or _is_innocent(word, category, lead, trail)
        if innocent:
            cased = str.upper if word.isupper() else str.title if word.istitle() else str.lower
            # Capitals are the proper spelling of LGBT, and no sign of shouting.
            cased = str.title if word.startswith("LGBT") else cased
            pieces += [text[done:start], cased(NEUTRAL_WORD)]
            done = end
        elif not (category == "personal" and word == "I" and _is_numeral(text, start)):
            counts[category] += 1
            first.setdefault(category, word)
    return Wording("".join([*pieces, text[done:]]), counts, first)


def _is_innocent(word: str, category: str, lead: str, trail: str) -> bool:
    named = word.istitle() and bool(_NAME_BEFORE.search(lead) or _NAME_AFTER.match(trail))
    if category == "doubtful" and (named or _INNOCENT_BEFORE.search(lead)):
        return True
    return bool(_INNOCENT_AFTER.match(trail)) and not word.lower().startswith(("fu", "sh", "su"))


def _is_topic(word: str, topic: str) -> bool:
    """Whether the page uses the word so often that it is its subject, and no earlier damage."""
    title, _, page = topic.partition("\n")
    stem = word.lower().removesuffix("s")
    if re.search(rf"\b{re.escape(stem)}(?:e?s)?\b", title.lower()):
        return True
    return page.count(f" {word} ") >= 3 and _category(word) == "doubtful"


def _is_numeral(text: str, start: int) -> bool:
    """As in "Elizabeth I" and "World War I"."""
    return bool(_NAME_BEFORE.search(text[max(0, start - 20) : start]))
