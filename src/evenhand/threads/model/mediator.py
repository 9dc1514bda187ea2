"""The one nudge that a thread gets: from the first rule that fits it and can be worded."""

from evenhand.threads.model.conversation import Conversation
from evenhand.threads.model.occasions import occasion
from evenhand.threads.model.prose import SIGNATURE
from evenhand.threads.model.quoting import point_of, question_of, quote
from evenhand.threads.model.rules import PLACEHOLDER, Rule, Rules
from evenhand.threads.model.status import Standing
from evenhand.threads.model.turns import Move
from evenhand.threads.records import Nudge


def nudge(
    talk: Conversation, standing: Standing, rules: Rules, *, me_too: int, quiet_hours: float | None
) -> Nudge | None:
    """`quiet_hours` is the time since the last post. None, for no times at all, passes any wait."""
    nudges = talk.shape.nudges
    if len(nudges) >= rules.max_nudges or not (found := occasion(talk, standing)):
        return None
    sent = {rule.name for rule in rules.rules if rule.was_sent(nudges)}
    subjects = {"question": talk.moves[0], "answer": found.answer, "point": found.point}
    for rule in rules.rules:
        least = max(rules.quiet_hours, rule.quiet_hours)
        most = min(rules.max_quiet_hours, rule.max_quiet_hours)
        if (
            rule.name not in sent
            and found.about in rule.about
            and rule.after_nudge == (talk.shape.posts[-1] in nudges)
            and (rule.status is None or standing.status in rule.status)
            and rule.turn in (None, "asker" if standing.status == "unconfirmed" else "answerer")
            and rule.error_missing in (None, found.error_missing)
            and me_too >= rule.min_me_too
            and (quiet_hours is None or least <= quiet_hours <= most)
            and (target := subjects[rule.reply_to])
            and (text := _worded(rule, talk, subjects))
        ):
            return Nudge(rule.name, target.post.id, f"{text.strip()}\n\n{SIGNATURE}")
    return None


def _worded(rule: Rule, talk: Conversation, subjects: dict[str, Move | None]) -> str | None:
    """The rule's first wording for which every quotation is to be had."""
    quotes = {}
    for name in set(PLACEHOLDER.findall(" ".join(rule.wordings))):
        opens = (move := subjects[name]) is talk.moves[0]
        if words := move and (question_of(talk.thread.title, move) if opens else point_of(move)):
            quotes[name] = quote(words)
    usable = (each for each in rule.wordings if quotes.keys() >= {*PLACEHOLDER.findall(each)})
    wording = next(usable, None)
    return wording and PLACEHOLDER.sub(lambda found: quotes[found[1]], wording)
