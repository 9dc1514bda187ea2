"""GitHub's issues and discussions, as its REST API, its GraphQL API and `gh` save them."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.text.markup import html_to_text, shows_picture, without_comments
from evenhand.threads.readers.github_replies import (
    Fields,
    address_of,
    count_of,
    has_body,
    is_issue,
    nodes_of,
    posts_in,
    whole,
)
from evenhand.threads.readers.pieces import (
    REMOVED,
    Head,
    Id,
    Piece,
    Writer,
    assemble,
    moment,
    text_id,
)
from evenhand.threads.readers.privacy import is_private
from evenhand.threads.records import Post, Thread

NAME = "GitHub issues or discussions"
STAFF = ("OWNER", "MEMBER", "COLLABORATOR")
GH_LISTS_COMMENTS = 100
_BOT, _HIDDEN = "github bot", "github hidden"
_BOT_LOGIN = re.compile(r"app/.*|.*\[bot\]|github-actions|dependabot|stale")
"""GraphQL drops an app's "[bot]", so GitHub's own apps are named."""
_MACHINE_USER = re.compile(r".*(?:(?i:[-_](?:ro)?bot)|[a-z]Bot)")
_REST_NAMES = {
    "user": "author",
    "html_url": "link",
    "body_text": "bodyText",
    "body_html": "bodyHTML",
    "author_association": "authorAssociation",
    "created_at": "createdAt",
    "updated_at": "updatedAt",
    "closed_at": "closedAt",
    "answer_chosen_at": "answerChosenAt",
    "minimized": "isMinimized",
}
_PULL_REQUESTS_OWN = ("pull_request", "headRefName", "isDraft", "mergedAt")


class _User(Struct, rename={"typename": "__typename"}):
    login: str | None = None
    id: Id | None = None
    name: str | None = None
    email: str | None = None
    type: str | None = None
    typename: str | None = None
    is_bot: bool | None = None


class _Post(Struct, rename="camel"):
    id: Id | None = None
    database_id: int | None = None
    url: str | None = None
    link: str | None = None
    body: str | None = None
    body_text: str | None = None
    body_html: str | None = msgspec.field(default=None, name="bodyHTML")
    author: _User | None = None
    author_association: str | None = None
    created_at: str | None = None
    deleted_at: str | None = None
    is_minimized: bool | Fields | None = None
    is_answer: bool | None = None
    upvote_count: int | None = None
    reactions: Fields | None = None
    reaction_groups: list[Fields] | None = None


class _Issue(_Post):
    """Or a discussion."""

    number: int | None = None
    title: str | None = None
    state: str | None = None
    closed: bool | None = None
    locked: bool | None = None
    updated_at: str | None = None
    closed_at: str | None = None
    category: Fields | None = None
    answer: _Post | None = None
    is_answered: bool | None = None
    answer_chosen_at: str | None = None


def matches(value: Mapping[str, Any]) -> bool:
    """Other trackers have titles, bodies and comments too, but not GitHub's writers."""
    for fields, _ in posts_in(value):
        address = address_of(fields)
        if address and "github" in address[0].split("/")[2]:
            return True
        with suppress(msgspec.ValidationError):
            if any(map(_is_githubs, [fields, *nodes_of(fields.get("comments"))[:1]])):
                return True
    return False


def _is_githubs(post: Any) -> bool:
    if not isinstance(post, dict):
        return False
    writer = post.get("author") or post.get("user")
    logged_in = isinstance(writer, dict) and "login" in writer
    return logged_in or "authorAssociation" in post or "author_association" in post


