import pytest

from harness.discourse import Discourse
from harness.mediawiki import MediaWiki
from harness.service import Served


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """One service with default settings. Each test keeps to sources of its own."""
    with Served(tmp_path_factory.mktemp("served")) as running:
        yield running
    assert "failed" not in running.log, running.log


@pytest.fixture
def forum():
    with Discourse(minute=0.2) as running:
        yield running


@pytest.fixture(scope="session")
def wiki(tmp_path_factory):
    with MediaWiki(tmp_path_factory.mktemp("wiki")) as running:
        yield running


@pytest.fixture(scope="session")
def patrol(tmp_path_factory, wiki):
    """A service that follows the wiki as "test", with a login that is shown hidden text."""
    options, env = ("--wiki", f"test={wiki.url}", "--poll", 0.4), {"EVENHAND_LOGINS": wiki.login}
    with Served(tmp_path_factory.mktemp("patrol"), *options, env=env) as running:
        yield running
    assert "failed" not in running.log, running.log
