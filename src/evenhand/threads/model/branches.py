"""A thread's shape: who replied to whom, its branches and who plays which part in them."""

import re
from collections.abc import Container, Sequence
from typing import Literal, get_args
from unicodedata import normalize

from msgspec import Struct
from msgspec.structs import replace

from evenhand.files.dates import utc
from evenhand.threads.model.prose import is_nudge, own_text, own_words
from evenhand.threads.records import Post, Thread

Role = Literal["asker", "answerer", "other"]
ROLES: tuple[Role, ...] = get_args(Role)


QUOTE_REACH_POSTS = 30
_MENTION = re.compile(
    r"(?<!\w)(?:@|(?:hi|hello|hey|dear|thanks|thank you)[, ]{1,2})(\w(?:[\w.-]*\w)?)", re.IGNORECASE
)
_QUOTE = re.compile(r"^ {0,3}>[ >]*(\S.{11,79})", re.MULTILINE)
_REACTION = re.compile(
    r"\W*(?:\+1|(?:thanks?|thx|ty|agreed?|i agree|i disagree|exactly|yep|yeah|nope|confirmed|wow"
    r"|(?:that|this|it)(?:'s| is)? (?:also )?"
    r"(?:work|fix|help|solv|did|does ?n|won'?t|wrong|not)\w*"
    r"|work(?:s|ed) for me|did ?n'?t work|does ?n'?t work)\b)",
    re.IGNORECASE,
)


class Branch(Struct, frozen=True):
    """A direct answer to the opening post, and the replies under it, oldest first."""

    answer: Post
    replies: tuple[Post, ...]
    roles: tuple[Role, ...]
    self_answered: bool


class ThreadShape(Struct, frozen=True):
    posts: tuple[Post, ...]
    """Every post, oldest first, with the opening post at the head."""
    branches: tuple[Branch, ...]
    remarks: tuple[Post, ...]
    """Comments on the question, and what was said under them."""
    nudges: tuple[Post, ...]
    """Our own earlier posts, which belong to no branch."""

    @property
    def opening(self) -> Post:
        return self.posts[0]

    @property
    def by_people(self) -> list[Post]:
        """Every post but our own nudges."""
        ours = {post.id for post in self.nudges}
        return [post for post in self.posts if post.id not in ours]

    def by_asker(self, post: Post) -> bool:
        """The opening post is the asker's even if its author is unknown."""
        return post is self.opening or same_author(post, self.opening)


def same_author(one: Post, other: Post) -> bool:
    return one.author is not None and one.author == other.author


def person(post: Post) -> tuple[bool, str]:
    """Tells writers apart. Each post with no known author stands for a person of its own."""
    return (False, post.id) if post.author is None else (True, post.author)


def one_name_each(posts: Sequence[Post]) -> tuple[Post, ...]:
    """Each writer's name as it is first spelt, whatever its case, spaces and form of accents."""
    first: dict[str, str] = {}
    names: dict[str | None, str | None] = {None: None}
    for author in dict.fromkeys(post.author for post in posts if post.author is not None):
        name = " ".join(normalize("NFC", author).split())
        names[author] = first.setdefault(name.casefold(), name) or None
    return tuple(replace(post, author=names[post.author]) for post in posts)


def shape_of(thread: Thread) -> ThreadShape:
    """Sort a thread's posts into branches. No post is lost to a missing parent or a cycle."""
    posts = one_name_each(in_order(thread.posts))
    if any(post.parent is None for post in posts[1:]):
        posts = infer_parents(posts)
    opening = posts[0]
    nudges = {post.id: post for post in posts[1:] if is_nudge(post.text)}
    branches, remarks = [], []
    for head, *under in subtrees(posts, passing_over=nudges):
        if head.kind == "comment":
            remarks += [head, *under]
        else:
            roles = tuple(_role(reply, opening, head) for reply in under)
            branches.append(Branch(head, tuple(under), roles, same_author(head, opening)))
    return ThreadShape(posts, tuple(branches), tuple(remarks), tuple(nudges.values()))


def in_order(posts: Sequence[Post]) -> tuple[Post, ...]:
    """The opening post, then the rest, by time if all have one. Of a repeated id, the last."""
    by_id = {post.id: post for post in posts}
    opening = min(by_id.values(), key=lambda post: (post.parent is not None, post.parent in by_id))
    rest = [post for post in by_id.values() if post is not opening]
    times = {post.id: utc(post.created) for post in rest if post.created}
    if len(times) == len(rest):
        rest.sort(key=lambda post: times[post.id])
    return (replace(opening, parent=None), *rest)


