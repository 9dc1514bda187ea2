"""The Settings tab, private threads in the app, and a rater who has no token."""

from playwright.sync_api import expect

from harness.service import Served
from tests.service.threads import asked, unpacked
from tests.web.checks import MARKUP, press, sound

SAVED = "Saved. The queue is scored again, with its verdicts kept."


def settings(app, source):
    return app.get(f"/api/sources/{source}/settings")["settings"]


def test_a_steward_ticks_pastes_uploads_and_removes_staff(page, visit, app, tmp_path):
    app.load("tutors", [asked("a", MARKUP, "bo"), asked("b", {"author": "cy", "staff": True})])
    (tmp_path / "tas.csv").write_text("name,email\nEd Roy,ed@example.org\n")
    visit("sources/tutors/settings")
    expect(page.get_by_role("checkbox", name="cy 1 thread The forum marks them")).to_be_disabled()
    page.get_by_role("checkbox", name=MARKUP).check()
    page.get_by_label("Upload a list").set_input_files(tmp_path / "tas.csv")
    expect(page.get_by_role("button", name="Remove Ed Roy")).to_be_visible()
    page.get_by_label("Add names").fill("bo\ndi")
    expect(page.get_by_text("Your changes are not saved yet.")).to_be_visible()
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text(SAVED)
    assert settings(app, "tutors")["staff"] == [MARKUP, "Ed Roy | ed@example.org", "bo", "di"]
    expect(page.get_by_role("button", name="Remove di")).to_contain_text("no match yet")
    sound(page)

    press(page, "Remove bo")
    expect(page.get_by_role("checkbox", name="bo 1 thread")).not_to_be_checked()
    with page.expect_response("**/settings?version=*"):
        press(page, "Save")
    assert "bo" not in settings(app, "tutors")["staff"]


def test_a_response_time_is_checked_in_the_pages_words_and_reorders_the_queue(page, visit, app):
    app.load("patient", [asked("fresh"), asked("old", hours_ago=10 * 24)])
    visit("sources/patient/settings")
    page.get_by_label("Response time").fill("soon")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text("Give “Response time” hours, days or weeks")
    page.get_by_label("Response time").fill("2w")
    press(page, "Save")
    expect(page.locator("#toast")).to_contain_text(SAVED)
    page.get_by_role("link", name="Queue", exact=True).click()
    expect(page.locator(".row-title")).to_have_text(["Job old hangs", "Job fresh hangs"])


def test_private_threads_are_marked_and_a_download_holds_them_only_on_request(page, visit, app):
    def report():
        with page.expect_download() as started:
            page.get_by_role("link", name="Download the report").click()
        return unpacked(started.value.path().read_text("utf-8"))

    app.load("office", [asked("plain"), asked("zzmark", private=True)], include_private=True)
    visit()
    page.get_by_role("region", name="office").get_by_role("link", name="1 private").click()
    expect(page.locator(".row-title")).to_have_text(["Private: Job zzmark hangs"])
    expect(page.locator(".detail")).to_contain_text("Private, in whole or in part.")
    sound(page)
    visit("sources/office/summary")
    expect(page.get_by_label("Include 1 private thread")).not_to_be_checked()
    sound(page)
    assert "zzmark" not in (plain := report()) and "Left out 1 private thread." in plain
    page.get_by_label("Include 1 private thread").check()
    assert "zzmark" in report()


def test_a_rater_hands_in_a_sheet_by_the_link_alone(page, tmp_path):
    thanks = {"parent": "r0", "author": "ana", "text": "That fixed it, thank you."}
    with Served(tmp_path, env={"EVENHAND_TOKEN": "a token of some length"}) as served:
        served.load("course", [asked(f"n{n}", "bo", thanks) for n in range(10)])
        design = {"unit": "branches", "least_seconds": 1}
        job = served.call("POST", "/api/sources/course/studies", 202, json=design)
        study = served.get(f"/api/jobs/{job['id']}", wait=True)["result"]["study"]
        page.goto(served.url + served.get(f"/api/studies/{study}")["raters_link"])
        page.get_by_label("Your name").fill("Di")
        press(page, "Start")
        expect(page.locator(".case")).to_have_count(11)
        for case in page.locator(".case").all():
            _, _, asked_for = case.locator(".block-text").first.inner_text().partition("“")
            case.get_by_label(asked_for.partition("”")[0] or "neutral", exact=True).check()
        sound(page)
        press(page, "Hand in")
        expect(page.get_by_text("Your sheet counts.")).to_be_visible()
        assert page.goto(f"{served.url}/#/sources/course/queue").status == 401
