"""Stack Exchange dumps: Posts.xml, Comments.xml and, for the dates of accept marks, Votes.xml."""

import re
from collections.abc import Iterator, Mapping

from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import xml_root
from evenhand.files.xml import elements
from evenhand.text.markup import html_to_text, shows_picture
from evenhand.threads.readers.pieces import Head, Piece, Writer, moment, stump
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post

NAME = "a Stack Exchange dump"
UNUSED_TABLES = ("users", "badges", "tags", "posthistory", "postlinks")
QUESTION, ANSWER, ACCEPT_VOTE = "1", "2", "1"
_TABLES = ("posts", "comments", "votes", *UNUSED_TABLES)
_ONE_TABLE = re.compile(rf"(?<=\.com)-(?:{'|'.join(_TABLES)})\b[^/]*$", re.IGNORECASE)
_SITE = re.compile(
    r"(?:^|/)((?:[a-z0-9-]+\.)*(?:mathoverflow\.net"
    r"|(?:stackexchange|stackoverflow|askubuntu|superuser|serverfault|stackapps)\.com))\b[^/]*$"
)


def table_of(file: UnpackedFile) -> str | None:
    """Which of a dump's tables this file is, if any. A table holds only rows."""
    if (root := (xml_root(file) or "").lower()) not in _TABLES:
        return None
    below = re.search(rf"<{root}\b[^<]*<(\w+)", file.start, re.IGNORECASE)
    return root if not below or below[1] == "row" else None


def dump_of(file: UnpackedFile) -> str:
    """The file's folder. Stack Overflow packs each table apart, as in its -Posts.7z."""
    return _ONE_TABLE.sub("", file.folder)


def check_tables(tables: set[str], folder: str, log: ReadLog) -> None:
    """Say which table is missing, if a folder's files are part of a dump."""
    if tables and "posts" not in tables:
        names = ", ".join(f"{table.capitalize()}.xml" for table in sorted(tables))
        log.warn(f"{names} in {folder} is of no use without Posts.xml. Give the whole dump.")
    elif tables and "comments" not in tables:
        log.warn(f"Posts.xml in {folder} came without Comments.xml, so no reply was read.")


def read(file: UnpackedFile, log: ReadLog) -> Iterator[Piece]:
    table, site = table_of(file), _SITE.search(dump_of(file))
    for element in elements(file, ["row"], log):
        row = dict(element.attrib)
        try:
            if table == "comments":
                comment = _post(row, f"c{row['Id']}", row["PostId"], row["Text"], log)
                yield Piece(thread=None, post=comment)
            elif table == "posts":
                yield from _question_or_answer(row, site[1] if site else None, log)
            elif row.get("VoteTypeId") == ACCEPT_VOTE:
                day = moment(row.get("CreationDate"))
                yield Piece(thread=None, accepts=row["PostId"], accepted_at=day)
        except (KeyError, ValueError) as error:
            fault = f"no {error}" if isinstance(error, KeyError) else "the score is not a number"
            log.skip(f"{file.name}, line {element.sourceline}", fault)


def writers(users: UnpackedFile, log: ReadLog) -> Iterator[Writer]:
    """Posts name their writers by id alone. No table says who is a moderator."""
    for row in elements(users, ["row"], log):
        yield Writer(row.get("Id"), (row.get("DisplayName"),))


def _question_or_answer(row: Mapping[str, str], site: str | None, log: ReadLog) -> Iterator[Piece]:
    if row["PostTypeId"] not in (QUESTION, ANSWER):
        return
    parent = row["ParentId"] if row["PostTypeId"] == ANSWER else None
    post = _post(row, row["Id"], parent, html_to_text(row.get("Body", "")), log)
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


def _post(
    row: Mapping[str, str], post_id: str, parent: str | None, text: str, log: ReadLog
) -> Post:
    # A deleted account loses its id but keeps a name, which still tells its posts from others.
    names = ("OwnerUserId", "UserId", "OwnerDisplayName", "UserDisplayName")
    post = Post(
        id=post_id,
        parent=parent,
        text=text,
        picture=shows_picture(row.get("Body", "")) or None,
        author=next((row[name] for name in names if row.get(name)), None),
        created=moment(row.get("CreationDate")),
        votes=int(row["Score"]) if row.get("Score") else None,
        kind="comment" if "PostId" in row else None,
        private=is_private(row) or None,
    )
    return stump(post, log) if row.get("DeletionDate") else post
