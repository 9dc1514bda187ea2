"""Small pages, edits and exports for the tests. All of it is model-written."""

import random
from datetime import UTC, datetime, timedelta
from xml.sax.saxutils import escape

from evenhand.edits import Edit

ARTICLE = """\
'''Marlow Fen''' is a wetland in the east of [[England]]. It lies between two slow rivers and \
floods in most winters.

== History ==
Monks dug the first drains in the twelfth century, and cut reed for thatch. Steam pumps replaced \
the windmills in 1852.<ref>Darby, p. 41.</ref> The land was bought by a trust after the war.

== Wildlife ==
The reed beds shelter bitterns, otters and many kinds of moth. Ponies graze the drier ground, \
which keeps the willow from spreading.

== External links ==
* [https://fen-trust.example Marlow Fen Trust]

[[Category:Wetlands]]
"""
START = datetime(2024, 5, 1, tzinfo=UTC)


def changed(was, now, comment="", page=ARTICLE, **fields):
    assert page.count(was) == 1
    new = page.replace(was, now)
    return Edit(page="Marlow Fen", old_text=page, new_text=new, comment=comment, **fields)


def added(text, comment="", after="after the war.", **fields):
    return changed(after, f"{after} {text}", comment, **fields)


def undone(edit, comment=""):
    return Edit(page=edit.page, old_text=edit.new_text, new_text=edit.old_text, comment=comment)


def revision(number, text, *, user="Ada", hours=None, parent=None, comment="", attributes=""):
    """A revision's XML. By default each comes an hour after the one numbered before it."""
    time = START + timedelta(hours=number if hours is None else hours)
    who = f"<ip>{user}</ip>" if user[0].isdigit() else f"<username>{user}</username>"
    return (
        f"<revision><id>{number}</id>{f'<parentid>{parent}</parentid>' * (parent is not None)}"
        f"<timestamp>{time:%Y-%m-%dT%H:%M:%SZ}</timestamp><contributor>{who}</contributor>"
        f"<comment>{escape(comment)}</comment><text {attributes}>{escape(text)}</text></revision>\n"
    )


def export(pages, schema="0.11"):
    """An export's XML, from each title's revisions."""
    body = "".join(
        f"<page><title>{escape(title)}</title>\n{''.join(revisions)}</page>\n"
        for title, revisions in pages.items()
    )
    return (
        f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-{schema}/"><siteinfo>'
        "<base>https://wiki.example/wiki/Main_Page</base>"
        '<namespaces><namespace key="1">Talk</namespace></namespaces>'
        f"</siteinfo>\n{body}</mediawiki>\n"
    )


def invented_wiki(pages, *, seed=0, reverted_after_hours=1):
    """A history in an invented script, where damage differs from the rest only in its words."""
    spelling, rng = random.Random(0), random.Random(seed)
    words = ["".join(spelling.choices("абвгдежзиклмнопрстуф", k=6)) for _ in range(60)]
    rude, plain = words[:6], words[6:]

    def sentence(extra):
        return " ".join(rng.sample([*rng.sample(plain, 4), *extra], 4 + len(extra))).title() + "."

    histories, number = {}, 0
    for page in range(pages):
        text, hours, revisions = sentence(()), 0, []
        for step in range(6):
            if step % 3 == 2:
                damage = f"{text} {sentence(rng.sample(rude, 2))}"
                revisions.append(
                    revision(number := number + 1, damage, user="192.0.2.7", hours=hours)
                )
                hours += reverted_after_hours
            else:
                text = f"{text} {sentence(rng.sample(plain, 2))}"
            revisions.append(revision(number := number + 1, text, hours=hours))
            hours += 1
        histories[f"Page {seed}-{page}"] = revisions
    return export(histories)


ROWS = {
    "rows": "|-\n| [[Drain {0}]] || {1} || {2}\n",
    "cells": "|-\n| [[Drain {0}]]\n| {1}\n| {2}\n",
    "ranked": "|-\n| {rank} || [[Drain {0}]] || {1} || {2}\n",
    "list": "* Drain {0} ({1} yards) was cut in {2}\n",
    "one line": "<tr><td>Drain {0}</td><td>{1}</td><td>{2}</td></tr>",
}


def table_rows(count):
    rng = random.Random(0)
    return [[at, rng.randrange(90_000), str(rng.randrange(1700, 1900))] for at in range(count)]


def table(form, rows):
    lines = (form.format(*row, rank=rank) for rank, row in enumerate(rows, 1))
    return f"The drains of the fen.\n{{|\n{''.join(lines)}|}}\n"
