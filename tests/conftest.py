"""Fixtures for every test: the real command, and a real browser."""

import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

from evenhand.registry import shipped
from harness.browser import chromium

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")


@pytest.fixture
def evenhand(tmp_path):
    """Runs the command in ``tmp_path``, and checks its exit status and that nothing crashed."""

    def run(*arguments, status=0, stdin=None):
        result = subprocess.run(
            [sys.executable, "-m", "evenhand", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            timeout=600,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    """A folder of every kind's samples, as the demo copies them."""
    folder = tmp_path_factory.mktemp("samples")
    for path in shipped("samples/*").values():
        shutil.copy(path, folder)
    return folder


@pytest.fixture(scope="session")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    """A browser page. The test fails if a script on it throws or breaks its security policy."""
    context = browser.new_context()
    opened, faults = context.new_page(), []
    opened.on("pageerror", lambda error: faults.append(str(error)))
    opened.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    yield opened
    context.close()
    assert not faults
