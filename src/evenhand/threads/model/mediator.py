"""The nudge rules that staff edit, and the one nudge, safe to post, that they give a thread."""

import os
import re
import tomllib
import unicodedata
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from evenhand.errors import Hint, InputError
from evenhand.evidence import shorten
from evenhand.files.json import plainly
from evenhand.registry import assets_of
from evenhand.text.language import is_english
from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.prose import SIGNATURE, own_sentences, own_words
from evenhand.threads.model.status import Standing
from evenhand.threads.records import Nudge, Post

Turn = Literal["asker", "answerer"]
DEFAULT_RULES = assets_of("threads") / "rules.toml"
PLACEHOLDER = re.compile(r"\{(\w*)\}")
_Subject = Literal["question", "answer", "point"]
Hours = Annotated[float, Meta(ge=0)]

OPENING_CHARACTERS = 1000
"""How far into a post we look for a sentence to name it by."""
TITLE_WORDS = 3
"""A shorter title, such as "Help", names no point."""

QUOTE_CHARACTERS = 140

_LINK = re.compile(r"\b(?:[a-z][a-z0-9+]{1,15}://|www\.)\S+", re.IGNORECASE)
_LABELLED_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MENTION = re.compile(r"(?<!\w)(?:@+|/?u/)\w[\w.-]*[,:]?")
# Look-alikes keep code such as a[i] < b legible, and mean nothing to Markdown, BBCode or HTML.
_INERT = str.maketrans(
    {mark: chr(ord(mark) + 0xFEE0) for mark in "@#<>[]{}*_~|\\&$^"}
    | {"`": "", "“": "'", "”": "'", '"': "'"}
)
# Forums turn bare domains into links, r/name into a link, and :word: into a picture.
_JOINTS = re.compile(r"(?<=\w)\.(?=[^\W\d])|:(?=\S)|(?<=\b[ru])/|/(?=/)")
_INERT_JOINTS = {".": "\u2024", ":": "\ua789", "/": "\u2215"}


class Rule(Struct, frozen=True, forbid_unknown_fields=True):
    """`rules.toml` explains each field."""

    name: str
    text: Annotated[str, Meta(min_length=1, max_length=1000)]
    reply_to: _Subject = "point"
    status: tuple[Literal["disputed", "open", "unconfirmed", "unanswered"], ...] | None = None
    turn: Turn | None = None
    error_missing: bool | None = None
    min_me_too: int = 0
    quiet_hours: Hours = 0
    max_quiet_hours: Hours = float("inf")
    after_nudge: bool = False

    def __post_init__(self) -> None:
        for name in PLACEHOLDER.findall(self.text):
            if name not in ("question", "answer", "point"):
                raise ValueError(f"{{{name}}} is not one of {{question}}, {{answer}}, {{point}}")


class Rules(Struct, frozen=True, forbid_unknown_fields=True):
    quiet_hours: Hours = 24
    max_nudges: int = 2
    rules: tuple[Rule, ...] = msgspec.field(name="rule", default=())

    def calling_staff(self) -> "Rules":
        """Rules that call staff to any open or disputed thread at once, in these rules' words."""
        calls = [rule for rule in (*self.rules, *Rules.load().rules) if rule.name == "call_staff"]
        plain = min(calls, key=lambda rule: (rule.min_me_too, rule.after_nudge))
        call = Rule(plain.name, plain.text, plain.reply_to, status=("disputed", "open"))
        return Rules(0, self.max_nudges, (call,))

    @classmethod
    def load(cls, path: str | os.PathLike[str] | None = None) -> "Rules":
        """The rules in a TOML file, or the defaults."""
        path = path or DEFAULT_RULES
        try:
            return msgspec.convert(tomllib.loads(Path(path).read_text("utf-8-sig")), cls)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from error
        except (ValueError, RecursionError, msgspec.ValidationError) as error:
            raise InputError(
                f"{path}: {plainly(error)}. It must be TOML in UTF-8.",
                Hint("For a file to start from, run: evenhand threads rules"),
            ) from error


