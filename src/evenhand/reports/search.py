"""What a search reads of an item, in the app and in a report alike.

For both, SQLite cuts that text into terms. A report has no SQLite to cut a query with, so
``static/search.js`` does that as SQLite would.
"""

import re
import sqlite3
from collections.abc import Iterable
from contextlib import closing

import msgspec

from evenhand.evidence import Item

INDEXED_CHARACTERS = 4000
UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff]")
_TOKENIZER = "porter unicode61 remove_diacritics 2"
"""That of the service's index, which its migrations fix."""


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


def terms(texts: Iterable[str]) -> list[str]:
    """Each text as the index holds it: its stems in order, with a space before and after each."""
    split = [text.split() for text in texts]
    # No term spans a space, so each different word needs cutting only once.
    words = list({word for text in split for word in text})
    stems = dict.fromkeys(words, "")
    with closing(sqlite3.connect(":memory:")) as db:
        options = f"content = '', columnsize = 0, tokenize = '{_TOKENIZER}'"
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5 (word, {options})")
        db.execute("CREATE VIRTUAL TABLE found USING fts5vocab (words, instance)")
        db.execute(
            "INSERT INTO words (rowid, word) SELECT key, value FROM json_each(?)",
            [msgspec.json.encode(words).decode()],
        )
        for word, stem in db.execute("SELECT doc, term FROM found ORDER BY doc, offset"):
            stems[words[word]] += f"{stem} "
    return [" " + "".join(map(stems.__getitem__, text)) for text in split]
