"""Whether a file holds threads. ``exports`` then tells which forum they come from."""

import re

from evenhand.files.inputs import UnpackedFile
from evenhand.files.sniffing import first_fields, has_key, is_json, xml_root
from evenhand.formats import Claim, Formats

_POSTS = re.compile(r'(?<!\\)"posts"\s*:\s*\[')
_FORUM_KEYS = (
    ("post_stream|latest_posts|comment_thread_id|commentable_id|privatereplyto",),
    ("conversation_id|root", "reply[_-]to|speaker"),
    ("history", "children|subject", "nr|uid|anon|folders"),
    ("thread_id", "parent_id|subject", "type"),
    ("discussion", "parent", "message"),
    ("kind", "children", "subreddit"),
    ("number", "answers|comments", "document|private|is_private|endorsed|staff_only"),
    ("author_association|authorAssociation|issue_url|answerChosenAt",),
    ("login", "title", "body", "number|comments"),
)
"""For each forum's JSON, patterns of the keys that it has together."""


def _claim(file: UnpackedFile) -> Claim:
    if root := xml_root(file):
        found = root in ("posts", "comments")
    elif is_json(file):
        keyed = (all(has_key(file, names) for names in keys) for keys in _FORUM_KEYS)
        found = bool(_POSTS.search(file.start)) or any(keyed)
    else:
        found = {"discussion", "parent", "message"} <= first_fields(file)
    return Claim.SURELY if found else Claim.NO


FORMATS = Formats(
    contents="forum threads",
    listed="an export of Stack Exchange, Discourse, Open edX, Ed, Piazza, Moodle, Reddit, "
    "GitHub or ConvoKit, or JSON Lines",
    claim=_claim,
    outputs=[{"id", "status", "clarity", "priority"}],
)
