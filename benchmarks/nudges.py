"""A seeded sample of proposed nudges, each under its thread, for a reader to judge.

python -m benchmarks.nudges --data PATH [--sample 100] [--seed 0] [--sets turns exports]

Each thread is scored three days after its last post. Only public names are used, so an earlier
release on PYTHONPATH gives its own nudges to compare.
"""

import random
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import timedelta
from pathlib import Path
from textwrap import indent

from benchmarks import parser_for
from evenhand.errors import InputError
from evenhand.threads import Nudge, Thread, ThreadScorer, newest_post, read_threads

WAIT = timedelta(days=3)
POST_CHARACTERS = 1200
SHOWN_REPLIES = 12
TRAINED_ON = ("coffee", "solana")
"""The exports that share threads with the training data."""
QUESTIONS = """A nudge is worth posting if it is true, is addressed to the right person, and would
help and not annoy, and if any quote makes sense alone and carries the real answer or open point.
"""


def proposed(scorer: ThreadScorer, path: Path) -> Iterator[tuple[Thread, Nudge | None]]:
    for thread in read_threads(path):
        last = newest_post(thread)
        [score] = scorer.tuned(now=last and last + WAIT).score([thread])
        yield thread, score.nudge


def sheet(thread: Thread, nudge: Nudge) -> Iterator[str]:
    """The opening post, the last replies and the one that the nudge answers. No score is shown."""
    posts = thread.posts
    numbers = {post.id: number for number, post in enumerate(posts, 1)}
    yield f"Title: {thread.title}"
    for number, post in enumerate(posts, 1):
        if 1 < number <= len(posts) - SHOWN_REPLIES and post.id != nudge.reply_to:
            continue
        marks = {
            "asker": number == 1 or (post.author and post.author == posts[0].author),
            "staff": post.staff,
            "accepted": post.accepted,
            "with a picture": getattr(post, "picture", None),  # Earlier releases lack it.
            f"to [{numbers.get(post.parent or '')}]": post.parent,
            str(post.created)[:10]: post.created,
        }
        yield f"[{number}] {post.author} ({', '.join(mark for mark in marks if marks[mark])})"
        yield indent(both_ends(post.text), "    ")
    yield f"NUDGE, in reply to [{numbers[nudge.reply_to]}]:"
    yield indent(nudge.text, "    ")


def both_ends(text: str) -> str:
    half = POST_CHARACTERS // 2
    return text if len(text) <= POST_CHARACTERS else f"{text[:half]} [...] {text[-half:]}"


def main(arguments: Sequence[str] | None = None) -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--sample", type=int, default=100, help="how many nudges to print")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--sets", nargs="+", default=["turns", "exports"], help="under threads/")
    asked = parser.parse_args(arguments)
    scorer, found, counts = ThreadScorer.load(), [], []
    for name in asked.sets:
        for path in sorted((asked.data / "threads" / name).iterdir()):
            if path.name.startswith(TRAINED_ON):
                continue
            try:
                scored = list(proposed(scorer, path))
            except InputError as error:
                print(f"Left out {name}/{path.name}: {error}", file=sys.stderr)
                continue
            nudged = [(path.name, thread, nudge) for thread, nudge in scored if nudge]
            counts.append(f"  {name}/{path.name}: {len(nudged)} for {len(scored)} threads")
            found += nudged
    sample = random.Random(asked.seed).sample(found, min(asked.sample, len(found)))
    print(QUESTIONS)
    for number, (source, thread, nudge) in enumerate(sample, 1):
        print(f"=== {number}. {source}, thread {thread.id}", *sheet(thread, nudge), "", sep="\n")
    rules = Counter(nudge.rule for _, _, nudge in found).most_common()
    print(f"Proposed in all: {len(found)}, of which {len(sample)} are above.", *counts, sep="\n")
    print("By rule:", ", ".join(f"{rule} {count}" for rule, count in rules))


if __name__ == "__main__":
    main()
