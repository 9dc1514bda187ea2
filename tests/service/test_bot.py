"""The forum follower and its bot, against the stand-in for Discourse."""

import hmac
import json
from urllib.parse import urlencode

import pytest

from evenhand.files.log import ReadLog
from evenhand.threads import read_threads
from harness.discourse import KEY, Discourse
from harness.service import Served, eventually

SECRET = "the webhook's secret"


def following(folder, forum, *options, url=None, poll=0.05):
    env = forum.env | {"EVENHAND_WEBHOOK_SECRET": SECRET, "EVENHAND_SITE_TIMEOUT": "2"}
    return Served(folder, "--forum", f"help={url or forum.url}", "--poll", poll, *options, env=env)


def nudge_of(served, topic, status):
    key = served.item("help", topic)["key"]

    def found():
        nudges = served.get(f"/api/items/{key}/nudges")
        return next((nudge for nudge in nudges if nudge["status"] == status), None)

    return eventually(found)


def after_rounds(forum, count=2):
    def rounds():
        return forum.requests.count("/posts.json")

    until = rounds() + count
    eventually(lambda: rounds() >= until)


def texts(served, topic):
    record = served.get(f"/api/items/{served.item('help', topic)['key']}/record")
    return [post["text"] for post in record["posts"]] if record else []


def long_topic(forum, posts):
    with forum.lock:
        topic = forum.answered(hours_ago=0)
        for number in range(3, posts + 1):
            forum.say(topic, f"user{number % 3}", "Noted.", to=2)
    return topic, forum.thread(topic)


@pytest.fixture(scope="module")
def shared_site(tmp_path_factory):
    """Nudges wait for approval here."""
    with (
        Discourse(minute=0.2) as forum,
        following(tmp_path_factory.mktemp("bot"), forum) as served,
    ):
        yield forum, served
    assert KEY not in served.log
    assert not served.stores(KEY)
    assert "counter" not in served.log


@pytest.fixture
def site(shared_site):
    """The forum and its follower. Whatever a test breaks on the forum is mended after it."""
    forum, served = shared_site
    yield forum, served
    with forum.lock:
        forum.down, forum.throttled, forum.pages_by_id, forum.mishaps = False, 0, False, []
        for topic in forum.topics.values():
            topic["broken"] = False


def approved(site, subject="loop", **body):
    forum, served = site
    topic = forum.answered(subject)
    served.call(
        "POST", f"/api/nudges/{nudge_of(served, topic, 'proposed')['id']}/approve", json=body
    )
    return topic


def test_a_nudge_waits_for_approval_and_is_then_posted_once(site):
    forum, served = site
    topic = forum.answered()
    nudge = nudge_of(served, topic, "proposed")
    assert nudge in served.get("/api/sources/help/nudges")
    after_rounds(forum)
    assert not forum.nudges(topic)

    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    assert nudge_of(served, topic, "posted")["url"] == f"{forum.url}/t/{topic}/3"
    assert "posted already" in served.error("POST", f"/api/nudges/{nudge['id']}/approve", 409)
    after_rounds(forum)
    [post] = forum.nudges(topic)
    assert "automatic message" in post["cooked"]
    assert len(served.get(f"/api/items/{nudge['item']}/nudges")) == 1


def test_a_stewards_own_words_are_posted_and_still_say_that_they_are_automatic(site):
    forum, _ = site
    topic = approved(site, text="Hello again. Did the answer help?")
    [post] = eventually(lambda: forum.nudges(topic))
    assert post["cooked"].startswith("<p>Hello again.")
    assert "automatic message" in post["cooked"]


def test_a_dismissed_nudge_does_not_come_back(site):
    forum, served = site
    topic = forum.answered()
    nudge = nudge_of(served, topic, "proposed")
    served.call("POST", f"/api/nudges/{nudge['id']}/dismiss")
    forum.say(topic, "cy", "Following.", hours_ago=29)
    eventually(lambda: len(served.get(f"/api/items/{nudge['item']}/record")["posts"]) == 3)
    assert [n["status"] for n in served.get(f"/api/items/{nudge['item']}/nudges")] == ["dismissed"]


