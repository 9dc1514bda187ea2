"""Labels of threads and answers, in the records and from a table."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.files.log import ReadLog
from evenhand.threads import Post, Thread, read_threads, with_labels
from evenhand.threads.records import STATUSES, TURNS, ThreadVerdict

POSTS = [{"id": "q", "text": "Why?"}, {"id": "a", "parent": "q", "text": "So."}]


@pytest.fixture
def labelled(read, tmp_path):
    """Three threads with the ids 1 to 3, labelled by this table."""

    def by(table, **own):
        (tmp_path / "labels.csv").write_text(table, encoding="utf-8")
        return read(*[{"posts": POSTS} | own] * 3, labels=tmp_path / "labels.csv")

    return by


def test_answers_labels_come_from_a_table_by_their_ids(labelled, log):
    threads = labelled("ID;Label\n1/a;Strong agreement\n2/a;PD\n4/a;neutral\n")
    labels = [each.posts[1].label for each in threads]
    assert labels == ["strong_agreement", "partial_disagreement", None]
    assert log.lines()[1:] == ["1 labels match no answer's id."]
    with pytest.raises(InputError, match='as in "2/a"'):
        labelled("id,label\na,neutral\n")


@pytest.mark.parametrize(
    "table",
    [
        "id,label\n1,No question\n2,Staff's turn\n2/a,SD\n9,open\n",
        "id,Status,Turn,Label\n1,announcement,none,\n2,,Needs staff,\n2/a,,,sd\n9,open,,\n",
        "id,label,status\n1,no-question,checked\n2,STAFF,checked\n2/a,SD,draft\n9,done,draft\n",
    ],
)
def test_a_table_gives_statuses_and_turns_beside_answers_labels(labelled, log, table):
    threads = labelled(table, label="resolved")
    found = [(each.label, each.turn, each.posts[1].label) for each in threads]
    assert found == [
        ("no_question", "none", None),
        (None, "staff", "strong_disagreement"),
        ("resolved", None, None),
    ]
    assert log.lines()[1:] == ["1 statuses or turns match no thread's id."]


def test_a_thread_and_an_answer_can_share_an_id(tmp_path):
    (tmp_path / "labels.csv").write_text("id,label\n7,open\n7,neutral\n")
    thread = Thread(id="7", posts=(Post(id="6", text="Why?"), Post(id="7", parent="6", text="So.")))
    [found] = with_labels([thread], tmp_path / "labels.csv")
    assert (found.label, found.posts[1].label) == ("open", "neutral")
    with pytest.raises(InputError, match="more than one"):
        list(with_labels([thread, Thread(id="7", posts=thread.posts[:1])], tmp_path / "labels.csv"))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("id,status,note\n1,open,\n2,resolvd,x\n", 'line 3: "resolvd" is not a label. For a thr'),
        ("id,status,note\n1,fine,x\n", '"fine" is not a label'),
        ("id,status,turn\n1,open,done\n", "line 2: id 1 already has another label"),
        ("id,turn\n1,done\n1,open\n", "line 3: id 1 already has another label"),
        ("id,verdict,note\n1,open,x\n", 'no column "label"'),
    ],
)
def test_a_faulty_table_is_refused_with_the_place(labelled, table, message):
    with pytest.raises(InputError, match=message):
        labelled(table)


def test_records_labels_are_tidied_and_other_fields_so_named_do_no_harm(read, log):
    fields = [
        {"label": " No Question "},
        {"label": "Done", "turn": ""},
        {"turn": "Asker\u2019s turn"},
        {"label": "bug", "turn": 3},
        {"label": ["bug"], "turn": {"of": "ana"}},
    ]
    threads = read(*({"posts": POSTS} | each for each in fields))
    found = [(each.label, each.turn) for each in threads]
    assert found == [("no_question", None), (None, "done"), (None, "asker"), *[(None, None)] * 2]
    assert '2 threads had a "label" that is no status or turn, which was not read.' in log.lines()


_JSON = st.recursive(st.none() | st.integers() | st.text(max_size=8), st.lists, max_leaves=3)
_LABELS = st.sampled_from([*STATUSES, *TURNS.values(), "silent", "SA"]) | _JSON


@given(label=_LABELS, turn=_LABELS)
def test_no_label_or_turn_changes_a_score(scorer, tmp_path_factory, label, turn):
    path, log = tmp_path_factory.getbasetemp() / "labelled.jsonl", ReadLog()
    plain = {"id": "1", "posts": POSTS}
    path.write_text(f"{json.dumps(plain)}\n{json.dumps(plain | {'label': label, 'turn': turn})}\n")
    one, other = scorer.score(read_threads(path, log=log))
    assert one == other


def test_a_verdict_alone_labels_its_thread(thread_of):
    thread = thread_of(
        ("ana", "Why?"), ("bo", "So.", {"label": "neutral"}), label="open", turn="staff"
    )
    judged = ThreadVerdict(status="resolved").applied(thread)
    assert (judged.label, judged.turn, judged.posts[1].label) == ("resolved", None, None)
    assert ThreadVerdict(branches={"1": "neutral"}).applied(thread).label is None