def nudge(
    talk: Conversation, standing: Standing, rules: Rules, *, me_too: int, quiet_hours: float | None
) -> Nudge | None:
    """`quiet_hours` is the time since the last post. None, for no times at all, passes any wait."""
    if _left_alone(talk, standing) or len(talk.shape.nudges) >= rules.max_nudges:
        return None
    sent = {rule.name for rule in rules.rules if _was_sent(rule, talk)}
    after_nudge = talk.shape.posts[-1] in talk.shape.nudges
    for rule in rules.rules:
        least_hours = max(rules.quiet_hours, rule.quiet_hours)
        if (
            rule.name not in sent
            and rule.after_nudge == after_nudge
            and (rule.status is None or standing.status in rule.status)
            and rule.turn in (None, "asker" if standing.status == "unconfirmed" else "answerer")
            and me_too >= rule.min_me_too
            and (quiet_hours is None or least_hours <= quiet_hours <= rule.max_quiet_hours)
            and (rule.error_missing in (None, standing.move.vague > 0.5))
        ):
            return _write(rule, talk, standing)
    return None


def _left_alone(talk: Conversation, standing: Standing) -> bool:
    thread = talk.thread
    return bool(
        standing.status in ("resolved", "no_question", None)
        or thread.closed
        # A question that is only a picture gives a nudge nothing to quote.
        or not (thread.title + talk.shape.opening.text).strip()
        # A nudge is public, and must not repeat or hint at what was said in private.
        or thread.private
        or any(post.private for post in thread.posts)
        or (standing.status == "unconfirmed" and standing.move.post.staff)
        or not is_english(own_words(talk.shape.opening.text[:OPENING_CHARACTERS]))
    )


def _was_sent(rule: Rule, talk: Conversation) -> bool:
    """Told by the letters of the rule's own words, since forums restyle the punctuation."""
    if not talk.shape.nudges:
        return False
    parts = [_letters(part) for part in PLACEHOLDER.split(rule.text)[::2]]
    posted = (_letters(post.text) for post in talk.shape.nudges)
    return any(all(part in text for part in parts) for text in posted)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)


def _write(rule: Rule, talk: Conversation, standing: Standing) -> Nudge:
    opening = talk.shape.opening
    answers = [move.post for move in talk.moves if move.act in ("advice", "final_answer")]
    posts = {"question": opening, "answer": [opening, *answers][-1], "point": standing.move.post}

    def words(part: str) -> str:
        if part == "point" and standing.passage:
            return standing.passage.text
        title = talk.thread.title
        telling = posts[part] is opening and len(title.split()) >= TITLE_WORDS
        return title if telling else _gist(posts[part]) or title

    text = PLACEHOLDER.sub(lambda found: quote(words(found[1])), rule.text)
    return Nudge(rule.name, posts[rule.reply_to].id, f"{text.strip()}\n\n{SIGNATURE}")


def _gist(post: Post) -> str:
    """A post's first sentence that is more than a greeting."""
    sentences = own_sentences(post.text[:OPENING_CHARACTERS])
    texts = [post.text[sentence.start : sentence.end] for sentence in sentences]
    return next((text for text in texts if len(text) > 20), " ".join(texts) or post.text)


def quote(text: str) -> str:
    """One short line in quotation marks, with no mention, link or markup."""
    start = " ".join(unicodedata.normalize("NFKC", text[: QUOTE_CHARACTERS * 8]).split())
    visible = "".join(letter for letter in start if unicodedata.category(letter)[0] != "C")
    plain = _MENTION.sub("", _LINK.sub("(link)", _LABELLED_LINK.sub(r"\1", visible))).translate(
        _INERT
    )
    line = _JOINTS.sub(lambda joint: _INERT_JOINTS[joint[0]], plain)
    return f"“{shorten(line, QUOTE_CHARACTERS)}”"
