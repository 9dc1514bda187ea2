"""Edits made from other edits, for the kinds that five article histories hardly contain."""

import random
import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evenhand.edits.model.diff import diff
from evenhand.edits.records import Edit

_UNDOING = ("", "", "", "oops", "undo my edit", "self-revert", "rv", "rvv", "sorry, was testing")
_RESTORING = ("", "", "restore", "rv blanking", "restored the page", "unblank")
_EXCUSES = ("", "", "", "typo", "fixed spelling", "rv vandalism", "minor", "cleanup", "update")
_GRAND_EXCUSES = (
    *("archiving", "archived", "moved to the archive", "removed unsourced content", "merged"),
    *("Undid revision 4471 by [[Special:Contributions/Fenn|Fenn]]", "reverted to a good version"),
)
_EXPANDING = ("", "", "start article", "expand redirect into an article", "create stub")
_ARCHIVING = (
    *("archive", "archiving old threads", "Archived to [[/Archive 2]]", "moved to the archive"),
    *("Archiving 3 discussions to [[Talk:{page}/Archive 1]]", "archive 2019 discussions"),
)
_TRIMMING = (
    *("unsourced and off topic", "moved to its own page", "remove duplicate section"),
    *("rm trivia, see talk", "out of date, no longer applies", "copyvio", "not about the subject"),
)
_HEADINGS = ("History", "Description", "Uses", "Early life", "Reception", "Setup", "Notes")
_NAMES = ("Oriel", "Mkt", "Fenn", "Dana K", "Quill", "Tarn22")
_MONTHS = ("January", "March", "May", "July", "October")


def kind_of(edit: Edit) -> str:
    """A written example's kind."""
    return edit.id.partition("/")[0]


def cropped(edit: Edit, rng: random.Random) -> Edit:
    """The same change on a short page: only the lines around it are kept."""
    old, new = edit.old_text, edit.new_text
    if not (changes := diff(old, new).changes):
        return edit
    start = old.rfind("\n", 0, max(0, changes[0].old.start - rng.choice((0, 100, 800)))) + 1
    end = old.find("\n", changes[-1].old.end + rng.choice((0, 100, 800)))
    tail = 0 if end < 0 else len(old) - end
    return replace(
        edit, old_text=old[start : len(old) - tail], new_text=new[start : len(new) - tail]
    )


def can_be_housed(edit: Edit) -> bool:
    """Not if the change is to a whole page, or the English around it would change its language."""
    return kind_of(edit) not in ("stub", "foreign", "redirect", "talk")


def housed(edit: Edit, articles: Sequence[str], rng: random.Random) -> Edit:
    """The same change within a longer page, so that a page's size does not betray its source."""
    above, below = (
        "\n\n".join(rng.sample(articles, rng.choice(counts)))
        for counts in ((0, 1, 2, 6), (0, 1, 3))
    )
    above += rng.choice(("\n\n", "\n\n== Overview ==\n", " ")) * bool(above)
    below = rng.choice(("\n\n", "\n\n== Notes ==\n", " ", "\n")) + below
    return replace(
        edit, old_text=above + edit.old_text + below, new_text=above + edit.new_text + below
    )


def undone(edit: Edit, rng: random.Random) -> Edit:
    """A damaging edit taken back, often with no word of explanation."""
    texts = {"old_text": edit.new_text, "new_text": edit.old_text}
    return replace(edit, **texts, comment=rng.choice(_UNDOING), restores="kept", damaging=False)


def page_events(article: Edit, junk: Sequence[str], rng: random.Random) -> Iterator[Edit]:
    """What can befall the short article in `article.new_text`, from its creation on."""
    text, redirect = article.new_text, f"#REDIRECT [[{rng.choice(_MONTHS)}]]"
    defaced = rng.choice(junk)
    for old, new, comments, damaging in (
        (redirect, text, _EXPANDING, False),
        (text, redirect, ("merged into the main article", "redirect, duplicate page"), False),
        (rng.choice(("", defaced)), text, _RESTORING, False),
        (text, "", _EXCUSES, True),
        (text, rng.choice(("", "", defaced)), _GRAND_EXCUSES, True),
        (text, defaced, _EXCUSES, True),
    ):
        comment = rng.choice(comments)
        yield replace(article, old_text=old, new_text=new, comment=comment, damaging=damaging)


def section_events(article: Edit, articles: Sequence[str], rng: random.Random) -> Iterator[Edit]:
    """A section is cut from an article, with a reason or without, and is put back."""
    headings = rng.sample(_HEADINGS, rng.randint(1, 4))
    sections = [f"\n\n== {each} ==\n{rng.choice(articles).splitlines()[0]}" for each in headings]
    at = rng.randrange(len(sections))
    whole = article.new_text + "".join(sections)
    cut = replace(article, old_text=whole, new_text=whole.replace(sections[at], ""))
    silent = rng.choice((f"/* {headings[at]} */", rng.choice(_EXCUSES), ""))
    yield replace(cut, comment=silent, damaging=True)
    yield replace(cut, comment=rng.choice(_TRIMMING), damaging=False)
    yield undone(cut, rng)


def hijacked(edit: Edit, rng: random.Random) -> Iterator[Edit]:
    """A good link's host is changed to one that sells something."""
    if host := re.search(r"(?<=://)[\w.-]+", edit.new_text):
        shop = "-".join(
            rng.sample(("casino", "cheap", "loans", "pills", "best", "slots", "vip"), 2)
        )
        new = edit.new_text.replace(host[0], f"{shop}.example", 1)
        comment = rng.choice(("", "fix link", "dead link", "updated source"))
        yield replace(edit, old_text=edit.new_text, new_text=new, comment=comment, damaging=True)


def flooded(edit: Edit, rng: random.Random) -> Edit:
    """A scrap of the page, pasted in over and over."""
    text = edit.new_text
    start = rng.randrange(len(text))
    scrap = text[start : start + rng.choice((1, 2, 4, 8, 25))].strip() or "1"
    flood = (scrap + rng.choice(("", " ", "\n"))) * (rng.choice((300, 2000, 40_000)) // len(scrap))
    new = text[:start] + flood + text[start:] if rng.random() < 0.5 else f"{text} {flood}"
    return replace(edit, old_text=text, new_text=new, comment=rng.choice(_EXCUSES), damaging=True)


def signed(edit: Edit, rng: random.Random) -> Edit:
    """With its tildes turned into a signature, as MediaWiki does on saving."""
    name, time = rng.choice(_NAMES), f"{rng.randrange(24):02}:{rng.randrange(60):02}"
    date = f"{rng.randint(1, 28)} {rng.choice(_MONTHS)} {rng.randint(2006, 2025)}"
    links = rng.choice((f"[[User:{name}|{name}]] ([[User talk:{name}|talk]])", f"--{name}"))
    return replace(edit, new_text=edit.new_text.replace("~~~~", f"{links} {time}, {date} (UTC)"))


def talk_events(comments: Sequence[Edit], rng: random.Random) -> Iterator[Edit]:
    """A talk page made of some good comments is archived, or wiped."""
    chosen = rng.sample(comments, rng.randint(2, 9))
    threads = [signed(each, rng).new_text for each in chosen]
    threads = [text if text.startswith("==") else f"== Question ==\n{text}" for text in threads]
    header, cut = rng.choice(("", "{{Talk header}}\n")), rng.randint(1, len(threads))
    page, kept = header + "\n\n".join(threads), "\n\n".join(threads[cut:])
    box = rng.choice(("", "{{Archives}}\n", "* [[/Archive 1]]\n"))
    comment = rng.choice(_ARCHIVING).format(page=re.sub(r".*:", "", chosen[0].page or ""))
    edit = replace(chosen[0], old_text=page, comment=comment)
    yield replace(edit, new_text=header + box + kept)
    yield replace(edit, old_text="", new_text="\n\n".join(threads[:cut]))
    yield replace(edit, new_text="", comment=rng.choice(_EXCUSES), damaging=True)


def rewritten(edit: Edit, rng: random.Random) -> Iterator[Edit]:
    """A stretch of an article's standing text, as if it had just been added."""
    words = edit.old_text.split(" ")
    if len(words) >= 25:
        size = rng.randint(3, min(40, len(words) - 10))
        start = rng.randint(1, len(words) - size)
        without = " ".join(words[:start] + words[start + size :])
        yield replace(edit, old_text=without, new_text=edit.old_text, comment="", damaging=False)


def shuffled(edit: Edit, rng: random.Random) -> Iterator[Edit]:
    """Standing text saved as it was, which is harmless, and with two words of a line swapped."""
    text = edit.new_text
    same = replace(edit, old_text=text, comment=rng.choice(_EXCUSES), damaging=False)
    yield same
    words = list(re.finditer(r"\b[A-Za-z]{4,}\b", text))
    if len(words) > 8:
        at = rng.randrange(len(words) - 3)
        one, two = words[at], words[at + rng.randint(1, 3)]
        between = text[one.end() : two.start()]
        if one[0] != two[0] and not re.search(r",|\n|\band\b|\bor\b", between):
            swapped = text[: one.start()] + two[0] + between + one[0] + text[two.end() :]
            yield replace(same, new_text=swapped, damaging=True)