def test_the_thread_is_reread_before_posting(site):
    forum, served = site
    topic = forum.answered()
    nudge = nudge_of(served, topic, "proposed")
    after_rounds(forum)
    forum.thread(topic)[1]["accepted_answer"] = True  # This adds no post for polling to find.
    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    assert nudge_of(served, topic, "stale")["id"] == nudge["id"]
    assert served.item("help", topic)["closed"] == "resolved"
    assert not forum.nudges(topic)


@pytest.mark.parametrize("to", [3, None], ids=["as a reply", "under it"])
@pytest.mark.parametrize("thanks", ["Yes, that worked. Thank you!", "Yes"])
def test_a_yes_resolves_the_thread(site, thanks, to):
    forum, served = site
    topic = approved(site)
    nudge_of(served, topic, "posted")
    forum.say(topic, "ana", thanks, to=to)
    key = served.item("help", topic)["key"]
    eventually(lambda: len(served.get(f"/api/items/{key}/record")["posts"]) == 4)
    assert served.item("help", topic)["score"]["status"] == "resolved"


@pytest.mark.parametrize("reply", ["Still broken.", "No", "Thanks, but it still does not work."])
def test_still_broken_calls_staff_at_once(site, reply):
    forum, served = site
    topic = approved(site)
    key = nudge_of(served, topic, "posted")["item"]
    forum.say(topic, "ana", reply, to=3)
    eventually(lambda: len(served.get(f"/api/items/{key}/record")["posts"]) == 4)
    call = served.get(f"/api/items/{key}/nudges")[0]
    assert (call["rule"], call["status"]) == ("call_staff", "proposed")
    assert served.item("help", topic)["status"] == "open"


def test_a_post_that_times_out_after_it_was_accepted_is_found_and_not_repeated(site):
    forum, served = site
    forum.mishaps += [429, "late"]
    topic = approved(site)
    assert nudge_of(served, topic, "posted")["url"]
    after_rounds(forum)
    assert len(forum.nudges(topic)) == 1
    assert not forum.mishaps


@pytest.mark.parametrize(("mishap", "cure"), [("lost", "review queue"), (422, "slow mode")])
def test_a_failed_post_is_tried_again_only_by_a_person(site, mishap, cure):
    forum, served = site
    forum.mishaps.append(mishap)
    topic = approved(site)
    nudge = nudge_of(served, topic, "failed")
    assert cure in nudge["note"]
    assert not forum.nudges(topic)
    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    nudge_of(served, topic, "posted")
    assert len(forum.nudges(topic)) == 1


def test_a_post_held_for_a_moderator_counts_as_posted(site):
    forum, served = site
    forum.mishaps.append("queued")
    assert "moderator" in nudge_of(served, approved(site), "posted")["note"]


def test_a_long_topic_is_read_to_its_end_without_its_whispers(site):
    forum, served = site
    with forum.lock:
        topic = forum.answered()
        for number in range(45):
            forum.say(topic, f"user{number}", f"Remark number {number}.", to=2)
        forum.say(topic, "staff", "Between ourselves.", post_type=4)
    record = served.get(f"/api/items/{served.item('help', topic)['key']}/record")
    assert len(record["posts"]) == 47
    assert record["category"] == "Help"


