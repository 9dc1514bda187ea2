"""The library, the command and HTTP take the same options, and say the same."""

import json
from pathlib import Path

import msgspec
import pytest

from evenhand import verbs
from evenhand.errors import InputError, ModelError
from evenhand.learning.metrics import to_json
from evenhand.learning.modelfile import ModelFile
from evenhand.registry import sample_of
from evenhand.reviews import Review, ReviewScorer
from evenhand.terminal import flag_of

HOTEL = [
    {
        "id": "1",
        "body": "The hotel room and its bathroom were spotless.",
        "labels": [["rooms", "positive"]],
    },
    {
        "id": "2",
        "body": "Her check-in at reception took an hour.",
        "labels": [["service", "negative"]],
    },
    {"id": "3", "body": "Das Zimmer war leider sehr laut und das Bett viel zu hart.", "labels": []},
]


@pytest.fixture
def inputs(tmp_path):
    hotel = tmp_path / "hotel.jsonl"
    hotel.write_text("\n".join(map(json.dumps, HOTEL)))
    revisions = "".join(
        f"<revision><id>{at}</id><timestamp>2026-01-{at + 10}T09:00:00Z</timestamp>"
        f"<text>Tea is {words}.</text></revision>"
        for at, words in enumerate(["hot", "STUPID lol", "hot", "hot and bitter"], 1)
    )
    history = tmp_path / "history.xml"
    history.write_text(f"<mediawiki><page><title>Tea</title>{revisions}</page></mediawiki>")
    return {"hotel": hotel, "history": history}


def plain(value):
    return json.loads(msgspec.json.encode(to_json(value)))


def flags(options):
    typed = (
        [flag_of(name), *([] if value is True else [value])] for name, value in options.items()
    )
    return [word for words in typed for word in words]


def job(served, kind, verb, path, options, status=200):
    files = {name: value for name, value in options.items() if isinstance(value, Path)}
    data = {name: value for name, value in options.items() if name not in files}
    files = {
        name: (file.name, file.read_bytes()) for name, file in (files | {"input": path}).items()
    }
    return served.call("POST", f"/api/{kind}/{verb}?wait=true", status, files=files, data=data)


def assert_says_the_same(log, printed, notes):
    """But for how each spells the options in a hint."""
    for note, line, sent in zip(log.told(), printed, notes, strict=True):
        assert line.startswith(note.text) and sent.startswith(note.text)
        assert (line == sent) == (note.hint is None)


@pytest.mark.parametrize(
    ("kind", "name", "options"),
    [
        ("edits", None, {"min_recall": 0.95, "population_rate": 0.2}),
        ("threads", None, {"include_private": True}),
        ("threads", None, {"now": "1 March 2030"}),
        ("reviews", "hotel", {"text_column": "body"}),
    ],
)
def test_score(evenhand, served, inputs, kind, name, options):
    path = inputs.get(name) or sample_of(kind)
    with verbs.score(kind, path, jobs=1, **options) as scored:
        expected = json.loads(msgspec.json.encode([score for _, score in scored]))
    printed = evenhand(kind, "score", path, "--json", *flags(options))
    reply = served.client.post(f"/api/{kind}/score", params=options, content=path.read_bytes())
    for lines in (printed.stdout, reply.text):
        assert [json.loads(line) for line in lines.splitlines()] == expected
    read, *others = printed.stderr.splitlines()
    notes = [read, *json.loads(reply.headers.get("Evenhand-Notes", "[]"))]
    assert_says_the_same(scored.log, [read, *others], notes)