def read(value: Mapping[str, Any], log: ReadLog, file: UnpackedFile, row: int) -> Iterator[Piece]:
    """An issue whose repository is not given is known by its file, so that no two collide."""
    if value.get("errors") or {"message", "documentation_url"} <= value.keys():
        log.count("page(s) from GitHub held an error, so posts may be missing: fetch them again")
    elif not any(posts_in(value)) and value.keys().isdisjoint(("data", "items", "event")):
        raise ValueError("it is no issue, discussion or comment")
    for at, (fields, repository) in enumerate(posts_in(value)):
        comments = nodes_of(fields.get("comments")) or nodes_of(fields.get("comment_data"))
        address = next(filter(None, map(address_of, [fields, *comments[:1]])), None)
        pulled = fields.get("__typename") == "PullRequest" or any(
            fields.get(key) is not None for key in _PULL_REQUESTS_OWN
        )
        if pulled or (address and address["kind"].startswith("pull")):
            what = "pull request(s)" if is_issue(fields) else "comment(s) on pull requests"
            log.leave_out(what)
            continue
        name = address["repository"] if address else repository.name
        number = address["number"] if address else whole(fields.get("number"))
        # A slash in an id would stand for a question inside a thread.
        thread = f"{name.replace('/', ':')}#{number}"
        if not (name and number):
            thread = file.row_id(int(number or row)) + f"-{at}" * bool(at and not number)
        if is_issue(fields) and not (address_of(fields) or repository.name):
            log.count('issue(s) came without "url", so their ids can change: save that field too')
        found = (
            _issue(fields, comments, thread, log)
            if is_issue(fields)
            else _comments([fields], thread)
        )
        for piece in found:
            if piece.head and repository.private:
                piece = replace(piece, head=replace(piece.head, private=True))
            yield replace(piece, community=name, assembler=_assemble)


def _issue(fields: Fields, comments: list[Any], thread: str, log: ReadLog) -> Iterator[Piece]:
    issue = msgspec.convert(_renamed(fields), _Issue, strict=False)
    count = count_of(fields.get("comments"))
    if "title" in fields or has_body(fields):
        given = _renamed(fields).keys() | ({"body"} if has_body(fields) else set())
        for lacking in {"author", "body", "createdAt", "title"} - given:
            log.count(f'issue(s) came without "{lacking}": save that field too')
        if isinstance(fields.get("comments"), list) and count == GH_LISTS_COMMENTS:
            log.count("issue(s) may have more comments than the 100 at which gh issue list stops")
        opening = _piece(issue, fields, thread, "opening")
        answer = address_of({"url": fields.get("answer_html_url")})
        updated = moment(issue.updated_at)
        yield replace(
            opening,
            head=_head(issue, fields),
            opens=True,
            place=int(updated.timestamp()) if updated else 0,
            replies=count,
            accepts=answer["comment"] if answer else None,
            accepted_at=moment(issue.answer_chosen_at),
        )
    yield from _comments(comments, thread, issue)


def _head(issue: _Issue, fields: Fields) -> Head:
    category = issue.category or {}
    labels = [
        each.get("name") if isinstance(each, dict) else each
        for each in nodes_of(fields.get("labels"))
    ]
    name = category.get("name") or next(iter(labels), None)
    answerable = category.get("isAnswerable") or category.get("is_answerable")
    answered = issue.is_answered or issue.answer or issue.answer_chosen_at
    address, state = address_of(fields), (issue.state or "").lower()
    # An issue that was opened again can keep the time at which it was closed.
    closed = (
        issue.closed
        or state == "closed"
        or (issue.closed_at and not state and issue.closed is None)
    )
    if category or (address and address["kind"] == "discussions"):
        waiting = bool(answerable) or issue.is_answered is False
        kind = "question" if waiting or answered else "discussion"
        kind = "announcement" if kind == "discussion" and name == "Announcements" else kind
    else:
        waiting, kind = state == "open" or issue.closed is False, None
    times = map(moment, (closed and issue.closed_at, issue.answer_chosen_at))
    return Head(
        title=issue.title or "",
        kind=kind,
        category=str(name) if name else None,
        closed=issue.locked or None,
        private=is_private(fields) or None,
        url=issue.link or issue.url,
        solved=True if closed or answered else False if waiting else None,
        solved_at=max(filter(None, times), default=None),
    )


def _comments(comments: list[Any], thread: str, issue: _Issue | None = None) -> Iterator[Piece]:
    """Those on the issue itself are a flat list, in which people answer one another."""
    answer = issue.answer if issue and issue.answer else _Post()
    waiting: list[tuple[Any, str | None]] = [(each, None) for each in reversed(comments)]
    while waiting:
        fields, parent = waiting.pop()
        comment = msgspec.convert(_renamed(msgspec.convert(fields, Fields)), _Post, strict=False)
        if not has_body(fields):
            continue
        # REST and GraphQL give a comment different ids, but the same address.
        address = address_of(fields)
        known = (address and address["comment"]) or comment.database_id or comment.id
        digest = "" if known else hashlib.sha256(msgspec.json.encode(comment)).hexdigest()[:12]
        post_id = str(known or digest)
        piece = _piece(comment, fields, thread, post_id, parent or text_id(fields.get("parent_id")))
        marks = {answer.id, answer.url, answer.database_id} - {None}
        if comment.is_answer or marks & {comment.id, comment.url, comment.database_id}:
            chosen = moment(issue.answer_chosen_at) if issue else None
            piece = replace(piece, accepts=post_id, accepted_at=chosen)
        yield replace(piece, replies=count_of(fields.get("replies")))
        waiting += [(reply, post_id) for reply in reversed(nodes_of(fields.get("replies")))]


