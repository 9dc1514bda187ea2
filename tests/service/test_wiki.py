"""Following a real MediaWiki, and reading it from the command."""

import json
from datetime import timedelta

import httpx
import pytest

from evenhand.edits import EditScorer, read_edits
from evenhand.edits.readers.wiki import Wiki
from evenhand.errors import EvenhandError
from evenhand.files.log import ReadLog
from evenhand.files.remote import Site, SiteError
from harness.mediawiki import BOT_PASSWORD, MediaWiki
from harness.service import Served, eventually
from tests.edits import pages

OTTER = "'''Otters''' are [[mammal]]s that live in rivers.\n\n== Diet ==\nThey eat fish."
SCRAWL = "LOL u r all stupid poop hahaha!!!"


def record_of(served, revision):
    return served.get(f"/api/items/{served.item('test', revision)['key']}/record")


def test_recent_changes_are_ranked_and_a_revert_closes_what_it_undid(wiki, patrol):
    created = wiki.edit("Otter", OTTER, admin=True)
    damage = wiki.edit("Otter", f"{OTTER} {SCRAWL}")
    item = patrol.item("test", damage, status="open")
    assert item["score"]["flagged"]
    assert item["view"]["url"] == wiki.url.replace("api.php", f"index.php?diff={damage}")
    assert list(patrol.queue("test", search="otter")) == [str(damage), str(created)]
    assert list(patrol.queue("test", search="otter", without="author: admin")) == [str(damage)]
    assert record_of(patrol, damage)["old_text"] == OTTER

    revert = wiki.edit("Otter", OTTER, admin=True)
    patrol.item("test", damage, status="closed", closed="reverted")
    assert record_of(patrol, revert)["restores"] == "kept"
    assert patrol.item("test", created)["status"] == "open"


def test_patrolling_closes_an_item(wiki, patrol):
    revision = wiki.edit("Heron", "Herons are wading birds.")
    patrol.item("test", revision, status="open")
    wiki.act("patrol", revid=revision)
    patrol.item("test", revision, closed="patrolled")


@pytest.mark.parametrize("how", [{}, {"suppress": "yes"}], ids=["hidden", "suppressed"])
def test_hidden_text_is_dropped_from_its_edit_and_from_the_next(wiki, patrol, how):
    title, secret = f"Stoat {len(how)}", f"555014{len(how)}987"
    wiki.edit(title, "Stoats are small.")
    leak = wiki.edit(title, f"Stoats are small. Ring {secret} now.")
    mend = wiki.edit(title, "Stoats are small hunters.", summary=f"took out {secret}")
    patrol.item("test", mend)
    key = patrol.item("test", leak)["key"]
    patrol.call("POST", f"/api/items/{key}/verdict", json={"damaging": True})
    assert patrol.stores(secret)

    wiki.hide(leak, **how)
    wiki.hide(mend, "comment|user", **how)
    assert patrol.item("test", leak, closed="hidden")["verdict"] == {"damaging": True}
    eventually(lambda: not patrol.stores(secret))
    assert record_of(patrol, leak) is None
    after = record_of(patrol, mend)
    assert after["old_text"] == "Stoats are small."
    assert not {"comment", "author"} & after.keys()


def test_a_deleted_page_loses_its_text_until_it_is_restored(wiki, patrol):
    revision = wiki.edit("Cheap watches", "Buy replica watches at zqshop.")
    patrol.item("test", revision)
    wiki.act("delete", title="Cheap watches", reason="Asked for")
    patrol.item("test", revision, closed="deleted")
    assert not patrol.queue("test", status="all", search="zqshop")
    wiki.act("undelete", title="Cheap watches")
    patrol.item("test", revision, status="open")


def test_an_outage_is_reported_and_caught_up(wiki, patrol):
    wiki.stop()
    try:
        eventually(lambda: patrol.get("/health")["status"] == "degraded")
        assert "Cannot reach" in patrol.error("GET", "/v3/scores/test/1/damaging", 503)
        missed = {f"Outage {number}": "Written while the wiki was away." for number in range(60)}
        wiki.save_all(missed)
    finally:
        wiki.start()
    eventually(lambda: len(patrol.queue("test", search="outage")) == len(missed))
    eventually(lambda: patrol.get("/health")["status"] == "ok")


def test_edits_score_takes_the_same_address_and_gives_the_same_scores(wiki, patrol, evenhand):
    revisions = [wiki.edit("Mink", text) for text in (OTTER, SCRAWL, OTTER)]
    result = evenhand("edits", "score", f"{wiki.url}?limit=3", "--json")
    scores = [json.loads(line) for line in result.stdout.splitlines()]
    assert scores == [patrol.item("test", revision)["score"] for revision in revisions]
    assert "latest 3 edits" in result.stderr


def test_texts_that_overflow_one_reply_are_all_read(wiki):
    texts = [f"{word} " * 8000 + "swim." for word in ("Seals", "Orcas", "Skuas")]
    for text in texts:
        wiki.edit("Long page", text)
    assert [edit.new_text for edit in read_edits(f"{wiki.url}?limit=3")] == texts


def test_a_lagging_wiki_is_left_alone_for_as_long_as_it_asks(wiki):
    site, asked = Site(wiki.url), {"action": "query", "format": "json"}
    for maxlag in (-2, 5):
        with pytest.raises(SiteError, match="slow down"):
            site.request("GET", patience_seconds=1, params=asked | {"maxlag": maxlag})


