"""A real browser."""

import shutil
from contextlib import contextmanager

DESKTOP = {"width": 1360, "height": 820}


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser")
    # Without Chromium on the path, Playwright looks for its own copy and says how to get one.
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser
