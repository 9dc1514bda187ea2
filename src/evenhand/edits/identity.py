"""What makes two records the same edit, and what a verdict on one is about."""

from evenhand.edits.records import Edit
from evenhand.identity import Identity, identify


def identity_of(edit: Edit) -> Identity:
    """A page can be moved and an account renamed, but a saved edit never changes."""
    author = edit.author.name if edit.author else None
    return identify(
        edit.page, edit.created, author, *content_of(edit), author=author, moment=edit.created
    )


def content_of(edit: Edit) -> tuple[str, str]:
    return edit.old_text, edit.new_text
