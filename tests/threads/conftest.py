"""Short ways to write and read threads, and the shipped model."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from evenhand.files.log import ReadLog
from evenhand.registry import sample_of
from evenhand.threads import Post, Thread, ThreadScorer, read_threads

START = datetime(2026, 3, 1, 9, tzinfo=UTC)


@pytest.fixture(scope="session")
def scorer():
    """The shipped model, three days after any thread of `thread_of` began."""
    return ThreadScorer.load().tuned(now=START + timedelta(days=3))


@pytest.fixture(scope="session")
def sample():
    return sample_of("threads")


@pytest.fixture(scope="session")
def thread_of():
    """Posts as (author, text) or (author, text, fields), a minute apart, with ids from "0".

    The first is the question, the second its answer, and the rest reply to that answer.
    """

    def build(*posts, **fields):
        built = []
        for number, (author, text, *more) in enumerate(posts):
            usual = {
                "parent": None if number == 0 else "0" if number == 1 else "1",
                "created": START + timedelta(minutes=number),
            }
            built.append(Post(id=str(number), author=author, text=text, **usual | dict(*more)))
        return Thread(**{"id": "t", "title": "Importing my module"} | fields, posts=tuple(built))

    return build


@pytest.fixture(scope="session")
def after(scorer, thread_of):
    """The score of a thread in which ana asks, bo answers and these replies follow."""

    def score(*replies, answer=(), using=scorer, **fields):
        question = ("ana", "Why can't Python find my helper module?")
        answered = ("bo", "Run the script from the folder that holds the module.", dict(answer))
        return using.score([thread_of(question, answered, *replies, **fields)])[0]

    return score


@pytest.fixture
def log():
    return ReadLog()


@pytest.fixture
def read(tmp_path, log):
    def read_values(*values, name="export.json", **options):
        (tmp_path / name).write_text("\n".join(map(json.dumps, values)))
        return list(read_threads(tmp_path / name, log=log, **options))

    return read_values
