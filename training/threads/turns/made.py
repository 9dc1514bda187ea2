"""Threads put together from the posts of others, to teach what our sets seldom show."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from msgspec.structs import replace

from evenhand.threads import Post, Rules
from evenhand.threads.model.branches import same_author
from evenhand.threads.model.prose import SIGNATURE, own_sentences
from training.threads.turns.scripts import Script

BARE_CHARACTERS = 30


def made(scripts: Sequence[Script]) -> Iterator[Script]:
    """Real posts in the places where our sets, whose sites discourage it, seldom have them."""
    rng = random.Random(0)
    asked = [s for s in scripts if not s.held_out and s.source != "ubuntu" and s.codes[0][0] == "q"]
    real = [each for each in asked if each.source != "written"]
    replies = [(s, post, code) for s in asked for post, code in s.coded()[1:]]
    me_too = [_key(post, code) for _, post, code in replies if code[0] == "m"]

    def some(found: list[Script], count: int) -> list[Script]:
        return rng.sample(found, min(count, len(found)))

    # A stranger turns up with a question of their own.
    for script in some(asked, 1100):
        cut = script.coded()[: rng.choice([1, 1, 2, 3, 4])]
        text, act = rng.choice(real or asked).thread.posts[0].text, "_"
        if me_too and rng.random() < 0.4:
            text, act = f"{rng.choice(me_too)} {text}", "m"
        post = Post(id="made", author="a stranger", text=text)
        yield _script(script, [*cut, (post, act + ("U" if cut[-1][1][1] == "U" else "O"))])
    # It is a stranger, and not the asker, who finds that the answer fails or asks about it.
    doubts = [
        _script(s, [*s.coded()[:2], (replace(post, author="a stranger"), code)])
        for s in asked
        for post, code in s.coded()[2:3]
        if code[:2] in ("xD", "qO") and same_author(post, s.thread.posts[0])
    ]
    yield from some(doubts, 350)
    # The asker adds the solution to the question itself.
    edited = []
    for script in asked:
        opening = script.thread.posts[0]
        for (_, before), (post, code) in pairwise(script.coded()):
            alone = before[1] in "UD" or (post.parent == opening.id and not post.kind)
            fix = post.text if len(post.text) < 300 else _key(post, code)
            if code[:2] == "sR" and same_author(post, opening) and alone and len(fix) > 40:
                lead = rng.choice(["", "", "", "Edit: ", "EDIT: ", "Update: ", "UPDATE - "])
                whole = replace(opening, text=f"{opening.text}\n\n{lead}{fix}")
                edited.append(_script(script, [(whole, "sR")]))
                break
    yield from some(edited, 450)
    yield from _in_other_mouths(asked, rng)


def _in_other_mouths(asked: Sequence[Script], rng: random.Random) -> Iterator[Script]:
    """The same words mean one thing from the asker, and another from a helper or a stranger."""
    said: defaultdict[str, list[str]] = defaultdict(list)
    advised, solved = [], []
    for script in asked:
        coded = script.coded()
        for at, ((_, before), (post, code)) in enumerate(pairwise(coded), 2):
            by_asker = same_author(post, coded[0][0])
            if by_asker or code[0] == "w":
                said[code[:2]].append(post.text)
            if by_asker and before[:2] == "rC" and len(post.text) < BARE_CHARACTERS:
                said[f"bare {code[:2]}"].append(post.text)
            if at == 2 and code[:2] == "aC":
                advised.append((script, coded[:at]))
            if at < 6 and by_asker and code[:2] == "sR":
                solved.append((script, coded[:at]))
    praise = [text for text in said["sR"] if len(text) < 2 * BARE_CHARACTERS]
    questions = [text for text in said["qO"] if text.endswith("?") and len(text) < 200]
    wordings = (
        text for rule in Rules.load().rules if rule.name == "ask_asker" for text in rule.wordings
    )
    reminders = [f"{text.format(answer='“a b c”')}\n\n{SIGNATURE}" for text in wordings]

    def then(starts: list[Any], count: int, *posts: tuple[str, list[str], str]) -> Iterator[Script]:
        for script, coded in rng.sample(starts, min(count, len(starts))):
            who = {"asker": coded[0][0].author, "helper": coded[1][0].author}
            added = [
                (Post(id=f"made {n}", author=who.get(role, role), text=rng.choice(texts)), code)
                for n, (role, texts, code) in enumerate(posts)
            ]
            last = coded[-1][0].id if rng.random() < 0.5 else None
            yield _script(script, [*coded, *((replace(p, parent=last), c) for p, c in added)])

    yield from then(advised, 200, ("helper", praise, "cC"))
    yield from then(advised, 150, ("asker", praise, "sR"))
    for code in ("sR", "xD"):
        # The outcome comes last, after an account of the details.
        long = [
            f"{' '.join(rng.sample(said['dO'], 3))} {text}" for text in said[code] if len(text) < 80
        ]
        yield from then(advised, 120, ("asker", long, code))
    yield from then(solved, 250, ("stranger", questions, "qO"))
    yield from then(solved, 150, ("asker", said["xD"], "xD"))
    for role in ("asker", "stranger"):
        yield from then(solved, 250, (role, said["wO"], "wO"))
    for code in ("sR", "xD"):
        reply = "asker", said[f"bare {code}"], code
        yield from then(advised, 400, ("evenhand", reminders, "rC"), reply)


def _key(post: Post, code: str) -> str:
    offset = int(code[2:].rstrip("!") or 0)
    found = (each for each in own_sentences(post.text) if each.end > offset)
    return next((post.text[each.start : each.end] for each in found), post.text)


def _script(base: Script, coded: Sequence[tuple[Post, str]]) -> Script:
    posts = tuple(replace(post, created=None) for post, _ in coded)
    return Script("made", replace(base.thread, posts=posts), [code for _, code in coded])
