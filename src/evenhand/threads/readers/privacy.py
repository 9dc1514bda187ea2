"""Who may see a post. A mark that we do not understand means private."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

from msgspec.structs import replace

from evenhand.threads.records import Post

_FEW = "(?:staff|instructor|teacher|tutor|moderator|mod|admin|agent|author|owner|member|team)s?"
# These match names in lower case without separators, so staffOnly and "Staff only" are one.
_CLOSED = re.compile(
    rf"(?!can).*(?:privat|privacy|confidential|whisper|{_FEW}only|only.*{_FEW}).*"
    r"|(?:is)?(?:i|ta|tas)only|(?:is)?(?:read|access)restricted|is(?:shared)?draft"
    r"|(?:is)?(?:internal|hidden|invisible|restricted|secret|unlisted|(?:not|non)public|hidefrom.*)"
    r"(?:note|comment|post|reply|message|thread|only|(?:from|to|for|by).*)?"
)
_OPEN = re.compile(
    r"(?:is)?(?:public|(?:publicly)?(?:visible|viewable))"
    r"(?:(?:to|by|for)(?:all|everyone|public|students?))?"
)
_AUDIENCE = re.compile(
    r"(?!can).*visibility(?:level|type|setting|status|scope|mode)?|access(?:level)?|audience"
    r"|(?:is)?(?:visible|viewable|readable|shown|shared)(?:to|by|for|with).*"
)
_SORTS = re.compile(
    r"(?:note|comment|post|reply|message|thread|topic)?(?:type|archetype|kind|status|state|scope)"
)
_SETTINGS = ("config", "meta", "metadata", "settings", "flags", "customfields")
_NO = ("false", "no", "n", "f", "off", "0", "0.0", "none", "null", "nan")
_YES = ("true", "yes", "y", "t", "on", "1", "1.0")
_EVERYONE = ("public", "everyone", "all", "visible")

_Test = Callable[[Any], bool]


def is_private(fields: Mapping[str, Any]) -> bool:
    """Whether a field of a post or thread, in any forum's words, may keep it from some readers."""
    return any(test(fields[key]) for key, test in _marks(tuple(fields)))


@lru_cache(maxsize=256)
def _marks(keys: tuple[str, ...]) -> list[tuple[str, _Test]]:
    return [(key, test) for key in keys if (test := _test_for(_plain(key)))]


def _test_for(name: str) -> _Test | None:
    if name in _SETTINGS:
        return lambda value: isinstance(value, dict) and is_private(value)
    if _SORTS.fullmatch(name):
        return lambda value: isinstance(value, str) and bool(_CLOSED.fullmatch(_plain(value)))
    for names, harmless in ((_CLOSED, _NO), (_OPEN, _YES), (_AUDIENCE, ())):
        if names.fullmatch(name):
            return _unless(*harmless, *_EVERYONE)
    return None


def _unless(*harmless: str) -> _Test:
    return lambda value: (
        value not in (None, [], {}) and str(value).strip().lower() not in ("", *harmless)
    )


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name[:80]).lower()


def with_private_replies(posts: Sequence[Post]) -> tuple[Post, ...]:
    """Whatever is under a private post may repeat it, so it is marked as private too."""
    waiting = [post.id for post in posts if post.private]
    if not waiting:
        return tuple(posts)
    replies = defaultdict(list)
    for post in posts:
        replies[post.parent].append(post.id)
    private = set()
    while waiting:
        private.add(post_id := waiting.pop())
        waiting += replies.pop(post_id, [])
    return tuple(replace(post, private=True) if post.id in private else post for post in posts)
