"""The writing page, and the same help embedded in another origin's page."""

import httpx
from playwright.sync_api import expect

from harness.service import Served, eventually
from tests.web.checks import MARKUP, press, sound

DRAFT = f"{MARKUP}\nThe soup was delicious."
SITE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>Review us</title>
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src {service}; connect-src {service}">
<script src="{service}/embed/writer.js" data-target="#review" data-labeller="restaurants"
  data-stars="[name=stars]"></script>
<main><h1>Review us</h1><form action="/sent">
<label>Stars <select name="stars"><option>1<option>5</select></label>
<label>Your review <textarea id="review" name="review"></textarea></label>
<button>Send</button></form></main>"""


def suggest(page, aspect, verdict, notes):
    """The box that holds the suggestion."""
    press(page.get_by_role("group", name=f"Your verdict on {aspect}"), verdict)
    page.get_by_label(f"Notes on {aspect}").fill(notes)
    page.keyboard.press("Enter")
    return page.get_by_label(f"Suggestion on {aspect}")


def counts(app, place, **expected):
    eventually(lambda: app.get("/api/suggestions").get(place) == expected)


def open_site(page, site, service):
    (site.folder / "index.html").write_text(SITE.format(service=service), "utf-8")
    page.goto(site.url)


def test_a_click_on_a_verdict_leads_to_its_notes_but_a_key_keeps_its_place(page, visit):
    visit("write")
    page.get_by_label("Aspects of").select_option("restaurants")
    food = page.get_by_role("group", name="Your verdict on food")
    press(food, "Bad")
    page.keyboard.type("cold soup")
    assert page.get_by_label("Notes on food").input_value() == "cold soup"
    good = food.get_by_role("button", name="Good")
    good.press("Space")
    expect(good).to_have_attribute("aria-pressed", "true")
    expect(good).to_be_focused()


def test_suggestions_are_taken_edited_and_refused_and_only_counted(page, visit, app):
    visit("write")
    page.get_by_label("Aspects of").select_option("restaurants")
    draft = page.get_by_label("Your review", exact=True)
    taken = suggest(page, "drinks", "Bad", "mojito watery").input_value()
    assert "mojito" in taken and "watery" in taken
    page.keyboard.press("Enter")
    expect(draft).to_have_value(taken)
    expect(page.get_by_text("drinks: criticised")).to_be_visible()

    suggest(page, "food", "Good", f"soup {MARKUP}").fill(f"The zucchini was lovely {MARKUP}.")
    sound(page)
    press(page, "Add to review")
    expect(draft).to_have_value(f"{taken} The zucchini was lovely {MARKUP}.")
    expect(suggest(page, "service", "Bad", "")).to_be_visible()
    press(page, "No thanks")
    counts(app, "app", taken=1, edited=1, refused=1)

    draft.fill("Our waiter was")
    press(page, "Finish my sentence")
    ending = page.locator(".ending").first.inner_text()
    page.locator(".ending").first.click()
    expect(draft).to_have_value(ending)
    counts(app, "app", taken=2, edited=1, refused=1)
    page.get_by_text("Put this on your review site").click()
    expect(page.get_by_role("row", name="This page 2 1 1")).to_be_visible()
    assert not any(app.stores(word) or word in app.log for word in ("mojito watery", "zucchini"))
    assert "zucchini" not in page.evaluate("JSON.stringify([localStorage, sessionStorage])")


def test_one_script_tag_fills_the_sites_own_text_box(page, app, site):
    open_site(page, site, app.url)
    box = page.get_by_label("Your review")
    taken = suggest(page, "service", "Bad", "waiter rude").input_value()
    sound(page)
    press(page, "Add to review")
    expect(box).to_have_value(taken)
    page.get_by_label("Stars").select_option("5")
    expect(page.get_by_text("You gave 5 stars, but")).to_be_visible()
    box.fill(DRAFT)
    expect(page.get_by_text("food: praised")).to_be_visible()
    counts(app, site.url, taken=1, edited=0, refused=0)
    assert page.url == f"{site.url}/"
    sent = page.evaluate("Object.fromEntries(new FormData(document.forms[0]))")
    assert sent == {"stars": "5", "review": DRAFT}


def test_the_site_gets_the_writing_routes_and_no_others(app, site):
    def status(method, path, origin=site.url, **body):
        return app.client.request(method, path, headers={"Origin": origin}, json=body).status_code

    assert status("POST", "/embed/aspects") == 200
    assert status("POST", "/embed/aspects", origin="http://elsewhere.example") == 403
    assert status("GET", "/api/sources") == status("GET", "/api/suggestions") == 403
    assert status("POST", "/api/reviews/write") == 403
    verdicts = [{"aspect": "food", "sentiment": "positive"}] * 4
    assert status("POST", "/embed/write", verdicts=verdicts) == 400
    assert status("POST", "/embed/check", draft="a" * 10_001) == 400
    assert status("POST", "/embed/feedback", outcome="taken", text="my draft") == 400


def test_a_guarded_service_without_a_writer_fetches_none_and_limits_visitors(page, site, tmp_path):
    token = "a-token-of-some-length"
    env = {"EVENHAND_TOKEN": token, "HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    with Served(tmp_path, "--embed-origin", site.url, env=env) as served:
        open_site(page, site, served.url)
        suggest(page, "food", "Good", "soup")
        expect(page.get_by_role("alert")).to_have_text(
            "Suggestions are not available now. Carry on in your own words."
        )
        assert "--writer default" in served.error("POST", "/api/reviews/write", 409, json={})
        assert not (tmp_path / "cache").exists()

        page.goto(served.url)
        page.get_by_label("Token").fill(token)
        press(page, "Sign in")
        expect(page.get_by_text("Start with an export")).to_be_visible()
        sound(page)
        press(page, "Try the samples")
        expect(page.locator(".source")).to_have_count(3)
        press(page, "Sign out")
        expect(page.get_by_label("Token")).to_be_visible()

        with httpx.Client(base_url=served.url, headers={"Origin": site.url}) as visitor:
            # The count starts again each minute, so the limit may take two rounds to reach.
            assert any(
                visitor.post("/embed/aspects", json={}).status_code == 429 for _ in range(250)
            )
