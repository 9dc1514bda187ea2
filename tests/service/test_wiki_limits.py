"""A real MediaWiki behind Wikimedia's limits."""

import json

import pytest

from evenhand.edits import read_edits
from harness.mediawiki import MediaWiki
from harness.service import Served, eventually
from tests.service.wikimedia import Wikimedia

PAGES, SPAM = 25, 20


@pytest.fixture(scope="module")
def busy(tmp_path_factory):
    """A wiki on which many pages were each edited once, and some were deleted as spam."""
    with MediaWiki(tmp_path_factory.mktemp("busy")) as wiki:
        spam = [f"{'Самые дешёвые часы и сумки ' * 4}{at}" for at in range(SPAM)]
        wiki.save_all({title: f"Buy cheap watches at shop{at}." for at, title in enumerate(spam)})
        (wiki.folder / "spam").write_text("\n".join(spam), encoding="utf-8")
        wiki.maintain("deleteBatch.php", "-r", "Spam", wiki.folder / "spam")
        for text in ("It is a drain.", "It is a drain in the fen."):
            wiki.save_all({f"Drain {at}": text for at in range(PAGES)})
        for text in ("LOL u r all stupid poop", "It is a drain in the fen."):
            wiki.edit("Drain 0", text)
        yield wiki


@pytest.fixture
def limited(busy, monkeypatch):
    monkeypatch.delenv("EVENHAND_CONTACT", raising=False)
    with Wikimedia(busy) as proxy:
        yield proxy


def test_the_queue_fills_and_no_text_is_fetched_again_after_a_restart(busy, limited, tmp_path):
    def texts_fetched():
        return sum("content" in request for request in limited.passed)

    with Served(tmp_path, "--wiki", f"test={limited.url}", "--poll", 0.2) as served:
        eventually(lambda: served.get("/health")["sites"]["test"]["caught_up"])
        assert len(served.queue("test", status="all", search="drain")) == 2 * PAGES + 2
        assert len(served.queue("test", status="closed")) == 1
        assert texts_fetched() <= 4
        assert sum("rvstartid" in request for request in limited.passed) == 1

        def told():
            return "EVENHAND_CONTACT" in (served.get("/health")["sites"]["test"]["error"] or "")

        eventually(told)
        assert served.log.count("EVENHAND_CONTACT") == 1
        served.kill()
        before, missed = texts_fetched(), busy.edit("Sluice", "A sluice is a gate.")
        served.start().item("test", missed)
        assert texts_fetched() == before + 1


def test_score_waits_and_gives_what_each_pages_history_would(busy, limited, evenhand, tmp_path):
    limited.use_up()
    result = evenhand("edits", "score", limited.url, "--json")
    assert result.stderr.count("EVENHAND_CONTACT") == 1
    assert "Read 1 site as a MediaWiki." in result.stderr
    assert len(limited.passed) < 15
    busy.maintain("dumpBackup.php", "--full", f"--output=file:{tmp_path}/dump.xml")
    dumped = evenhand("edits", "score", "dump.xml", "--json")
    live, filed = (
        {score["id"]: score for score in map(json.loads, each.stdout.splitlines())}
        for each in (result, dumped)
    )
    assert live == filed and len(live) > 2 * PAGES


def test_train_waits_and_reads_deleted_pages_with_long_titles(limited, evenhand, monkeypatch):
    monkeypatch.setenv("EVENHAND_LOGINS", limited.login)
    result = evenhand("edits", "train", limited.url, "-o", "wiki.evenhand")
    assert f"{SPAM} pages deleted as spam read as damage" in result.stderr
    assert set(limited.refused) == {429}


def test_a_client_with_a_contact_is_not_kept_waiting(limited, monkeypatch):
    monkeypatch.setenv("EVENHAND_CONTACT", "steward@example.org")
    limited.use_up()
    assert len(list(read_edits(limited.url))) > 2 * PAGES
    assert not limited.refused
