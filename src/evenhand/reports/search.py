"""What a search reads of an item, in the app and in a report alike.

For both, SQLite cuts that text into terms. A report has no SQLite to cut a query with, so
``static/search.js`` does that as SQLite would.
"""

import re

from evenhand.evidence import Item

INDEXED_CHARACTERS = 4000
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")


def searched_text(item: Item) -> str:
    """What a steward sees of an item, marked text first."""
    spans = [span for block in item.blocks for span in block.spans if span.mark != "gap"]
    texts = [item.id, item.title, *item.facts]
    texts += [span.text for span in spans if span.mark in ("inserted", "removed")]
    texts += [span.text for span in spans if span.mark not in ("inserted", "removed")]
    return spaced(" ".join(texts)[:INDEXED_CHARACTERS])


def spaced(text: str) -> str:
    """Scripts without spaces are indexed a character at a time, and searched as phrases."""
    return (text if text.isascii() else UNSPACED.sub(r" \g<0> ", text)).replace("\0", " ")