def _renamed(fields: Fields) -> Fields:
    return {_REST_NAMES.get(key, key): item for key, item in fields.items()}


def _piece(
    said: _Post, fields: Fields, thread: str, post_id: str, parent: str | None = None
) -> Piece:
    user = said.author or _User()
    login = None if user.login in ("", "ghost") else user.login
    app = user.is_bot or "Bot" in (user.type, user.typename) or _BOT_LOGIN.fullmatch(login or "")
    hidden = said.is_minimized or said.deleted_at
    markdown = without_comments(said.body or "").replace("\r\n", "\n").strip()
    text = markdown if said.body else html_to_text(said.body_html or "") or said.body_text or ""
    post = Post(
        id=post_id,
        parent=parent,
        # Nothing is hidden or left out until the thread is whole, since replies may hang on it.
        kind=_BOT if app and login else _HIDDEN if hidden else None,
        text=text or (str(fields.get("title") or "") if has_body(fields) else ""),
        picture=shows_picture(said.body_html or "") or None,
        author=login,
        created=moment(said.created_at),
        votes=_votes(said),
        staff=said.author_association.upper() in STAFF if said.author_association else None,
        private=is_private(fields) or None,
        url=said.link or said.url,
    )
    return Piece(
        thread=thread, post=post, writers=(Writer(login, (user.id, user.name, user.email)),)
    )


def _votes(post: _Post) -> int | None:
    for group in post.reaction_groups or [] if post.upvote_count is None else []:
        if group.get("content") == "THUMBS_UP":
            return count_of(group.get("users") or group.get("reactors"))
    return whole((post.reactions or {}).get("+1", post.upvote_count))


def _assemble(thread_id: str, pieces: Sequence[Piece], log: ReadLog) -> Thread | None:
    """Leaves out bots and what is hidden, and any issue of which too little was saved to judge."""
    comments = {piece.post.id: piece.post for piece in pieces if piece.post and not piece.opens}
    copies = [piece for piece in pieces if piece.opens]
    newest = max(reversed(copies), key=lambda piece: piece.place, default=None)
    if not (newest and newest.post and newest.head):
        log.leave_out("comment(s) whose issue is not in the folder's files", len(comments))
        return None
    if newest.post.kind == _BOT:
        log.leave_out("issue(s) opened by a bot")
        return None
    counts = {each.post.id: each.replies or 0 for each in (*pieces, newest) if each.post}
    missing = max(0, sum(counts.values()) - len(comments))
    unread = _unread(comments, newest.post)
    if len(unread) == len(comments) and (missing or (newest.replies is None and not comments)):
        log.leave_out("issue(s) whose comments were not saved (save them in the same folder)")
        return None
    log.leave_out("comment(s) that GitHub counts but the files lack (save every page)", missing)
    for why in unread.values():
        log.leave_out(why)
    parents = {post.parent for post in comments.values() if post.id not in unread}
    private = any(copy.head and copy.head.private for copy in copies) or None
    kept = [replace(newest, place=0, head=replace(newest.head, private=private))]
    for piece in pieces:
        if not piece.post or piece.opens:
            continue
        if piece.post.id not in unread:
            kept.append(piece)
        elif piece.post.id in parents:
            stump = replace(piece.post, kind="deleted", text="", author=None, staff=None)
            kept.append(replace(piece, post=stump))
    return assemble(thread_id, kept, log)


def _unread(comments: Mapping[str, Post], opening: Post) -> dict[str, str]:
    """Why each comment that is not to be read is left out, by its id."""
    unread = {}
    for post in comments.values():
        # A project's own robot is an ordinary account, which only its name gives away.
        machine = post.author != opening.author and _MACHINE_USER.fullmatch(post.author or "")
        if post.kind == _BOT or machine:
            unread[post.id] = "post(s) by bots"
        elif post.kind == _HIDDEN:
            unread[post.id] = REMOVED
    return unread
