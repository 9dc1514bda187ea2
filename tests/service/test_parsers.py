"""Whatever an address or a query holds, it is understood or refused with a message."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.files.remote import limit_in, site_url
from evenhand.threads.readers.live import parse_address


def made_of(*parts):
    return st.lists(st.sampled_from(parts) | st.text(max_size=2), max_size=8).map("".join)


addresses = made_of("a.example", "[::1]", ":", "443", "/", "/c/", "/t/", "5", "?limit=", "[", "²")
paths = made_of(
    *("statistics", ".", "thresholds", ".true", "|", '"', "'", "roc_auc", "version"),
    *('statistics.thresholds.false."maximum ', "!f1", ' @ precision >= 0.5"'),
)
values = st.sampled_from(["null", "true", "-1", "1e400", "1e14", '"x"', '"\\ud800"', "[]", ""])


@pytest.mark.parametrize(
    ("path", "category", "topic"),
    [
        ("/latest", None, None),
        ("/c/help/week-1/6/l/top", "/c/help/week-1/6", None),
        ("/t/loops/42/7", None, 42),
        ("/t/42/7", None, 42),
        ("/t/42.json?page=2", None, 42),
    ],
)
@pytest.mark.parametrize("site", ["https://a.example", "https://a.example/forum"])
def test_a_forums_address_is_read_as_a_browser_shows_it(site, path, category, topic):
    assert parse_address(site + path) == (site, category, topic)


@given(addresses)
def test_any_address_gets_one_spelling_or_a_message(rest):
    with contextlib.suppress(InputError):
        spelt = site_url(url := f"https://{rest}")
        assert spelt.startswith(parse_address(url)[0])
        assert limit_in(url, 1) > 0


@given(
    paths, st.sampled_from(["feature.revision.user.is_anon", "datasource.revision.text"]), values
)
def test_no_ores_request_is_our_fault(patrol, path, name, value):
    for asked in (
        {"model_info": path},
        {"revids": path},
        {"revids": 1, "features": "", name: value},
    ):
        assert patrol.client.get("/v3/scores/test/", params=asked).status_code in (200, 400)
