"""What makes two records the same thread, and what a verdict on one is about."""

from evenhand.identity import Identity, identify
from evenhand.threads.prose import is_nudge
from evenhand.threads.records import Thread


def identity_of(thread: Thread) -> Identity:
    """A thread is its question, whatever has been said since."""
    opening = thread.posts[0]
    return identify(
        thread.title,
        opening.text,
        opening.author,
        opening.created,
        text=f"{opening.text} {thread.title}",
        author=opening.author,
        moment=opening.created,
    )


def content_of(thread: Thread) -> list[tuple[str, str]]:
    """What people wrote. Our own nudge reopens nothing."""
    return sorted((post.id, post.text) for post in thread.posts if not is_nudge(post.text))