def test_a_temporary_account_is_anonymous_and_one_with_no_registration_is_old(wiki):
    """Debian's release has neither."""
    raw = {"revid": 1, "title": "Tea", "ns": 0, "timestamp": "2026-03-01T09:30:00Z"}
    accounts = {name: {"registration": None, "groups": ["*"]} for name in ("~2027-1", "Mira")}
    authors = (
        Wiki(wiki.url).revision(raw | user, accounts, groups=True).author
        for user in ({"user": "~2027-1", "userid": 9, "temp": True}, {"user": "Mira"})
    )
    assert [author.type for author in authors] == ["anonymous", "veteran"]


def test_an_imported_history_is_read_as_its_export_is(wiki, tmp_path):
    """No import is tagged as a revert, and the API calls each of its authors anonymous."""
    saved = [("Mira", "Eels migrate."), ("192.0.2.7", SCRAWL), ("Mira", "Eels migrate.")]
    revisions = [pages.revision(at, text, user=user) for at, (user, text) in enumerate(saved, 1)]
    (path := tmp_path / "eel.xml").write_text(pages.export({"Eel": revisions}), encoding="utf-8")
    wiki.maintain("importDump.php", "--username-prefix=imported", path)
    live = [edit for edit in read_edits(f"{wiki.url}?limit=500") if edit.page == "Eel"]
    assert [(edit.author.name, edit.author.anonymous, edit.restores) for edit in live] == [
        ("imported>Mira", False, "nothing"),
        ("192.0.2.7", True, "nothing"),
        ("imported>Mira", False, "kept"),
    ]


def test_another_wiki_cannot_take_over_a_sources_ids(wiki, tmp_path):
    for number in range(3):
        revision = wiki.edit("Weasel", f"Weasels, take {number}.")
    with Served(tmp_path, "--wiki", f"test={wiki.url}") as served:
        before = served.item("test", revision)
    (tmp_path / "other").mkdir()
    with MediaWiki(tmp_path / "other") as other:
        for number in range(3):
            other.edit("Ferret", f"Ferrets, take {number}.")
        with Served(tmp_path, "--wiki", f"test={other.url}") as served:
            assert "another id" in eventually(
                lambda: served.get("/health")["sites"]["test"]["error"]
            )
            assert served.item("test", revision) == before


def test_an_address_that_is_not_the_api_gets_its_cure(wiki, evenhand):
    for wrong in ("index.php/Main_Page", "w/api.php"):
        with pytest.raises(EvenhandError, match=r"ends in api\.php"):
            list(read_edits(wiki.url.replace("api.php", wrong)))
    assert "is a wiki" in evenhand("threads", "score", wiki.url, status=2).stderr


def test_a_history_is_labelled_by_reverts_and_by_deleted_spam(wiki, monkeypatch):
    revisions = [wiki.edit("Vole", OTTER, admin=True), wiki.edit("Vole", SCRAWL)]
    revisions.append(wiki.edit("Vole", OTTER, admin=True))
    spam = wiki.edit("Best casino", "Win big at our casino today.")
    kept = wiki.edit("Tinned meat", "Spam is a tinned meat.")
    wiki.act("delete", title="Best casino", reason="Spam")
    wiki.act("delete", title="Tinned meat")  # The wiki's own reason quotes the page.

    def labels(log):
        edits = read_edits(f"{wiki.url}?limit=10", log=log, revert_window=timedelta(hours=48))
        return {int(edit.id): edit.damaging for edit in edits}

    assert spam not in labels(log := ReadLog())
    assert "bot password" in " ".join(log.lines())
    monkeypatch.setenv("EVENHAND_LOGINS", wiki.login)
    found = labels(ReadLog())
    assert [found[revision] for revision in revisions] == [False, True, False]
    assert found[spam] is True
    assert kept not in found


def test_a_private_wiki_is_read_with_a_bot_password(wiki, monkeypatch, tmp_path):
    revision = wiki.edit("Beaver", "Beavers build dams.")
    with wiki.private():
        with pytest.raises(SiteError, match="Special:BotPasswords"):
            list(read_edits(wiki.url))
        monkeypatch.setenv("EVENHAND_LOGINS", wiki.login.replace("127.0.0.1", "localhost"))
        with pytest.raises(SiteError, match="private"):
            list(read_edits(wiki.url))
        monkeypatch.setenv("EVENHAND_LOGINS", wiki.login[:-1] + "0")
        with pytest.raises(SiteError, match="refused the login"):
            list(read_edits(wiki.url))

        monkeypatch.setenv("EVENHAND_LOGINS", wiki.login)
        [score] = EditScorer.load().score(read_edits(f"{wiki.url}?limit=1"))
        env = {"EVENHAND_LOGINS": wiki.login, "EVENHAND_TOKEN": "a-token-that-is-long-enough"}
        with Served(tmp_path, "--wiki", f"test={wiki.url}", "--open-ores", env=env) as served:
            assert served.item("test", revision)["score"]["probability"] == score.probability
            ores = f"{served.url}/v3/scores/test/{revision}"
            assert httpx.get(ores).is_success
            guess = {"datasource.revision.parent.text": '"Beavers build"', "features": ""}
            assert httpx.get(ores, params=guess).status_code == 403
    assert BOT_PASSWORD not in served.log
    assert not served.stores(BOT_PASSWORD)
