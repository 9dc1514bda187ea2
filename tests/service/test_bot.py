"""The forum follower and its bot, against the stand-in for Discourse."""

import hmac
import json

import pytest

from tests.service.discourse import KEY, Discourse
from tests.service.harness import Served, eventually

SECRET = "the webhook's secret"


def following(folder, forum, *options, url=None, poll=0.05):
    env = {
        "EVENHAND_LOGINS": forum.login,
        "EVENHAND_WEBHOOK_SECRET": SECRET,
        "EVENHAND_SITE_TIMEOUT": "2",
    }
    return Served(folder, "--forum", f"help={url or forum.url}", "--poll", poll, *options, env=env)


def nudge_of(served, topic, status):
    key = served.item("help", topic)["key"]

    def found():
        nudges = served.get(f"/api/items/{key}/nudges")
        return next((nudge for nudge in nudges if nudge["status"] == status), None)

    return eventually(found)


def after_polls(forum, count=4):
    def polls():
        return forum.requests.count("/posts.json")

    until = polls() + count
    eventually(lambda: polls() >= until)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Nudges wait for approval here."""
    with Discourse() as forum, following(tmp_path_factory.mktemp("bot"), forum) as served:
        yield forum, served
    assert KEY not in served.log
    assert not served.stores(KEY)
    assert "counter" not in served.log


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
    after_polls(forum)
    assert not forum.nudges(topic)

    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    assert nudge_of(served, topic, "posted")["url"] == f"{forum.url}/t/{topic}/3"
    assert "posted already" in served.error("POST", f"/api/nudges/{nudge['id']}/approve", 409)
    after_polls(forum)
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
    after_polls(forum)
    forum.thread(topic)[1]["accepted_answer"] = True  # This adds no post for polling to find.
    served.call("POST", f"/api/nudges/{nudge['id']}/approve")
    assert nudge_of(served, topic, "stale")["id"] == nudge["id"]
    assert served.item("help", topic)["closed"] == "resolved"
    assert not forum.nudges(topic)


@pytest.mark.parametrize("to", [3, None], ids=["as a reply", "under it"])
@pytest.mark.parametrize("thanks", ["Yes, that worked. Thank you!", "Thanks!", "Yes"])
def test_thanks_closes_the_item(site, thanks, to):
    forum, served = site
    topic = approved(site)
    nudge_of(served, topic, "posted")
    forum.say(topic, "ana", thanks, to=to)
    key = served.item("help", topic)["key"]
    eventually(lambda: len(served.get(f"/api/items/{key}/record")["posts"]) == 4)
    assert served.item("help", topic)["closed"] == "resolved"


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
    after_polls(forum)
    assert len(forum.nudges(topic)) == 1
    assert not forum.mishaps


@pytest.mark.parametrize(("mishap", "cure"), [("lost", "review queue"), (422, "may reply")])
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
    served.call("POST", f"/api/items/{key}/verdict", json={"status": "open"})

    forum.thread(topic)[1]["hidden"] = True
    hook(served, {"post": {"topic_id": topic}})
    eventually(lambda: not served.stores("5550147123"))
    forum.topics[topic]["gone"] = True
    hook(served, {"topic": {"id": topic}})
    assert served.item("help", topic, closed="hidden")["verdict"] == {"status": "open"}
    assert served.get(f"/api/items/{key}/record") is None
    eventually(lambda: not served.stores("quokka"))


def test_a_new_post_reopens_a_judged_thread(site):
    forum, served = site
    topic = forum.answered()
    key = served.item("help", topic)["key"]
    served.call("POST", f"/api/items/{key}/verdict", json={"status": "resolved"})
    served.item("help", topic, status="judged")
    forum.say(topic, "ana", "That does not work. I get the same error.", to=2)
    served.item("help", topic, status="open", verdict={"status": "resolved"})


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
        after_polls(forum)
        assert sorted(served.queue("help")) == [str(topic) for topic in inside]
        nudge_of(served, old, "proposed")
        served.kill()
    assert len({post["topic_id"] for post in forum.nudges()}) == len(forum.nudges()) == 3
    assert f"/t/{outside}.json" not in forum.requests


def test_threads_score_takes_a_site_a_category_or_a_topic(evenhand, forum):
    for number in range(33):
        forum.answered(category=7 if number else 6)

    def ids(url):
        lines = evenhand("threads", "score", url, "--json").stdout.splitlines()
        return [json.loads(line)["id"] for line in lines]

    assert len(ids(forum.url)) == 33
    assert ids(f"{forum.url}/c/help/5") == ["1"]
    assert ids(f"{forum.url}/t/why-does-it/9/2") == ["9"]
    assert "number" in evenhand("threads", "score", f"{forum.url}/c/help", status=2).stderr
