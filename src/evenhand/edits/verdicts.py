"""A person's verdict on an edit."""

from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from evenhand.edits.records import Edit, EditScore
from evenhand.evidence import Item, Tag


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


def marked(item: Item, verdict: EditVerdict) -> Item:
    """A person's word takes the place of the probability, in the badge and in the ranking."""
    word = Tag("damaging", "bad") if verdict.damaging else Tag("good", "good")
    rank = float(verdict.damaging)
    return replace(item, rank=rank, badge=word.text, tone=word.tone, tags=[word, *item.tags])
