"""What makes two records the same review, and what a verdict on one is about."""

import re
from functools import lru_cache
from typing import Literal

from evenhand.files.dates import is_relative
from evenhand.files.tables import cell_text
from evenhand.identity import Identity, folded, identify
from evenhand.reviews.records import Review

_Role = Literal["author", "name", "subject", "rating", "passing", "other"]
_ROLES: dict[_Role, re.Pattern[str]] = {
    "author": re.compile(
        r"(review)?(author|user|reviewer|customer|guest|client|respondent|profile|consumer)"
        r"(display|full)?(name|id)?|(display|nick|full|your)name|(your)?email(address)?"
    ),
    "name": re.compile(r"name"),
    "subject": re.compile(
        r"(product|item|place|location|hotel|business|branch|store|shop|app|listing|property"
        r"|restaurant|company|course|venue)(name|id|title)?|asin|sku"
    ),
    "rating": re.compile(r"(review|reviewer|star|overall)?(stars?|rating|score)|overall"),
    "passing": re.compile(
        r"source(file)?|helpful(ness|votes|count)?|\w{,12}(repl(y|ie)|owner|scraped|crawled"
        r"|dayssince|(developer|manage\w+|hotel|business)response)\w{,12}"
    ),
}
_NOBODY = re.compile(r"(an? )?(anon\w*|guest|unknown|n/?a|-|(\w+ )?(user|customer|member))")


def identity_of(review: Review) -> Identity:
    """Its whole row, so that it does not matter which column was read as the text.

    What changes from one export to the next is left out: a reply, a count, "a month ago".
    """
    cells, said, dated = [content_of(review)], dict[_Role, str](), True
    for name, cell in sorted(review.columns.items()):
        role = _role(name)
        if role == "passing" or cell in (None, "") or isinstance(cell, dict | list):
            continue
        if role != "other":
            cells.append(cell_text(cell))
            said.setdefault(role, cells[-1])
        elif isinstance(cell, str) and is_relative(cell):
            dated = False
        elif isinstance(cell, str):
            cells.append(cell)
    author = said.get("author") or said.get("name") or ""
    return identify(
        sorted(filter(None, map(" ".join, map(str.split, cells)))),
        text=review.text,
        author=None if _NOBODY.fullmatch(folded(author)) else author,
        moment=review.created if dated else None,
        subject=said.get("subject"),
    )


def content_of(review: Review) -> str:
    return review.text if review.as_given is None else review.as_given


@lru_cache(4096)
def _role(column: str) -> _Role:
    name = re.sub(r"[\W_]", "", column.casefold())
    return next((role for role, names in _ROLES.items() if names.fullmatch(name)), "other")