@pytest.mark.slow
@pytest.mark.parametrize("verb", ["evaluate", "audit"])
@pytest.mark.parametrize(
    ("kind", "name", "options", "warning"),
    [
        ("edits", "history", {"revert_window": "2d"}, "The labels come from reverts"),
        ("threads", None, {}, "Read 1 file"),
        ("reviews", "hotel", {"text_column": "body", "seed": 3}, 'Using the "hotels" labeller'),
    ],
)
def test_evaluate_and_audit(evenhand, served, inputs, verb, kind, name, options, warning):
    path = inputs.get(name) or sample_of(kind)
    found = getattr(verbs, verb)(kind, path, jobs=1, **options)
    printed = evenhand(kind, verb, path, "--json", *flags(options))
    result = job(served, kind, verb, path, options)["result"]
    expected = plain(found.figures if verb == "evaluate" else found.audit.to_json())
    for figures in (json.loads(printed.stdout), result.get("evaluation") or result["audit"]):
        assert figures | {"notes": None} == expected | {"notes": None}
    assert_says_the_same(found.log, printed.stderr.splitlines(), result["notes"])
    assert warning in printed.stderr


def test_train(evenhand, served, tmp_path):
    path, options = sample_of("edits"), {"method": "svc", "max_false_alarms": 0.5, "seed": 2}
    trained = verbs.train("edits", path, name="custom", **options)
    printed = evenhand("edits", "train", path, "-o", "custom.evenhand", *flags(options))
    result = job(served, "edits", "train", path, options)["result"]
    assert ModelFile.read(tmp_path / "custom.evenhand").scores_like(trained.scorer.to_file())
    assert result["card"] == json.loads(msgspec.json.encode(trained.scorer.card))
    assert_says_the_same(trained.log, printed.stderr.splitlines()[:-1], result["notes"])
    assert any(line.startswith("Warning: Only") for line in result["notes"])


def test_each_words_a_hint_for_itself_and_names_a_file_as_its_user_does(evenhand, served, tmp_path):
    path = tmp_path / "stay.csv"
    path.write_text("what you liked,disliked\nThe soup was very good.,The room was far too cold.\n")
    problem = 'stay.csv has 2 columns of text: "what you liked", "disliked".'
    with pytest.raises(InputError) as raised:
        verbs.evaluate("reviews", path)
    assert str(raised.value).endswith(f'{problem} Try text_column="what you liked".')
    printed = evenhand("reviews", "evaluate", "stay.csv", status=2).stderr
    assert printed == f'Error: {problem} Try --text-column "what you liked".\n'
    error = job(served, "reviews", "evaluate", path, {}, 400)["error"]
    assert error["message"] == f"{problem} Try text_column=what you liked."
    assert error["details"][0]["hint"]["choices"] == ["what you liked", "disliked"]


def test_an_audit_over_its_limit_says_so_over_http(served):
    path = sample_of("edits")
    model = job(served, "edits", "train", path, {"method": "svc"})["result"]["model"]
    result = job(served, "edits", "audit", path, {"model": model, "max_gap": 0})["result"]
    [breach] = result["breaches"]
    assert "over the limit of 0" in breach


@pytest.mark.parametrize("route", ["edits/evaluate", "edits/train", "edits/audit"])
def test_a_client_cannot_name_a_file_on_the_services_machine(served, inputs, route):
    files, data = {"input": sample_of("edits").read_bytes()}, {"labels": str(inputs["hotel"])}
    assert "must be one file" in served.error("POST", f"/api/{route}", 400, files=files, data=data)


def test_nor_can_a_query(served, inputs):
    asked = {"params": {"rules": str(inputs["hotel"])}, "json": []}
    assert "is a file" in served.error("POST", "/api/threads/score", 400, **asked)


@pytest.mark.parametrize("route", ["edits/evaluate", "imports"])
def test_an_option_in_the_wrong_place_is_not_passed_over(served, route):
    files = {"input": sample_of("edits").read_bytes()}
    message = served.error("POST", f"/api/{route}?min_recall=0.5", 400, files=files)
    assert 'Send "min_recall" as a field' in message


def test_another_kinds_file_model_or_records_are_named(served):
    error = job(served, "edits", "evaluate", sample_of("reviews"), {}, 400)["error"]
    assert error["message"].endswith('not wiki edits. Try: the kind "reviews"')
    with pytest.raises(ModelError, match="restaurants is a model for reviews, not edits"):
        verbs.evaluate("edits", sample_of("edits"), ReviewScorer.load())
    with pytest.raises(InputError, match="not a Review object"):
        verbs.evaluate("reviews", [Review(text="Good.")])
