"""Edits and their authors, their scores, people's verdicts, and what makes two the same item."""

import re
from datetime import datetime
from typing import Annotated, Literal, Self

from msgspec import Meta, Struct
from msgspec.structs import replace

from evenhand.identity import Identity, identify

AuthorType = Literal["anonymous", "newcomer", "veteran", "admin"]
Restores = Literal["nothing", "kept", "undone"]

NEWCOMER_SECONDS = 42 * 24 * 3600
"""The account age at which the ORES bias study stops calling an editor a newcomer."""

_ADDRESS = r"\d{1,3}(?:\.(?:\d{1,3}|x+)){3}|[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,7}"
_ANONYMOUS = re.compile(rf"{_ADDRESS}|~\d{{4}}-[\d-]+")


class Author(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """Who made an edit. None means unknown, which is neither zero nor false.

    A temporary account counts as anonymous. `groups` are MediaWiki's, such as "sysop" or "bot".
    """

    name: str | None = None
    anonymous: bool | None = None
    account_age_seconds: Annotated[float, Meta(ge=0)] | None = None
    groups: tuple[str, ...] | None = None

    @property
    def type(self) -> AuthorType | None:
        """The bias study's name for this kind of author, or None if too little is known."""
        if self.anonymous:
            return "anonymous"
        if "sysop" in (self.groups or ()):
            return "admin"
        if self.account_age_seconds is None:
            return None
        return "newcomer" if self.account_age_seconds < NEWCOMER_SECONDS else "veteran"


class Edit(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One change to one page. The texts are the whole page, or only its changed lines.

    `comment` is None when the summary is hidden or unknown. `restores` is filled in by readers
    that see the page's past: "kept" if the edit brings back an earlier text that nobody had
    objected to, "undone" if it brings back one that had been reverted, otherwise "nothing".
    """

    id: str = ""
    page: str | None = None
    namespace: int | None = None
    created: datetime | None = None
    comment: str | None = None
    old_text: str
    new_text: str
    restores: Restores | None = None
    author: Author | None = None
    url: str | None = None
    damaging: bool | None = None


class Revision(Struct, frozen=True, kw_only=True):
    """One saved state of a page, as an export or a wiki's API gives it.

    `text` is None when it is hidden or lost. `parent_id` is None when the source does not say,
    and "0" for the revision that created the page. `wiki` keeps apart two wikis' pages of one name.
    """

    id: str
    page: str
    text: str | None
    wiki: str = ""
    parent_id: str | None = None
    namespace: int | None = None
    created: datetime | None = None
    comment: str | None = None
    author: Author | None = None
    url: str | None = None

    def edit(
        self, old_text: str, new_text: str, restores: Restores, *, damaging: bool | None = None
    ) -> Edit:
        """This revision as a change between two texts."""
        return Edit(
            id=self.id,
            page=self.page,
            namespace=self.namespace,
            created=self.created,
            comment=self.comment,
            old_text=old_text,
            new_text=new_text,
            restores=restores,
            author=self.author,
            url=self.url,
            damaging=damaging,
        )


class Reason(Struct, frozen=True, omit_defaults=True):
    """One thing that moved a score. `weight` is in log-odds, and positive means damage.

    A reason about particular words gives their place in the edit's `new_text` or `old_text`.
    """

    text: str
    weight: float
    field: Literal["new_text", "old_text"] | None = None
    start: int | None = None
    end: int | None = None


class EditScore(Struct, frozen=True):
    """The probability that an edit does damage, and why, weightiest reason first."""

    id: str
    probability: float
    flagged: bool
    reasons: tuple[Reason, ...]


class EditVerdict(Struct, frozen=True, forbid_unknown_fields=True):
    damaging: bool

    def checked(self, edit: Edit | None) -> Self:
        return self

    def contradicts(self, other: Self) -> bool:
        return self.damaging != other.damaging

    def applied(self, edit: Edit) -> Edit:
        return replace(edit, damaging=self.damaging)

    def over(self, edit: Edit, score: EditScore) -> EditScore:
        """The probability stays the model's."""
        return replace(score, flagged=self.damaging)


def is_anonymous(name: str) -> bool:
    """Whether it is an IP address or a temporary account, here or, after ">", on another wiki."""
    return bool(_ANONYMOUS.fullmatch(name.rpartition(">")[2]))


def author_filters(edit: Edit) -> list[str]:
    """Trusting a group is the steward's choice of filter, and no part of the score."""
    group = edit.author and ("bot" if "bot" in (edit.author.groups or ()) else edit.author.type)
    return [f"author: {group}"] if group else []


def identity_of(edit: Edit) -> Identity:
    """A page can be moved and an account renamed, but a saved edit never changes."""
    author = edit.author.name if edit.author else None
    return identify(
        edit.page, edit.created, author, *content_of(edit), author=author, moment=edit.created
    )


def content_of(edit: Edit) -> tuple[str, str]:
    return edit.old_text, edit.new_text
