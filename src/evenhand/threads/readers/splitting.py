"""Questions that stand alone inside another thread: in a megathread, or after it was solved.

The shipped turn model reads the few posts that a thread's shape makes worth asking about, so which
threads there are does not depend on the model that scores them.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from msgspec.structs import replace

from evenhand.threads.model.branches import infer_parents, person, same_author, shape_of, subtrees
from evenhand.threads.model.layers import Texts
from evenhand.threads.model.marks import REOPENING, mark_of, since_mark
from evenhand.threads.model.prose import is_nudge, own_sentences, own_text
from evenhand.threads.model.status import status_of
from evenhand.threads.model.turns import Move, shipped_reader
from evenhand.threads.model.views import view_of
from evenhand.threads.records import Post, Thread

CROWD = 3
"""This many people's questions make a megathread, whatever its opening post says."""
NEW_QUESTION = 0.6
"""How sure the model must be that a question is about another matter."""
PAIR_CHARACTERS, TITLE_CHARACTERS = 120, 3000
_NOTICES = ("megathread", "announcement")


def split(thread: Thread) -> Iterator[Thread]:
    """The thread with its replies placed, less the questions that then follow as threads."""
    opening, *replies = thread.posts
    direct = _direct(thread)
    curious = len({person(post) for post in direct if "?" in post.text and not post.staff})
    notice = thread.kind in _NOTICES or (bool(direct) and _gives_notice(thread, curious))
    crowded = curious >= CROWD and (thread.kind != "question" or opening.staff)
    asking = _asking(thread, direct) if notice or crowded else set()
    askers = {person(post) for post in replies if post.id in asking}
    if not notice and len(askers) < max(CROWD, len(set(map(person, direct))) / 2):
        yield from _after_solving(replace(thread, posts=_placed(thread.posts)))
        return
    kept, questions = [opening], []
    for head, *under in subtrees(_placed(thread.posts, asking)):
        if head.id in asking:
            questions.append(_alone(thread, head, under, thread.category or thread.title or None))
        else:
            kept += [head, *under]
    whole = replace(thread, posts=tuple(kept), kind="announcement" if notice else thread.kind)
    yield from _shared_out(thread, [whole, *questions])


def taken_back(thread: Thread, parts: Mapping[str, Thread]) -> Iterator[str]:
    """The ids of the questions, once split off, that this thread holds or has taken private."""
    whole = thread.id.removesuffix(f"/{thread.posts[0].id}")
    for post in thread.posts:
        if (part := parts.get(f"{whole}/{post.id}")) and part.posts[0].created == post.created:
            yield part.id
    if thread.private and thread.id == whole:
        yield from (id_ for id_, part in parts.items() if id_ == f"{whole}/{part.posts[0].id}")


def _placed(posts: tuple[Post, ...], asking: set[str] | None = None) -> tuple[Post, ...]:
    flat = any(post.parent is None for post in posts[1:])
    return infer_parents(posts, asking=asking) if flat else posts


def _read(threads: Sequence[Thread]) -> list[list[Move]]:
    texts = Texts()
    views = [view_of(thread, shape_of(thread), texts) for thread in threads]
    return shipped_reader().read(views, texts)


def _direct(thread: Thread) -> list[Post]:
    """Other people's posts that may answer the opening post itself."""
    opening, *replies = thread.posts
    known = {post.id for post in replies}
    return [
        post
        for post in replies
        if post.parent not in known and not same_author(post, opening) and not is_nudge(post.text)
    ]


def _gives_notice(thread: Thread, curious: int) -> bool:
    """Whether the opening post asks no help for itself. `curious` people put a "?" under it."""
    opening = thread.posts[0]
    asked = curious > ("?" in thread.title or "?" in opening.text)
    if not (thread.kind == "discussion" or (asked and thread.kind != "question") or opening.staff):
        return False
    [[move]] = _read([replace(thread, posts=thread.posts[:1])])
    return move.does("invitation") + move.does("notice") * (thread.kind != "question") > 0.5


