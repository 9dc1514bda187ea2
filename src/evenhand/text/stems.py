"""Words cut to their stems, as SQLite's full-text index cuts them."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing

import msgspec

_TOKENIZER = "porter unicode61 remove_diacritics 2"
"""That of the service's index, which its migrations fix."""


def stems(texts: Iterable[str]) -> list[str]:
    """Each text as the index holds it: its stems in order, with a space before and after each."""
    split = [text.split() for text in texts]
    # No term spans a space, so each different word needs cutting only once.
    words = list({word for text in split for word in text})
    cut = dict.fromkeys(words, "")
    with closing(sqlite3.connect(":memory:")) as db:
        options = f"content = '', columnsize = 0, tokenize = '{_TOKENIZER}'"
        db.execute(f"CREATE VIRTUAL TABLE words USING fts5 (word, {options})")
        db.execute("CREATE VIRTUAL TABLE found USING fts5vocab (words, instance)")
        db.execute(
            "INSERT INTO words (rowid, word) SELECT key, value FROM json_each(?)",
            [msgspec.json.encode(words).decode()],
        )
        for word, stem in db.execute("SELECT doc, term FROM found ORDER BY doc, offset"):
            cut[words[word]] += f"{stem} "
    return [" " + "".join(map(cut.__getitem__, text)) for text in split]
