import bz2
import gzip
import json
import lzma
from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.edits import KIND, REVERT_WINDOW, Revision, pair_revisions, read_edits, with_labels
from evenhand.errors import InputError
from evenhand.files.inputs import unpack_all
from evenhand.files.log import ReadLog
from tests.edits.pages import export, invented_wiki, revision

HISTORY = export({"Tea": [revision(at, text) for at, text in enumerate(["a", "a b", "a b ç"], 1)]})
PAIRS = [("", "a"), ("a", "a b"), ("a b", "a b ç")]


@pytest.fixture
def read(tmp_path):
    def read(content, name="wiki.xml", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_edits(tmp_path / name, **options))

    return read


def pairs(edits):
    return [(edit.old_text, edit.new_text) for edit in edits]


def labels(read, revisions, window=REVERT_WINDOW):
    return [edit.damaging for edit in read(export({"Tea": revisions}), revert_window=window)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("wiki.xml", HISTORY),
        ("old.xml", HISTORY.replace("0.11", "0.3")),
        ("windows.xml", "\ufeff" + HISTORY.replace("\n", "\r\n")),
        ("wide.xml", HISTORY.encode("utf-16")),
        ("wiki.xml.gz", gzip.compress(HISTORY.encode(), mtime=0)),
        ("wiki.xml.bz2", bz2.compress(HISTORY.encode())),
        ("wiki.xml.lzma", lzma.compress(HISTORY.encode(), lzma.FORMAT_ALONE)),
    ],
    ids=lambda value: value if len(value) < 20 else "",
)
def test_each_revision_is_paired_with_its_parent(read, name, content):
    assert pairs(read(content, name)) == PAIRS


def test_an_edit_keeps_what_the_export_says_of_it(read):
    revisions = [
        revision(7, "a", user="192.0.2.1", comment="<hi>"),
        revision(8, "b", user="~2026-5"),
    ]
    first, second = read(export({"Talk:Tea": revisions}))
    assert (first.id, first.page, first.namespace, first.comment) == ("7", "Talk:Tea", 1, "<hi>")
    assert first.url == "https://wiki.example/wiki/Main_Page?diff=prev&oldid=7"
    assert first.author.anonymous
    assert second.author.anonymous


def test_a_hidden_user_is_not_anonymous(read):
    hidden = HISTORY.replace(
        "<contributor><username>Ada</username>", '<contributor deleted="deleted">'
    )
    assert [edit.author for edit in read(hidden)] == [None] * 3


@given(st.lists(st.text("ab\n", min_size=1, max_size=9), min_size=1, max_size=70), st.randoms())
def test_revisions_may_come_in_any_order(texts, rng):
    revisions = [
        Revision(id=str(at + 1), parent_id=str(at), page="Tea", text=text)
        for at, text in enumerate(texts)
    ]
    rng.shuffle(revisions)
    edits = sorted(pair_revisions(revisions), key=lambda edit: int(edit.id))
    assert pairs(edits) == list(zip(["", *texts], texts, strict=False))


def test_without_parent_ids_time_gives_the_order(read):
    edits = read(export({"Tea": [revision(3, "a b ç"), revision(1, "a"), revision(2, "a b")]}))
    assert pairs(edits) == [PAIRS[2], PAIRS[0], PAIRS[1]]


def test_a_page_can_span_files(tmp_path):
    (tmp_path / "1.xml").write_text(export({"Tea": [revision(1, "a")], "Rye": [revision(2, "r")]}))
    (tmp_path / "2.xml").write_text(export({"Tea": [revision(3, "a b")]}))
    assert pairs(read_edits(tmp_path)) == [("", "a"), ("", "r"), ("a", "a b")]
    assert [set(KIND.ties(each)) for each in unpack_all(tmp_path, ReadLog())] == [
        {"Tea", "Rye"},
        {"Tea"},
    ]


@pytest.mark.parametrize("attributes", ['deleted="deleted"', 'bytes="3"'])
def test_hidden_text_is_not_a_blanking(read, attributes):
    revisions = [revision(1, "a"), revision(2, "", attributes=attributes), revision(3, "a b")]
    assert pairs(read(export({"Tea": revisions}), log=(log := ReadLog()))) == PAIRS[:2]
    assert log.lines()[0] == (
        "Read 1 file as a MediaWiki export. Left out 1 revision whose text is hidden or lost."
    )


def test_a_real_blanking_is_an_edit(read):
    edits = read(export({"Tea": [revision(1, "a"), revision(2, ""), revision(3, "a")]}))
    assert pairs(edits) == [("", "a"), ("a", ""), ("", "a")]
    assert [edit.restores for edit in edits] == ["nothing", "nothing", "kept"]