def _asking(thread: Thread, direct: Sequence[Post]) -> set[str]:
    """The ids of the posts that ask for help, each read as the only reply to the opening post."""
    opening = thread.posts[0]
    pairs = [replace(thread, posts=(opening, replace(post, parent=opening.id))) for post in direct]
    return {
        last.post.id
        for first, last in _read(pairs)
        # Under a question, "me too" and doubts are about that question. Under a notice, they ask.
        if last.does(*(REOPENING[:-1] if first.act != "question" else REOPENING[:2])) > 0.5
        or (last.unread and "?" in last.post.text)
    }


def _may_be_new(thread: Thread, marked: bool) -> Iterator[Thread]:
    """Each question from the asker or a stranger that may follow a solution, beside that post.

    Reading these short pairs first spares reading most threads twice.
    """
    opening, *replies = thread.posts
    blank, helpers, settled = replace(opening, text=""), set[tuple[bool, str]](), None
    for post in replies:
        by_asker = same_author(post, opening)
        asks = (
            not (post.staff or person(post) in helpers)
            and "?" in post.text
            and "?" in own_text(post.text)
        )
        # A stranger's reply to an answer is about that answer, and so is the asker's first one.
        apart = (post.parent == opening.id and not post.kind) or post.solved is not None
        if settled and asks and (same_author(settled, opening) if by_asker else apart):
            start = replace(settled, text=settled.text[:PAIR_CHARACTERS])
            asked = replace(post, text=own_text(post.text).strip()[: 2 * PAIR_CHARACTERS])
            yield replace(thread, title="", posts=(blank, start, asked))
        if by_asker:
            settled = post if helpers and not asks else None
        else:
            helpers.add(person(post))
            settled = settled or (post if marked else None)


def _after_solving(thread: Thread) -> Iterator[Thread]:
    marked = mark_of(thread) == "solved"
    pairs = list(_may_be_new(thread, marked))
    if not pairs or all(moves[-1].does("new_question") < 0.3 for moves in _read(pairs)):
        yield thread
        return
    [moves] = _read([thread])
    after_mark = since_mark(thread, shape_of(thread), moves)[1:2] if marked else []
    for before, move in pairwise(moves[1:]):
        settled = status_of(before.statuses) == "resolved" or any(move is m for m in after_mark)
        if settled and move.does("new_question") > NEW_QUESTION:
            yield from _shared_out(thread, [*_parted_at(thread, move.post.id)])
            return
    yield thread


def _parted_at(thread: Thread, question: str) -> Iterator[Thread]:
    """What follows a new question goes with it, unless it names an older post as its parent."""
    at = next(at for at, post in enumerate(thread.posts) if post.id == question)
    head, moved = thread.posts[at], {question}
    for post in thread.posts[at + 1 :]:
        if post.parent in moved or post.parent == head.parent or post.parent == thread.posts[0].id:
            moved.add(post.id)
    under = [
        post if post.parent in moved else replace(post, parent=question)
        for post in thread.posts[at + 1 :]
        if post.id in moved
    ]
    yield replace(thread, posts=tuple(post for post in thread.posts if post.id not in moved))
    yield _alone(thread, head, under, thread.category)


def _alone(thread: Thread, question: Post, under: list[Post], category: str | None) -> Thread:
    sentences = own_sentences(question.text[:TITLE_CHARACTERS])
    first = next((each for each in sentences if len(each.words) > 20), next(iter(sentences), None))
    # Under a question, forums that allow only comments put the answers in comments too.
    posts = (
        replace(question, parent=None, kind=None, accepted=None),
        *(replace(post, kind=None) if post.kind == "comment" else post for post in under),
    )
    if all(post.parent == question.id for post in under):
        posts = infer_parents([replace(post, parent=None) for post in posts])
    return Thread(
        id=f"{thread.id}/{question.id}",
        title=question.text[first.start : first.end] if first else "",
        posts=posts,
        kind="question",
        category=category,
        closed=thread.closed,
        solved=question.solved,
        private=thread.private,
        url=question.url or thread.url,
    )


def _shared_out(thread: Thread, parts: Sequence[Thread]) -> Iterator[Thread]:
    """A label speaks of the last post, and "waiting" of some question, so each follows its own."""
    for part in parts:
        last = any(post.id == thread.posts[-1].id for post in part.posts)
        if part.id == thread.id and part.solved is False:
            part = replace(part, solved=None)
        yield replace(
            part, turn=thread.turn if last else None, label=thread.label if last else None
        )
