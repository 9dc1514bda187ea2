"""A stand-in for Discourse on loopback, after its docs and source: paging, limits, lost replies."""

import html
import json
import math
import re
import threading
import time
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

BOT, KEY = "evenhand", "an-api-key-for-the-stand-in"
CATEGORIES = [
    {"id": 5, "name": "Help", "slug": "help"},
    {"id": 6, "name": "Week 1", "slug": "week-1", "parent_category_id": 5},
    {"id": 7, "name": "Lounge", "slug": "lounge"},
    {"id": 8, "name": "Staff", "slug": "staff", "parent_category_id": 5, "read_restricted": True},
]
ADMIN_REQUESTS_A_MINUTE = 60
NO_ACCESS = {"errors": ["That key is not valid."], "error_type": "invalid_access"}


class Discourse:
    """Its limits count in minutes of `minute` seconds, so that a test need not take real ones."""

    def __init__(self, minute=60):
        self.topics, self.posts, self.requests = {}, [], []
        self.minute = minute
        self.keyed = []
        """When each request with a key was let in. All keys share one limit."""
        self.refused = 0
        self.replies_left = math.inf
        """A new account has ten for its first day."""
        self.lazy_categories = False
        self.most_posts = None
        """How many posts one request may fetch by their ids."""
        self.mishaps = []
        """What befalls the next attempts to post: 429, 422, "late", "lost" or "queued"."""
        self.throttled = 0
        """How many of the next reads get a 429."""
        self.down = False
        self.pages_by_id = False
        """Older releases page through 50 ids, and newer ones through 50 posts that we may see."""
        self.on_post = None
        self.lock, self.closing = threading.RLock(), threading.Event()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self.server.forum, self.server.handle_error = self, lambda *_: None
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.env = {"EVENHAND_LOGINS": f"{self.url}={BOT}:{KEY}"}
        if minute != 60:
            self.env["EVENHAND_FORUM_PACE"] = str(int(30 * 60 / minute))

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def ask(self, title, text, *, category=5, hours_ago=40, **fields):
        with self.lock:
            number = len(self.topics) + 1
            self.topics[number] = {"id": number, "title": title, "category_id": category, **fields}
            self.say(number, "ana", text, hours_ago=hours_ago)
        return number

    def say(self, topic, author, text, *, to=None, hours_ago=0, **fields):
        with self.lock:
            post = {
                "id": 100 + len(self.posts),
                "topic_id": topic,
                "category_id": self.topics[topic]["category_id"],
                "post_number": len(self.thread(topic)) + 1,
                "post_type": 1,
                "username": author,
                "cooked": "".join(f"<p>{html.escape(part)}</p>" for part in text.split("\n\n")),
                # Discourse leaves this out for a reply to the opening post.
                "reply_to_post_number": to if to != 1 else None,
                "created_at": (datetime.now(UTC) - timedelta(hours=hours_ago)).isoformat(),
                **fields,
            }
            self.posts.append(post)
        return post

    def answered(self, subject="loop", *, hours_ago=30, **fields):
        """A topic whose answer nobody has confirmed for over a day."""
        question = f"My {subject} runs forever and I do not see why. What should I change?"
        title = f"Why does my {subject} never end?"
        number = self.ask(title, question, hours_ago=hours_ago + 10, **fields)
        answer = "Try adding one to the counter at the end of the body, and run it again."
        self.say(number, "bo", answer, hours_ago=hours_ago)
        return number

    def thread(self, topic):
        return [post for post in self.posts if post["topic_id"] == topic]

    def nudges(self, topic=None):
        return [p for p in self.posts if p["username"] == BOT and topic in (None, p["topic_id"])]

    def wait_for_a_key(self):
        """Counts a request with any key. Gives the seconds to wait, if it is one too many."""
        now = time.monotonic()
        recent = [at for at in self.keyed[-ADMIN_REQUESTS_A_MINUTE:] if at > now - self.minute]
        if len(recent) < ADMIN_REQUESTS_A_MINUTE:
            self.keyed.append(now)
            return 0
        self.refused += 1
        return math.ceil(recent[0] + self.minute - now)

    def read(self, path, query):
        public = {n for n, t in self.topics.items() if not t.get("archetype") and not t.get("gone")}
        if path == "/site.json":
            return {"filters": ["latest"]} if self.lazy_categories else {"categories": CATEGORIES}
        if found := re.fullmatch(r"/c/(\d+)/show\.json", path):
            return next(({"category": c} for c in CATEGORIES if c["id"] == int(found[1])), None)
        if path == "/posts.json":
            before = int(query.get("before", [100 + len(self.posts)])[0])
            plain = [p for p in self.posts[::-1] if p["post_type"] == 1 and not p.get("hidden")]
            seen = [post for post in plain if post["topic_id"] in public and not post.get("gone")]
            if self.pages_by_id:
                return {"latest_posts": [p for p in seen if before - 50 < p["id"] <= before]}
            return {"latest_posts": [post for post in seen if post["id"] < before][:50]}
        if found := re.fullmatch(r"/(?:latest|c/[\w/-]+/(\d+))\.json", path):
            named = int(found[1] or 0)
            inside = {
                c["id"] for c in CATEGORIES if named in (0, c["id"], c.get("parent_category_id"))
            }
            active = dict.fromkeys(post["topic_id"] for post in self.posts[::-1])
            listed = [n for n in active if n in public and self.topics[n]["category_id"] in inside]
            start = 30 * int(query.get("page", [0])[0])
            more = {"more_topics_url": "/latest?page=next"} if len(listed) > start + 30 else {}
            return {
                "topic_list": {"topics": [{"id": n} for n in listed[start : start + 30]], **more}
            }
        found = re.fullmatch(r"/t/(\d+)(/posts)?\.json", path)
        if not found or self.topics.get(int(found[1]), {"gone": True}).get("gone"):
            return None
        posts = [post for post in self.thread(int(found[1])) if not post.get("gone")]
        if found[2]:
            asked = [post for post in posts if str(post["id"]) in query["post_ids[]"]]
            return {"post_stream": {"posts": asked[: self.most_posts]}}
        stream = {"posts": posts[:20], "stream": [post["id"] for post in posts]}
        return self.topics[int(found[1])] | {"post_stream": stream}


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def answer(self, status, value, wait=None):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        if wait:
            self.send_header("Retry-After", str(wait))
        self.end_headers()
        self.wfile.write(body)

    def slow_down(self, wait, why="Too many requests came with keys."):
        refusal = {"errors": [why], "error_type": "rate_limit", "extras": {"wait_seconds": wait}}
        self.answer(429, refusal, wait)

    def do_GET(self):
        forum, url = self.server.forum, urlsplit(self.path)
        with forum.lock:
            forum.requests.append(self.path)
            if forum.down:
                return self.answer(502, {})
            if forum.throttled:
                forum.throttled -= 1
                return self.slow_down(1)
            if "Api-Key" in self.headers and (wait := forum.wait_for_a_key()):
                return self.slow_down(wait)
            if self.headers.get("Api-Key", KEY) != KEY:
                return self.answer(403, NO_ACCESS)
            value = forum.read(url.path, parse_qs(url.query))
            if value and value.get("broken"):
                return self.answer(500, {})
            return self.answer(200, value) if value else self.answer(404, {})

    def do_POST(self):
        forum = self.server.forum
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        forum.requests.append(f"POST {self.path}")
        if (self.headers["Api-Username"], self.headers["Api-Key"]) != (BOT, KEY):
            return self.answer(403, NO_ACCESS)
        with forum.lock:
            if wait := forum.wait_for_a_key():
                return self.slow_down(wait)
        if not forum.replies_left:
            day = math.ceil(24 * 60 * forum.minute)
            return self.slow_down(day, "A new account may not reply any more today.")
        mishap = forum.mishaps.pop(0) if forum.mishaps else None
        if mishap == 429:
            return self.slow_down(1, "You are replying too quickly.")
        if mishap == 422:
            return self.answer(422, {"errors": ["This topic is in slow mode."]})
        if mishap == "queued":
            return self.answer(200, {"action": "enqueued", "success": True})
        if mishap == "lost":
            return self.answer(504, {})
        forum.replies_left -= 1
        post = forum.say(sent["topic_id"], BOT, sent["raw"], to=sent["reply_to_post_number"])
        if forum.on_post:
            forum.on_post()
        if mishap == "late":
            forum.closing.wait(30)
        return self.answer(200, post)