def test_an_edit_that_someone_else_reverts_is_damage(read):
    revisions = [revision(1, "a"), revision(2, "x", user="Bo"), revision(3, "y", user="Bo")]
    assert labels(read, [*revisions, revision(4, "a")]) == [False, True, True, False]


def test_an_edit_that_its_author_reverts_has_no_label(read):
    assert labels(read, [revision(1, "a"), revision(2, "x"), revision(3, "a")])[1] is None


def test_an_edit_whose_text_comes_back_is_not_damage(read):
    revisions = [revision(1, "a"), revision(2, "x", user="Bo"), revision(3, "a")]
    assert labels(read, [*revisions, revision(4, "x", user="Cy")])[1] is False


def test_a_wider_window_labels_late_reverts(read):
    revisions = [revision(1, "a"), revision(2, "x", user="Bo"), revision(3, "a", hours=150)]
    assert labels(read, revisions)[1] is None
    assert labels(read, revisions, timedelta(days=7))[1] is True


def test_a_cut_dump_gives_what_it_held_and_says_so(read):
    assert pairs(read(HISTORY[: HISTORY.index("a b ç")], log=(log := ReadLog()))) == PAIRS[:2]
    assert "cut short" in log.warnings[0].text


def test_a_cut_archive_gives_what_it_held_and_says_so(read):
    whole = export({"Tea": [revision(at, f"text {at**7}") for at in range(1, 2000)]})
    packed = gzip.compress(whole.encode())
    edits = read(packed[: len(packed) // 2], "wiki.xml.gz", log=(log := ReadLog()))
    assert 500 < len(edits) < 1500
    assert "cut short" in " ".join(log.lines())


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HISTORY.replace(">a</text>", 'id="4" bytes="1" />').split("\n<revision><id>2")[0], "stub"),
        ("<mediawiki><logitem><id>1</id></logitem></mediawiki>", "logging dump"),
        ('<!DOCTYPE mediawiki [<!ENTITY a "aaaa">]>' + HISTORY.replace(">a<", ">&a;<"), "entities"),
        ('{"id": "1", "posts": []}', 'kind="threads"'),
        ('{"text": "Good soup."}', 'kind="reviews"'),
        ("", "empty"),
    ],
    ids=["stub", "logging", "entities", "threads", "reviews", "empty"],
)
def test_a_file_without_edits_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_bad_record_is_placed_and_the_rest_are_read(read):
    good = json.dumps({"old_text": "a", "new_text": "b"})
    edits = read(f'{good}\n{{"old_text": "a"}}\n{good}\n', "edits.jsonl", log=(log := ReadLog()))
    assert [edit.id for edit in edits] == ["1", "3"]
    assert log.skipped == 1
    assert "line 2" in log.examples[0]


def test_a_table_of_labels_is_joined_by_id(read, tmp_path):
    (table := tmp_path / "labels.csv").write_text("ID;Damaging\n1;good\n3;TRUE\n9;no\n")
    edits = with_labels(read(HISTORY), table, log=(log := ReadLog()))
    assert [edit.damaging for edit in edits] == [False, None, True]
    assert "Left out 1 label whose id matched no edit." in log.lines()[0]
    assert len(list(with_labels(read(HISTORY) * 2, table))) == 6
    with pytest.raises(InputError, match="Two different edits have the id 1,"):
        list(with_labels(read(HISTORY) + read(HISTORY.replace("Tea", "Mead")), table))


SCRAPS = [
    "",
    "<",
    "&",
    "</page>",
    "<revision/>",
    "<page>",
    "\0",
    "-1",
    "9" * 30,
    "<text/>",
    "<id/>",
]


@given(st.integers(0, len(HISTORY)), st.integers(0, 60), st.sampled_from(SCRAPS))
def test_a_mangled_export_is_read_or_refused(tmp_path_factory, at, size, scrap):
    path = tmp_path_factory.getbasetemp() / "mangled.xml"
    path.write_text(HISTORY[:at] + scrap + HISTORY[at + size :], encoding="utf-8")
    try:
        edits = list(read_edits(path, revert_window=REVERT_WINDOW))
    except InputError as error:
        assert str(error)
    else:
        assert 1 <= len(edits) <= 3


def test_a_revision_of_over_ten_megabytes_is_read_with_those_after_it(read):
    texts = ["a", "fen " * 2_700_000, "a b"]
    edits = read(export({"Tea": [revision(at, text) for at, text in enumerate(texts, 1)]}))
    assert [len(edit.new_text) for edit in edits] == list(map(len, texts))


@pytest.mark.parametrize("verb", ["score", "evaluate", "audit"])
def test_a_command_says_first_what_it_read(evenhand, tmp_path, verb):
    (tmp_path / "wiki.xml").write_text(invented_wiki(2), encoding="utf-8")
    said = evenhand("edits", verb, "wiki.xml", "--json").stderr
    assert said.startswith("Read 1 file as a MediaWiki export.")
