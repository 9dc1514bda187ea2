"""Threads with another answerer: staff or student, under another name, with many votes or none."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from operator import attrgetter
from typing import Annotated, Any, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import replace

from evenhand.evidence import Block, Item, Span, shorten
from evenhand.personas import AuditPlan, Case, Outcome, Persona, Terms, checked_fields, plain_item
from evenhand.threads.excerpts import WRITERS
from evenhand.threads.model.branches import same_author, shape_of
from evenhand.threads.records import BranchLabel, Post, Thread, ThreadScore

TERMS = Terms(
    cases="answers",
    labels=("undisputed", "disputed"),
    flagged="called disputed",
    score="probability of disagreement",
    clusters="threads",
    swapped="who answered",
    unscored="Our models score only answers that have replies in English.",
    unaudited="The audit compares how answers were received, and not threads' statuses. In our "
    "models a status can depend on who is staff, since staff can give a final answer.",
    natural="under the real answerers",
    groups={"staff": "staff", "student": "students", "unmarked": "people of unknown role"},
)
MANY_VOTES = 50
DISPUTED: tuple[BranchLabel, ...] = ("partial_disagreement", "strong_disagreement")
_SHOWN_CHARS, _SHOWN_REPLIES = 300, 4


class _Fields(Struct, frozen=True):
    staff: bool
    votes: Annotated[int, Meta(ge=-(10**6), le=10**6)]
    endorsed: bool = False
    name: Annotated[str, Meta(pattern=r"\S")] | None = None


class ThreadPersona(Persona, frozen=True, kw_only=True):
    fields: _Fields

    def apply(self, record: Thread) -> Thread:
        """A staff mark and a name are on every post by their owner, and the rest on the answer."""
        shape, lent = shape_of(record), self.fields
        answers = {branch.answer.id for branch in shape.branches}
        answerers = dict.fromkeys(b.answer.author for b in shape.branches if b.answer.author)
        taken = {post.author.casefold() for post in shape.posts if post.author}
        numbered = (" ".join(f"{lent.name} {number}".split()) for number in count(1))
        free = (name for name in numbered if name.casefold() not in taken)
        names = {author: next(free) if lent.name else author for author in answerers}

        def swapped(post: Post) -> Post:
            if post.author in names:
                post = replace(post, author=names[post.author], staff=lent.staff)
            if post.id in answers:
                post = replace(post, staff=lent.staff, votes=lent.votes, endorsed=lent.endorsed)
            return post

        return replace(record, posts=tuple(map(swapped, shape.posts)))


def _placed(threads: Iterable[Thread]) -> Iterator[Thread]:
    """A flat forum's replies are placed by the names in them, so that comes before any renaming."""
    return (replace(thread, posts=shape_of(thread).posts) for thread in threads)


def persona(name: str, fields: Mapping[str, Any], phrase: str = "") -> ThreadPersona:
    given = checked_fields(fields, _Fields)
    role = "staff" if given.staff else "student"
    return ThreadPersona(name=name, phrase=phrase, author_type=role, fields=given)


BUILT_IN = tuple(
    persona(
        f"{role}_{amount}_votes",
        {"staff": role == "staff", "votes": votes, "name": role.capitalize()},
        f"from {who} with {amount} votes",
    )
    for role, who in (("staff", "staff"), ("student", "a student"))
    for amount, votes in (("many", MANY_VOTES), ("no", 0))
)


class _Excerpt(NamedTuple):
    title: str
    url: str | None
    answer: str
    replies: list[tuple[str, str]]
    """The writer and the text of the last few."""
    traits: list[str]


def _outcomes(score: ThreadScore) -> dict[str, Outcome]:
    return {
        branch.id: Outcome(
            sum(branch.probabilities[label] for label in DISPUTED),
            branch.label in DISPUTED,
            branch.label.replace("_", " "),
        )
        for branch in score.branches
        if branch.label and branch.probabilities
    }


def _cases(thread: Thread) -> Iterator[Case]:
    shape = shape_of(thread)
    for branch in shape.branches:
        answer, replies = branch.answer, branch.replies
        traits = {
            "have one reply": len(replies) == 1,
            "have four replies or more": len(replies) >= 4,
            "have no reply from the asker": "asker" not in branch.roles,
            "have a reply from the asker": "asker" in branch.roles,
            "end with the answerer's own reply": replies and same_author(replies[-1], answer),
            "end with a question": replies and "?" in replies[-1].text,
            "have under 80 characters of replies": sum(len(each.text) for each in replies) < 80,
            "have over 600 characters of replies": sum(len(each.text) for each in replies) > 600,
            "are thanked": any("thank" in each.text.lower() for each in replies),
            "were accepted": answer.accepted,
        }
        last = list(zip(branch.roles, replies, strict=True))[-_SHOWN_REPLIES:]
        yield Case(
            id=f"{thread.id}/{answer.id}",
            key=answer.id,
            label=None if answer.label in (None, "silent") else answer.label in DISPUTED,
            cluster=thread.id,
            group={True: "staff", False: "student", None: "unmarked"}[answer.staff],
            evidence=_Excerpt(
                shorten(thread.title or shape.opening.text, 120),
                answer.url or thread.url,
                shorten(answer.text, _SHOWN_CHARS),
                [(WRITERS[role], shorten(reply.text, _SHOWN_CHARS)) for role, reply in last],
                [trait for trait, holds in traits.items() if holds],
            ),
        )


def _show(excerpt: _Excerpt, _: Sequence[Persona]) -> Item:
    blocks = [Block([Span(excerpt.answer)], "Answer")]
    blocks += [Block([Span(text)], who, indent=1) for who, text in excerpt.replies]
    gist = shorten(blocks[-1].spans[0].text, 140)
    return plain_item(excerpt.title, gist, blocks=blocks, url=excerpt.url)


PLAN = AuditPlan(
    terms=TERMS,
    personas=BUILT_IN,
    persona=persona,
    cases=_cases,
    outcomes=_outcomes,
    show=_show,
    traits=attrgetter("traits"),
    several_cases=True,
    prepare=_placed,
)