def subtrees(posts: Sequence[Post], *, passing_over: Container[str] = ()) -> list[list[Post]]:
    """Each direct reply to `posts[0]`, followed by all that is under it, in the order given.

    A post whose parent is missing counts as a direct reply, as does the first post of a cycle.
    Replies to a post in `passing_over` go to its parent, and it is left out.
    """
    parents = {post.id: post.parent or posts[0].id for post in posts[1:]}
    places = {post.id: place for place, post in enumerate(posts)}
    heads: dict[str, str | None] = {}
    for post in posts[1:]:
        chain, step = _climb(post.id, parents, heads)
        if step in chain:
            parents[min(chain[chain.index(step) :], key=places.__getitem__)] = posts[0].id
            chain, step = _climb(post.id, parents, heads)
        head = heads.get(step)
        for member in reversed(chain):
            if head is None and member not in passing_over:
                head = member
            heads[member] = head
    groups = {post.id: [post] for post in posts[1:] if heads[post.id] == post.id}
    for post in posts[1:]:
        head = heads[post.id]
        if head is not None and head != post.id and post.id not in passing_over:
            groups[head].append(post)
    return list(groups.values())


def _climb(start: str, parents: dict[str, str], known: Container[str]) -> tuple[list[str], str]:
    """The ids from `start` upwards that are not yet known, and the id at which the climb ended."""
    chain: dict[str, None] = {}
    while start in parents and start not in known and start not in chain:
        chain[start] = None
        start = parents[start]
    return list(chain), start


def _role(reply: Post, opening: Post, answer: Post) -> Role:
    if same_author(reply, opening):
        return "asker"
    return "answerer" if same_author(reply, answer) else "other"


def infer_parents(
    posts: Sequence[Post], *, asking: Container[str] | None = None
) -> tuple[Post, ...]:
    """Give each post after the first a parent, where a flat forum gave none.

    A quotation decides, then a mention or a greeting by name, then order: the asker, a returning
    writer and anyone who only reacts continue the latest exchange, and a newcomer gives a new
    answer. What the asker adds before any answer is a comment. For a megathread, `asking` holds
    the ids of the posts that ask: one from outside the latest exchange starts the next.
    """
    opening = posts[0]
    placed = {opening.id: opening}
    in_branches: dict[str, Post] = {}
    latest_by_name: dict[str, Post] = {}
    recent: list[tuple[Post, str]] = []
    exchange_authors: set[str | None] = set()
    for post in posts[1:]:
        if is_nudge(post.text):
            placed[post.id] = replace(post, parent=post.parent or opening.id)
            if post.parent in in_branches:
                in_branches[post.id] = post
            continue
        by_asker = same_author(post, opening)
        returning = post.author is not None and post.author.casefold() in latest_by_name
        if asking is not None:
            continues = post.author in exchange_authors or post.id not in asking
        else:
            continues = by_asker or returning or bool(_REACTION.match(own_words(post.text)))
        if post.parent in placed:
            target = in_branches.get(post.parent or "")
        else:
            target = _quoted(post, recent) or _mentioned(post, latest_by_name)
            if target is None and continues and recent:
                target = recent[-1][0]
        if target is not None:
            post = replace(post, parent=target.id)
        elif asking is None and by_asker and not post.accepted:
            post = replace(post, parent=opening.id, kind="comment")
        else:
            post = replace(post, parent=opening.id)
            exchange_authors.clear()
        placed[post.id] = post
        if post.kind != "comment" or target is not None:
            in_branches[post.id] = post
            recent.append((post, " ".join(own_text(post.text).split())))
            if post.author is not None:
                exchange_authors.add(post.author)
                if not by_asker:
                    latest_by_name[post.author.casefold()] = post
    return tuple(placed.values())


def _quoted(post: Post, earlier: Sequence[tuple[Post, str]]) -> Post | None:
    quote = _QUOTE.search(post.text)
    if quote is None:
        return None
    wanted = " ".join(quote[1].split())
    nearby = reversed(earlier[-QUOTE_REACH_POSTS:])
    return next((other for other, text in nearby if wanted in text), None)


def _mentioned(post: Post, latest_by_name: dict[str, Post]) -> Post | None:
    names = (name.casefold() for name in _MENTION.findall(normalize("NFC", own_text(post.text))))
    return next((latest_by_name[name] for name in names if name in latest_by_name), None)
