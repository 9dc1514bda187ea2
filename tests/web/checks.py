"""What every page must pass, and the markup that tests put in every text."""

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "<img src=x onerror=alert(1)><marquee>&amp;</script>"
PHONE = {"width": 375, "height": 740}

# Jobs run in processes of their own, on a machine that may be busy. This only stops a hang.
WAIT_MILLISECONDS = 120_000
expect.set_options(timeout=WAIT_MILLISECONDS)


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def sound(page):
    """No markup came alive, axe-core finds no serious fault, and the page fits a phone."""
    assert page.locator("img, marquee").count() == 0
    rules = {"resultTypes": ["violations"], "preload": False}
    faults = Axe().run(page, options=rules).response["violations"]
    serious = [fault for fault in faults if fault["impact"] in ("serious", "critical")]
    assert not [(fault["id"], [node["html"] for node in fault["nodes"]]) for fault in serious]
    size = page.viewport_size
    assert fits(page)
    page.set_viewport_size(PHONE)
    assert fits(page)
    page.set_viewport_size(size)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def shows(page, id_):
    expect(page.locator(".detail .facts > :last-child")).to_have_text(f"id {id_}")


def verdicts(app, source):
    """The verdicts in force, by their items' ids."""
    return {id_: item["verdict"] for id_, item in app.queue(source, status="judged").items()}
