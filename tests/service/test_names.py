"""What a source may be called, and the name that a file gives it."""

import json
import unicodedata
from email.message import Message
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.service.api.replies import saved_as
from evenhand.service.app import create_app
from evenhand.service.names import name_for_file, source_name
from evenhand.service.settings import Settings
from harness.service import Served

SITE = "http://127.0.0.1"
NAME = 'Café "Луиджи" 口コミ 100% #1?'
DECOMPOSED = unicodedata.normalize("NFD", NAME)
EDIT = json.dumps({"id": "1", "old_text": "Tea.", "new_text": "Green tea."})


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    with Served(tmp_path_factory.mktemp("names"), "--model", f"{DECOMPOSED}=hotels") as served:
        yield served


def file_name(header):
    message = Message()
    message["Content-Disposition"] = header
    # As browsers do, take the exact name where there is one.
    *_, (_, name) = message.get_params(header="Content-Disposition")
    return name[2].encode("latin-1").decode() if isinstance(name, tuple) else name


def test_a_name_in_any_script_and_spelling_works_in_routes_downloads_and_options(served):
    served.load(f" {NAME}  ", [{"id": "1", "text": "The room was dirty."}])
    for spelling in (NAME, DECOMPOSED):
        path = f"/api/sources/{quote(spelling)}"
        assert served.get(path)["id"] == NAME
        assert list(served.queue(quote(spelling))) == ["1"]
        assert served.get(f"{path}/model")["card"]["name"] == "hotels"
        assert served.get("/api/jobs", source=spelling)
        served.call("POST", "/api/reviews/score", params={"source": spelling}, json={"text": "Hm."})
    for download in ("labels.jsonl", "seeds.csv", "report.html"):
        reply = served.client.get(f"{path}/{download}").raise_for_status()
        assert file_name(reply.headers["Content-Disposition"]).startswith(NAME)
    served.call("DELETE", path, 204)


def test_a_file_adds_only_to_a_source_that_is_named(served):
    def send(status, **fields):
        files = {"input": ("правки.jan.jsonl", EDIT)}
        return served.call("POST", "/api/imports?wait=true", status, files=files, data=fields)

    assert send(200)["source"] == "правки.jan"
    assert "nothing was imported" in send(409)["error"]["message"]
    send(409, source="правки.jan", new="true")
    send(200, source="правки.jan")


def test_a_second_text_column_is_refused(served):
    files, data = {"input": ("two.csv", "a,b\nGood,Bad\n")}, {"text_column": ["a", "b"]}
    assert "one text column" in served.error("POST", "/api/imports", 400, files=files, data=data)


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("отзывы.csv", "отзывы"),
        ("समीक्षाएँ.xlsx", "समीक्षाएँ"),
        ("cafe.feb.csv", "cafe.feb"),
        ("C:\\exports\\My wiki.xml.bz2", "My wiki"),
        ("at 10:30.csv", "at 10-30"),
        ("...csv", "import"),
    ],
)
def test_a_files_name_loses_only_its_ending(file, name):
    assert name_for_file(file) == name


@pytest.mark.parametrize("name", ["a/b", "a:b", "a=b", "a\0b", "a\u202eb", "..", " ", "x" * 65])
def test_a_name_that_would_not_work_everywhere_is_refused(name):
    with pytest.raises(InputError, match="Try"):
        source_name(name)


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"wikis": [f"Ana's wiki={SITE}/api.php"]}, "Ana-s-wiki"),
        ({"wikis": [f"w={SITE}/a", f"w={SITE}/b"]}, "Two wikis"),
        ({"forums": [f"f={SITE}/a", f"f={SITE}/b"]}, "Two forums"),
        ({"forums": [f"one={SITE}", f"two={SITE}/c/help/4"]}, "has two ids"),
        ({"forums": [f"{SITE}/t/loop/7"]}, "is one topic"),
        ({"wikis": [f"w={SITE}/api.php"], "forums": [f"w={SITE}"]}, "A wiki and a forum"),
    ],
)
def test_sites_are_named_apart_before_any_data_is_made(tmp_path, flags, cause):
    with pytest.raises(InputError, match=cause):
        create_app(Settings(data=tmp_path / "data", token="", **flags))
    assert not (tmp_path / "data").exists()


@given(st.text(max_size=90))
def test_any_file_gives_a_name_that_is_allowed_and_survives_a_download(text):
    name = name_for_file(text)
    assert source_name(unicodedata.normalize("NFD", name)) == name
    [header] = saved_as(f"{name}.csv").values()
    assert header.isascii() and header.isprintable()
    assert file_name(header) == f"{name}.csv"
