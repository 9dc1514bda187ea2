"""Turn a thread's standing into at most one nudge, whose quotations can only be read."""

import re
import unicodedata

from evenhand.evidence import shorten
from evenhand.text.language import is_english
from evenhand.threads.model import cues
from evenhand.threads.model.conversation import CONCERNS, Conversation
from evenhand.threads.model.prose import SIGNATURE, own_sentences, own_words, shows_output
from evenhand.threads.model.rules import PLACEHOLDER, Rule, Rules
from evenhand.threads.model.status import Standing
from evenhand.threads.records import Nudge, Post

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
            and rule.turn in (None, standing.turn)
            and me_too >= rule.min_me_too
            and (quiet_hours is None or least_hours <= quiet_hours <= rule.max_quiet_hours)
            and (rule.error_missing is None or rule.error_missing == _error_missing(talk, standing))
        ):
            return _write(rule, talk, standing)
    return None


def _left_alone(talk: Conversation, standing: Standing) -> bool:
    thread = talk.thread
    return bool(
        standing.status in ("resolved", None)
        or thread.kind == "announcement"
        or thread.closed
        # A question that is only a picture gives a nudge nothing to quote.
        or not (thread.title + talk.shape.opening.text).strip()
        # A nudge is public, and must not repeat or hint at what was said in private.
        or thread.private
        or any(post.private for post in thread.posts)
        or (standing.turn == "asker" and _staff_had_the_last_word(talk))
        or not is_english(own_words(talk.shape.opening.text[:OPENING_CHARACTERS]))
    )


def _staff_had_the_last_word(talk: Conversation) -> bool:
    """Whether staff wrote or endorsed a post that nobody questioned afterwards."""
    for exchange in talk.exchanges:
        for post in (*reversed(exchange.branch.replies), exchange.branch.answer):
            if post.endorsed or (post.staff and not talk.shape.by_asker(post)):
                return True
            if talk.stance(post) in CONCERNS:
                break
    return False


def _error_missing(talk: Conversation, standing: Standing) -> bool:
    if standing.post is not talk.shape.opening and not talk.shape.by_asker(standing.post):
        return False
    title = talk.thread.title if standing.post is talk.shape.opening else ""
    since = talk.shape.posts[talk.places[standing.post.id] + 1 :]
    texts = [title, standing.post.text, *(post.text for post in since if talk.shape.by_asker(post))]
    return cues.reports_failure(f"{title} {own_words(standing.post.text)}") and not any(
        shows_output(text) or cues.names_error(text) for text in texts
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
    posts = {"question": opening, "answer": standing.answer or opening, "point": standing.post}

    def words(part: str) -> str:
        if part == "point" and standing.passage and standing.passage.post == standing.post.id:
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
