"""Stack Exchange dumps: Posts.xml, Comments.xml and, for the dates of accept marks, Votes.xml."""

import re
from collections.abc import Iterator, Mapping

from evenhand.files.formats import xml_root
from evenhand.files.log import ReadLog
from evenhand.files.sources import Source
from evenhand.files.xml import elements
from evenhand.text.markup import html_to_text
from evenhand.threads.readers.pieces import Head, Piece, moment
from evenhand.threads.records import Post

UNUSED_TABLES = ("users", "badges", "tags", "posthistory", "postlinks")
QUESTION, ANSWER, ACCEPT_VOTE = "1", "2", "1"
_SITE = re.compile(r"(?:^|/)((?:[a-z0-9-]+\.)*(?:stackexchange|stackoverflow)\.com)(?:\.\w+)?$")


def table_of(source: Source) -> str | None:
    """Which of a dump's tables this file is, if any."""
    root = (xml_root(source) or "").lower()
    return root if root in ("posts", "comments", "votes", *UNUSED_TABLES) else None


def check_tables(tables: set[str], folder: str, log: ReadLog) -> None:
    """Say which table is missing, if a folder's files are part of a dump."""
    if tables and "posts" not in tables:
        names = ", ".join(f"{table.capitalize()}.xml" for table in sorted(tables))
        log.warn(f"{names} in {folder} is of no use without Posts.xml. Give the whole dump.")
    elif tables and "comments" not in tables:
        log.warn(f"Posts.xml in {folder} came without Comments.xml, so no reply was read.")


def read(source: Source, log: ReadLog) -> Iterator[Piece]:
    table, site = table_of(source), _SITE.search(source.folder)
    if table in UNUSED_TABLES:
        return
    for element in elements(source, ["row"], log):
        row = dict(element.attrib)
        try:
            if table == "comments":
                yield Piece(
                    thread=None, post=_post(row, f"c{row['Id']}", row["PostId"], row["Text"])
                )
            elif table == "posts":
                yield from _question_or_answer(row, site[1] if site else None)
            elif row.get("VoteTypeId") == ACCEPT_VOTE:
                day = moment(row.get("CreationDate"))
                yield Piece(thread=None, accepts=row["PostId"], accepted_at=day)
        except (KeyError, ValueError) as error:
            fault = f"no {error}" if isinstance(error, KeyError) else "the score is not a number"
            log.skip(f"{source.name}, line {element.sourceline}", fault)


def _question_or_answer(row: Mapping[str, str], site: str | None) -> Iterator[Piece]:
    if row["PostTypeId"] not in (QUESTION, ANSWER):
        return
    parent = row["ParentId"] if row["PostTypeId"] == ANSWER else None
    post = _post(row, row["Id"], parent, html_to_text(row.get("Body", "")))
    if parent:
        yield Piece(thread=parent, post=post)
        return
    head = Head(
        title=row.get("Title", ""),
        kind="question",
        category=next(iter(re.findall(r"[^<>|]+", row.get("Tags", ""))), None),
        closed="ClosedDate" in row or None,
        url=f"https://{site}/q/{post.id}" if site else None,
    )
    yield Piece(
        thread=post.id, post=post, head=head, opens=True, accepts=row.get("AcceptedAnswerId")
    )


def _post(row: Mapping[str, str], post_id: str, parent: str | None, text: str) -> Post:
    # A deleted account loses its id but keeps a name, which still tells its posts from others.
    names = ("OwnerUserId", "UserId", "OwnerDisplayName", "UserDisplayName")
    return Post(
        id=post_id,
        parent=parent,
        text=text,
        author=next((row[name] for name in names if row.get(name)), None),
        created=moment(row.get("CreationDate")),
        votes=int(row["Score"]) if row.get("Score") else None,
        kind="comment" if "PostId" in row else None,
    )
