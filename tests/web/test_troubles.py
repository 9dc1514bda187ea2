"""Questions about one trouble, and the forum's misleading marks, in the app and its report."""

from playwright.sync_api import expect

from tests.web.checks import MARKUP, press, shows, sound, verdicts

TITLES = [f"Kettle trips the fuse {MARKUP}", "My kettle trips the fuse box", "Kettle trips fuse"]
IDS = ["a/1", "b?2", "c"]


def forum():
    def asked(id_, title, text):
        return {"id": id_, "title": title, "posts": [{"id": "q", "text": text}]}

    yield asked("lid", "Lid", "How do I take the lid off to clean it?")
    for id_, title in zip(IDS, TITLES, strict=True):
        yield asked(id_, title, "The kettle trips the fuse when it boils. How do I stop that?")
    said = [
        ("ana", "How do I descale the kettle?"),
        ("bo", "Boil some vinegar in it, then rinse it."),
        ("ana", "That worked, thank you!"),
    ]
    posts = [{"id": at, "author": who, "text": text} for at, (who, text) in enumerate(said)]
    yield {"id": "scale", "title": "Limescale", "posts": posts, "solved": False}


def test_the_queue_brings_a_group_together_and_a_verdict_takes_one_out(page, visit, app):
    app.load("kettles", forum())
    visit("sources/kettles/queue?id=c")
    expect(page.locator(".item-row", has_text="2 more like this")).to_have_count(3)
    sound(page)
    page.get_by_role("link", name="Show them together").click()
    page.wait_for_url("**id=a%2F1**")
    expect(page.locator(".row-gist").nth(3)).not_to_contain_text("like this")
    page.locator(".item-row", has_text=TITLES[1]).click()
    shows(page, "b?2")
    page.keyboard.press("6")
    expect(page.locator(".item-row", has_text=TITLES[1])).to_contain_text("no question")
    app.item("kettles", "b%3F2", status="judged")
    assert verdicts(app, "kettles") == {"b?2": {"status": "no_question"}}
    [group] = app.get("/api/sources/kettles/groups")
    assert sorted(id_ for id_, _ in group["members"]) == ["a/1", "c"]


def test_the_summary_and_the_report_lead_to_groups_and_misleading_marks(page, visit, app, tmp_path):
    app.load("urns", forum())
    visit()
    page.get_by_role("region", name="urns").get_by_text("1 listed as waiting").click()
    shows(page, "scale")
    visit("sources/urns/summary")
    press(page, "Show these 3")
    expect(page.locator(".row-gist").nth(2)).to_contain_text("2 more like this")

    (tmp_path / "urns.html").write_bytes(app.client.get("/api/sources/urns/report.html").content)
    page.goto((tmp_path / "urns.html").as_uri())
    press(page, "Show these 3")
    expect(page.locator("#status")).to_have_text("Showing 3 of 3")
    expect(page.locator("#items .facts", has_text="2 more like this")).to_have_count(3)
    sound(page)
