"""Adopting, rolling back and deleting models, and what becomes of them when a source goes."""

import dataclasses
import zipfile

import pytest

from evenhand.learning.modelfile import ModelFile, locate
from evenhand.reviews import ReviewScorer, Seed
from evenhand.service.models import Models
from evenhand.service.store import Store
from harness.service import Served, eventually

REVIEW = [{"id": "1", "text": "The soup was cold."}]


def labeller(name):
    seeds = [Seed(f"The {name} was {word}.", name) for word in ("fine", "bad")]
    return ReviewScorer.train(seeds=seeds, name=name)


def adopt(served, source, model, status=200, **query):
    path = f"/api/sources/{source}/model"
    return served.call("PUT", path, status, json={"model": model}, params=query)


def offered(served, source):
    return {model["id"] for model in served.get(f"/api/sources/{source}/choices")["models"]}


def holding(folder, word):
    """The files under ``folder`` that have the word, zipped or not."""

    def content(file):
        if not zipfile.is_zipfile(file):
            return file.read_bytes()
        with zipfile.ZipFile(file) as archive:
            return archive.read("model.json")

    return [f.name for f in folder.rglob("*") if f.is_file() and word.encode() in content(f)]


def test_a_repeated_roll_back_undoes_one_adoption(served):
    served.load("twice", REVIEW)
    path = "/api/sources/twice/model"
    start = served.get(path)
    first = adopt(served, "twice", "apps", version=start["version"])
    second = adopt(served, "twice", "products")
    refusal = adopt(served, "twice", "hotels", 409, version=first["version"])
    assert 'It uses "products"' in refusal["error"]["message"]

    assert f"?version={second['version']}" in served.error("DELETE", path, 409)
    seen = {"version": second["version"]}
    assert served.call("DELETE", path, params=seen)["model"] == first["model"]
    assert "have changed" in served.error("DELETE", path, 409, params=seen)

    # The same model is in use again, but what lies behind it is not what was seen.
    adopt(served, "twice", "hotels")
    again = adopt(served, "twice", "products")
    served.error("DELETE", path, 409, params=seen)
    back = served.call("DELETE", path, params={"version": again["version"]})
    served.call("DELETE", path, params={"version": back["version"]})
    assert served.call("DELETE", path)["model"] == start["model"]
    assert "none to undo" in served.error("DELETE", path, 409)


def test_a_sources_models_are_its_own_and_go_with_it(served):
    served.load("Kiosk", [{"id": "1", "text": "The quokkaburger was cold."}])
    served.load("kiosk", REVIEW)
    served.call("POST", "/api/sources/kiosk/aspects", json={"name": "parking"})
    seed = {"text": "The quokkaburger was cold.", "aspect": "food"}
    served.call("POST", "/api/sources/Kiosk/seeds", json=seed)
    model = served.call("POST", "/api/sources/Kiosk/retrain?wait=true")["result"]["model"]
    assert model in offered(served, "Kiosk") - offered(served, "kiosk")
    assert f"{model}.evenhand" in holding(served.data, "quokkaburger")

    adopt(served, "kiosk", model)
    assert '"kiosk" uses it' in served.error("DELETE", "/api/sources/Kiosk", 409)
    assert served.queue("Kiosk").keys() == {"1"}
    adopt(served, "kiosk", "apps")
    served.call("DELETE", "/api/sources/Kiosk", 204)

    assert model not in served.get("/api/sources/kiosk/model")["earlier_models"]
    served.error("POST", f"/api/reviews/score?model={model}", 404, json=REVIEW)
    eventually(lambda: not holding(served.data, "quokkaburger"), 300)
    assert "parking" in [aspect["name"] for aspect in served.get("/api/sources/kiosk/aspects")]


def test_a_model_can_be_deleted_unless_it_is_in_use(served, tmp_path):
    served.load("tidy", REVIEW)
    labeller("saddle").save(tmp_path / "saddle")
    files = {"model": (tmp_path / "saddle").read_bytes()}
    model = served.call("POST", "/api/models", 201, files=files)["model"]
    for each in ("apps", model):
        adopt(served, "tidy", each)
    assert '"tidy" uses it' in served.error("DELETE", f"/api/models/{model}", 409)

    adopt(served, "tidy", "apps")
    served.call("DELETE", f"/api/models/{model}", 204)
    served.error("DELETE", f"/api/models/{model}", 404)
    adopt(served, "tidy", model, 404)
    assert not list(served.data.rglob(f"{model}*"))
    assert served.call("DELETE", "/api/sources/tidy/model")["earlier_models"] == []


@pytest.mark.parametrize(
    ("changes", "query", "cause"),
    [
        ({}, "?kind=reviews", "sent.evenhand is a model for threads"),
        ({"arrays": {}}, "", "sent.evenhand is damaged"),
        ({"feature_version": 99}, "", "newer Evenhand"),
    ],
)
def test_a_refused_upload_is_not_kept(served, tmp_path, changes, query, cause):
    dataclasses.replace(ModelFile.read(locate("threads")), **changes).write(tmp_path / "sent")
    before = served.get("/api/models"), set(served.data.glob("models/*"))
    files = {"model": ("sent.evenhand", (tmp_path / "sent").read_bytes())}
    assert cause in served.error("POST", f"/api/models{query}", 400, files=files)
    assert (served.get("/api/models"), set(served.data.glob("models/*"))) == before


def test_a_model_that_outlived_its_source_is_offered_to_none_and_can_be_deleted(tmp_path):
    (tmp_path / "data").mkdir()
    (store := Store(tmp_path / "data")).migrate()
    models = Models(store)
    left, adopted = (models.keep(labeller(word), source="cafe") for word in ("kumquat", "loquat"))
    store.close()
    with Served(tmp_path) as served:
        served.load("cafe", REVIEW)
        assert offered(served, "cafe").isdisjoint([left, adopted])
        adopt(served, "cafe", adopted)
        assert [each["id"] for each in served.get("/api/sources/cafe/choices")["spare"]] == [left]
        served.call("DELETE", f"/api/models/{left}", 204)
        assert not holding(served.data / "models", "kumquat")

        served.call("POST", "/api/sources/cafe/seeds", json={"text": "Soft.", "aspect": "loquat"})
        own = served.call("POST", "/api/sources/cafe/retrain?wait=true")["result"]["model"]
        adopt(served, "cafe", own)
        assert "retrained from its seeds" in served.error("DELETE", f"/api/models/{adopted}", 409)
