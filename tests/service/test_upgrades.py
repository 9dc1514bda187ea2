"""Databases that earlier releases wrote. Never make one again: add another for each schema."""

import gzip
import json
from contextlib import closing
from pathlib import Path

from evenhand.service.store import Store, items
from harness.service import Served


def upgraded(folder, name):
    (folder / "data").mkdir()
    golden = Path(__file__).parent / f"golden/{name}.sqlite.gz"
    (folder / "data/evenhand.sqlite").write_bytes(gzip.decompress(golden.read_bytes()))
    return Served(folder)


def test_a_database_of_the_first_release_opens_with_all_that_it_held(tmp_path):
    given = {
        "wiki": ("casino", {"damaging": True}),
        "forum": ("loop", {"status": "open"}),
        "inn": ("soup", {"labels": [["food", "negative"]]}),
    }
    with upgraded(tmp_path, "first") as served:
        for name, (word, verdict) in given.items():
            [item] = served.queue(name, status="judged", search=word).values()
            assert item["verdict"] == verdict
            assert word in json.dumps(served.get(f"/api/sources/{name}/labels.jsonl"))
            source = served.get(f"/api/sources/{name}")
            assert source["counts"]["judged"] == 1
            assert source["counts"]["open"] == len(served.queue(name)) > 0
            # Its items name a model that does not ship, so every record is read and scored again.
            served.item(name, item["id"], model=source["model"], verdict=verdict)
            assert served.call("DELETE", f"/api/items/{item['key']}/verdict")["status"] == "open"
        [nudge] = served.get("/api/sources/forum/nudges", status="posted")
        assert "automatic message" in nudge["text"]
        assert served.item("wiki", 4)["closed"] == "hidden"
        assert served.get("/api/sources/inn/model")["card"]["name"] == "hotels"
    assert "failed" not in served.log


def test_the_verdicts_of_schema_0002_stay_with_their_items_and_come_over_their_scores(tmp_path):
    table = (
        "name,date,stars,review\nOmar,2026-02-01,5,The soup was delicious.\n"
        "Ida,2026-01-05,2,The soup was delicious.\nKim,2026-01-04,1,Hard beds &amp; thin walls.\n"
    )
    with upgraded(tmp_path, "second") as served:
        [soup] = served.queue("inn", status="judged", tag="food: negative").values()
        assert [each["steward"] for each in soup["verdicts"]] == ["Bob", "Ann"]
        assert list(served.queue("inn", status="all", tag="disagreement")) == [soup["id"]]
        files, data = {"input": ("inn.csv", table)}, {"source": "inn"}
        served.call("POST", "/api/imports?wait=true", files=files, data=data)
        assert served.get("/api/sources/inn")["counts"] == {"open": 1, "judged": 2, "closed": 0}
        assert list(served.queue("inn", status="judged", search="Ida")) == [soup["id"]]

        threads = served.queue("course", status="all")
        assert {id_: (each["status"], each["view"]["badge"]) for id_, each in threads.items()} == {
            "said": ("open", "resolved"),
            "marked": ("closed", "resolved"),
            "judged": ("judged", "disputed"),
        }
        changed = served.item("wiki", 41, status="open", verdict=None)
        assert [each["current"] for each in changed["verdicts"]] == [False]
    assert "failed" not in served.log


def test_every_older_thread_is_scored_again_even_if_its_queue_keeps_its_model(tmp_path):
    upgraded(tmp_path, "third")
    with closing(Store(tmp_path / "data")) as store:
        store.migrate()
        for name, again in (("course", True), ("wiki", False)):
            rows = list(items.scan(store, name))
            behind = list(items.scan(store, name, ~items.scored_by(rows[0].model, "")))
            assert len(behind) == len(rows) * again