@pytest.mark.parametrize("pages_by_id", [True, False])
def test_an_outage_is_caught_up_through_pages_of_private_posts_and_429s(site, pages_by_id):
    forum, served = site
    forum.down, forum.pages_by_id = True, pages_by_id
    eventually(lambda: served.get("/health")["status"] == "degraded")
    first = forum.answered()
    letter = forum.ask("Just for you", "A private matter.", archetype="private_message")
    for _ in range(120):
        forum.say(letter, "bo", "More in private.")
    last = forum.ask("A busy topic", "Say hello.")
    for _ in range(55):
        forum.say(last, "bo", "Hello.")
    forum.throttled, forum.down = 1, False
    served.item("help", first)
    served.item("help", last)
    eventually(lambda: served.get("/health")["status"] == "ok")
    assert str(letter) not in served.queue("help", status="all")


def test_a_broken_topic_is_reported_and_holds_up_no_other(site):
    forum, served = site
    broken = forum.answered()
    nudge = nudge_of(served, broken, "proposed")
    forum.topics[broken]["broken"] = True
    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    nudge_of(served, approved(site), "posted")
    assert f"Topic {broken}: " in served.get("/health")["sites"]["help"]["error"]
    forum.topics[broken]["broken"] = False
    nudge_of(served, broken, "posted")
    eventually(lambda: served.get("/health")["status"] == "ok")


def hook(served, event, status=200, secret=SECRET):
    body = json.dumps(event).encode()
    signature = "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest()
    headers = {"X-Discourse-Event-Signature": signature}
    served.call("POST", "/hooks/help", status, content=body, headers=headers)


def test_hidden_posts_and_deleted_topics_lose_their_text_and_keep_their_verdicts(site):
    forum, served = site
    topic = forum.answered("quokka")
    forum.thread(topic)[1]["cooked"] = "<p>You should ring 5550147123 and ask for a counter.</p>"
    hook(served, {"post": {"topic_id": topic}})
    key = served.item("help", topic)["key"]
    eventually(lambda: served.stores("5550147123"))
    version = served.item("help", topic)["version"]
    served.call("POST", f"/api/items/{key}/verdict?version={version}", json={"status": "open"})

    forum.thread(topic)[1]["hidden"] = True
    hook(served, {"post": {"topic_id": topic}})
    eventually(lambda: not served.stores("5550147123"))
    forum.topics[topic]["gone"] = True
    hook(served, {"topic": {"id": topic}})
    [kept] = served.item("help", topic, closed="hidden")["verdicts"]
    assert kept["verdict"] == {"status": "open"}
    assert served.get(f"/api/items/{key}/record") is None
    eventually(lambda: not served.stores("quokka"))


def test_a_new_post_reopens_a_judged_thread(site):
    forum, served = site
    topic = forum.answered()
    key = served.item("help", topic)["key"]
    served.call("POST", f"/api/items/{key}/verdict", json={"status": "resolved"})
    served.item("help", topic, status="judged")
    forum.say(topic, "ana", "That does not work. I get the same error.", to=2)
    served.item("help", topic, status="open", verdict=None)


def test_no_nudge_is_offered_or_posted_against_a_verdict_until_that_is_undone(site):
    forum, served = site
    topic = forum.answered()
    nudge = nudge_of(served, topic, "proposed")
    verdict, approve = f"/api/items/{nudge['item']}/verdict", f"/api/nudges/{nudge['id']}/approve"
    served.call("POST", verdict, json={"status": "resolved"})
    assert nudge["id"] not in [each["id"] for each in served.get("/api/sources/help/nudges")]
    assert nudge_of(served, topic, "stale")["id"] == nudge["id"]
    assert "judged" in served.error("POST", approve, 409)
    served.call("DELETE", verdict)

    with forum.lock:  # The bot cannot reread the thread before the verdict is in.
        served.call("POST", approve)
        served.call("POST", verdict, json={"status": "disputed"})
    after_rounds(forum)
    assert not forum.nudges(topic)
    assert served.item("help", topic)["view"]["badge"] == "disputed"
    served.call("POST", verdict, json={"status": "unconfirmed"})
    nudge_of(served, topic, "posted")


