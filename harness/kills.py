"""Kill the service again and again under load, and count what was lost or repeated."""

import contextlib
import random
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import httpx

from harness.discourse import Discourse
from harness.service import Served, eventually


def run(folder, wiki, kills, seed=0):
    """Every other kill comes just as the forum has accepted a nudge, and the rest at random."""
    with Discourse(minute=0.4) as forum:
        options = ["--wiki", f"w={wiki.url}", "--forum", f"f={forum.url}", "--poll", 0.1]
        options += ["--auto-post", "--daily-cap", 10_000]
        with Served(folder, *options, env=forum.env) as served:
            load = _Load(served, wiki, forum)
            with ThreadPoolExecutor() as pool:
                workers = [pool.submit(load.repeat, step) for step in load.steps]
                try:
                    _kill(served, forum, load, kills, random.Random(seed))
                finally:
                    load.stopping.set()
            for worker in workers:
                worker.result()
            return _count(served, forum, load) | {"kills": kills}


class _Load:
    def __init__(self, served, wiki, forum):
        self.served, self.wiki, self.forum = served, wiki, forum
        self.revisions, self.topics, self.acknowledged = [], [], []
        self.stopping = threading.Event()
        self.steps = [self.edit, self.ask, self.judge, self.judge, self.score]
        self.numbers = count()

    def repeat(self, step):
        while not self.stopping.wait(0.02):
            with contextlib.suppress(httpx.TransportError):
                step()

    def edit(self):
        number = next(self.numbers)
        self.revisions.append(self.wiki.edit(f"Load {number % 7}", f"Text {time.time()}."))
        self.stopping.wait(0.1)

    def ask(self):
        self.topics.append(self.forum.answered())
        self.stopping.wait(0.5)

    def judge(self):
        items = self.served.get("/api/sources/w/queue", status="all")["items"]
        for item in items[:: 1 + len(items) // 10]:
            name = f"steward {next(self.numbers)}"
            path = f"/api/items/{item['key']}/verdict"
            self.served.call("POST", path, params={"steward": name}, json={"damaging": True})
            self.acknowledged.append(name)

    def score(self):
        self.served.call("POST", "/api/edits/score", json={"old_text": "A", "new_text": "A b."})


def _kill(served, forum, load, kills, chance):
    for number in range(kills):
        before = len(load.acknowledged)
        eventually(lambda before=before: len(load.acknowledged) > before)
        if number % 2:
            time.sleep(chance.uniform(0, 1.5))
        else:
            forum.on_post = served.kill
            eventually(lambda: served.process.poll() is not None)
            forum.on_post = None
        served.restart()


def _count(served, forum, load):
    def missing():
        stored = {(name, id_) for name in "wf" for id_ in served.queue(name, status="all")}
        made = {("w", str(id_)) for id_ in load.revisions} | {("f", str(n)) for n in load.topics}
        return len(made - stored)

    def unsent():
        waiting = ("proposed", "sending")
        return sum(len(served.get("/api/sources/f/nudges", status=each)) for each in waiting)

    with contextlib.suppress(AssertionError):
        eventually(lambda: not missing() and not unsent())
    figures = {"changes": len(load.revisions) + len(load.topics), "changes skipped": missing()}
    figures["nudges left for a person"] = len(served.get("/api/sources/f/nudges", status="failed"))
    served.kill()
    with contextlib.closing(sqlite3.connect(served.data / "evenhand.sqlite")) as database:
        kept = {name for (name,) in database.execute("SELECT steward FROM verdicts")}
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
    posts = Counter(post["topic_id"] for post in forum.nudges())
    return figures | {
        "verdicts": len(load.acknowledged),
        "verdicts lost": len(set(load.acknowledged) - kept),
        "nudges": len(posts),
        "nudges repeated": posts.total() - len(posts),
    }
