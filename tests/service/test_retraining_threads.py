"""Stewards' statuses teach a queue's model."""

import json

import msgspec
import pytest

from tests.threads.judged import forum


def unlabelled(thread):
    return msgspec.to_builtins(thread) | {"label": None}


@pytest.mark.slow
def test_statuses_alone_retrain_a_queue_but_only_those_on_its_present_text(served):
    threads = {thread.id: thread for thread in forum()}
    records = {id_: unlabelled(thread) for id_, thread in threads.items()}
    served.load("desk", records.values())
    for id_, item in served.queue("desk", status="all").items():
        verdict = {"status": threads[id_].label}
        served.call("POST", f"/api/items/{item['key']}/verdict", json=verdict)
    grown = records["printer 0 resolved"]
    relapse = {"id": "r", "parent": "a", "author": "ana", "text": "It still fails."}
    served.load("desk", [grown | {"posts": [*grown["posts"], relapse]}])

    exported = served.client.get("/api/sources/desk/labels.jsonl").text.splitlines()
    labels = {each["id"]: each["label"] for each in map(json.loads, exported)}
    assert labels == {id_: threads[id_].label for id_ in threads.keys() - {grown["id"]}}

    result = served.call("POST", "/api/sources/desk/retrain?wait=true")["result"]
    comparison = result["comparison"]
    assert result["trained_on"] + comparison["held_out"] == len(labels)
    assert (comparison["figures"][0]["name"], comparison["outcome"]) == (
        "Statuses as you gave",
        "better",
    )
    served.call("PUT", "/api/sources/desk/model?wait=true", json={"model": result["model"]})
    later = list(forum(["address book"]))
    served.load("desk", map(unlabelled, later))
    for thread in later:
        score = served.item("desk", thread.id, model=result["model"])["score"]
        assert score["status"] == thread.label