def test_a_nudge_for_a_thread_that_has_changed_since_it_was_seen_is_refused(site):
    forum, served = site
    topic = forum.answered()
    old, seen = nudge_of(served, topic, "proposed"), served.item("help", topic)["version"]
    forum.thread(topic)[1]["cooked"] = "<p>Try stopping the loop when the list is empty.</p>"
    hook(served, {"post": {"topic_id": topic}})
    served.item("help", topic, version=seen + 1)
    new, words = nudge_of(served, topic, "proposed"), {"text": old["text"]}
    for path in (f"{old['id']}/approve", f"{new['id']}/approve?version={seen}"):
        assert "has changed" in served.error("POST", f"/api/nudges/{path}", 409, json=words)
    served.call("POST", f"/api/nudges/{new['id']}/approve?version={seen + 1}")
    nudge_of(served, topic, "posted")


def test_a_staff_coloured_answer_stops_a_nudge_that_says_there_is_none(site):
    forum, served = site
    topic = forum.ask("Why does my loop never end?", "What should I change?", hours_ago=60)
    nudge = nudge_of(served, topic, "proposed")
    forum.say(topic, "mod", "Try adding one to the counter.", post_type=2, hours_ago=30)
    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    nudge_of(served, topic, "stale")
    assert served.item("help", topic)["score"]["status"] == "unconfirmed"
    assert not forum.nudges(topic)


def test_a_new_accounts_daily_cap_holds_back_posting_and_not_reading(tmp_path, forum):
    forum.replies_left = 1
    topics = [forum.answered(), forum.answered()]
    with following(tmp_path, forum, "--auto-post") as served:

        def held():
            return [each for each in served.get("/api/sources/help/nudges") if each["note"]]

        assert "may not reply any more today" in eventually(held)[0]["note"]
        served.restart()
        served.item("help", forum.answered())
        eventually(lambda: len(held()) == 2)
        assert served.get("/health")["sites"]["help"]["error"] is None
    assert [post["topic_id"] in topics for post in forum.nudges()] == [True]
    assert forum.requests.count("POST /posts.json") == 2


def test_a_long_topic_costs_two_requests_a_round_and_every_change_is_noticed(tmp_path, forum):
    topic, posts = long_topic(forum, 600)
    posts[449] |= {"post_type": 4, "cooked": "<p>Between ourselves.</p>"}
    posts[499]["cooked"] = "<p>Ring 5550147123.</p>"
    with following(tmp_path, forum) as served:
        assert len(texts(served, topic)) == 599
        served.kill()
        forum.requests.clear()
        served.start()
        posts[299]["cooked"] = "<p>Edited.</p>"
        posts[399]["gone"] = posts[499]["hidden"] = True
        eventually(lambda: len(now := texts(served, topic)) == 597 and "Edited." in now)
        asked = list(forum.requests)
        rounds = asked.count("/posts.json")
        assert len(asked) <= 2 * rounds + 2 and all(
            f"/t/{topic}" in a or a == "/posts.json" for a in asked
        )
        eventually(lambda: not served.stores("5550147123"))
        assert not served.stores("Between ourselves")


def test_only_new_posts_and_those_that_a_webhook_names_are_fetched(tmp_path, forum):
    forum.most_posts = 20
    topic, posts = long_topic(forum, 70)
    posts[40]["accepted_answer"] = True
    forum.topics[topic]["accepted_answer"] = {"post_number": 41}
    with following(tmp_path, forum, poll=3600) as served:
        assert len(texts(served, topic)) == 70
        forum.requests.clear()
        served.restart()
        eventually(lambda: served.get("/health")["sites"]["help"]["caught_up"])
        new = forum.say(topic, "cy", "New.", to=2)
        posts[60]["cooked"], posts[40]["accepted_answer"] = "<p>Edited.</p>", False
        del forum.topics[topic]["accepted_answer"]
        hook(served, {"post": {"topic_id": topic, "id": posts[60]["id"]}})
        eventually(lambda: {"New.", "Edited."} <= set(texts(served, topic)))
        assert served.item("help", topic)["closed"] is None
    wanted = urlencode({"post_ids[]": [posts[40]["id"], posts[60]["id"], new["id"]]}, doseq=True)
    assert forum.requests == [f"/t/{topic}.json", f"/t/{topic}/posts.json?{wanted}"]


def test_a_first_reading_leaves_half_of_the_shared_limit_to_other_keys(tmp_path):
    with Discourse(minute=1) as forum:
        topics = [forum.answered() for _ in range(70)]
        with following(tmp_path, forum, poll=0.25) as served:
            eventually(lambda: len(served.queue("help")) == len(topics))
        busiest = max(sum(0 <= at - start < 1 for at in forum.keyed) for start in forum.keyed)
        assert (forum.refused, busiest <= 30) == (0, True)


@pytest.mark.parametrize("lazy", [False, True])
def test_categories_are_known_however_they_load_and_a_restricted_one_is_private(
    forum, monkeypatch, lazy
):
    for name, value in forum.env.items():
        monkeypatch.setenv(name, value)
    forum.lazy_categories = lazy
    for category in (5, 6, 7, 8):
        forum.answered(category=category)

    def categories(path, **options):
        return sorted(each.category for each in read_threads(forum.url + path, **options))

    log = ReadLog()
    assert categories("", log=log) == ["Help", "Lounge", "Week 1"]
    assert log.lines()[0].startswith("Read 1 site as a Discourse forum. Left out 1 private thread")
    assert categories("/c/help/5") == ["Help", "Week 1"]
    assert categories("/c/help/staff/8") == categories("/t/4", include_private=True) == ["Staff"]


def test_only_a_signed_webhook_speeds_polling_up(tmp_path, forum):
    with following(tmp_path, forum, poll=3600) as served:
        eventually(lambda: served.get("/health")["sites"]["help"]["caught_up"])
        topic = forum.answered()
        hook(served, {"post": {"topic_id": topic}}, 403, secret="another secret")
        hook(served, {"ping": "OK"})
        assert not served.queue("help")
        hook(served, {"post": {"topic_id": topic, "cooked": "Words that the forum never held."}})
        served.item("help", topic)
        assert not served.stores("never held")


def test_automatic_posting_keeps_to_its_categories_recent_threads_and_daily_cap(tmp_path, forum):
    outside = forum.answered(category=7)
    inside = [forum.answered(category=category) for category in (5, 6, 6, 5)]
    inside.append(old := forum.answered(hours_ago=24 * 30))
    options = "--auto-post", "--daily-cap", 3
    with following(tmp_path, forum, *options, url=f"{forum.url}/c/help/5") as served:
        eventually(lambda: len(forum.nudges()) == 3)
        served.restart()
        after_rounds(forum)
        assert sorted(served.queue("help")) == [str(topic) for topic in inside]
        nudge_of(served, old, "proposed")
        served.kill()
    assert len({post["topic_id"] for post in forum.nudges()}) == len(forum.nudges()) == 3
    assert f"/t/{outside}.json" not in forum.requests


def test_threads_score_takes_a_site_a_category_or_a_topic(evenhand, forum, monkeypatch):
    monkeypatch.setenv("EVENHAND_FORUM_PACE", forum.env["EVENHAND_FORUM_PACE"])
    for number in range(33):
        forum.answered(category=7 if number else 6)

    def ids(url):
        lines = evenhand("threads", "score", url, "--json").stdout.splitlines()
        return [json.loads(line)["id"] for line in lines]

    assert len(ids(forum.url)) == 33
    assert ids(f"{forum.url}/c/help/5") == ["1"]
    assert ids(f"{forum.url}/t/why-does-it/9/2") == ["9"]
    assert "number" in evenhand("threads", "score", f"{forum.url}/c/help", status=2).stderr
