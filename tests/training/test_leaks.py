"""What a shipped model is measured on stays out of what it learns from."""

import gzip
import json

import pytest

from evenhand.edits import EditScorer, read_edits
from evenhand.edits.model.features import analyse
from evenhand.edits.model.heads import gather_clues
from tests.edits.pages import ARTICLE, export, revision
from training.edits.corpus import corpus
from training.edits.fit import Example, fit
from training.reviews import public
from training.reviews.passages import Clause, Domain, written_domains
from training.threads import data as threads
from training.threads.turns import scripts


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(gzip.compress(text.encode()) if path.suffix == ".gz" else text.encode())


def write_lines(path, rows):
    write(path, "".join(json.dumps(row) + "\n" for row in rows))


# Edits

GROWN, LATER = f"{ARTICLE}It has a hide.", f"{ARTICLE}It has a hide and a ferry."
DEFACED = f"{GROWN} ur all dumb"
HISTORIES = {
    # Revision 2 is a good development edit, 3 a damaging one, and 4 reverts that.
    "Microsoft": {1: ARTICLE, 2: GROWN, 3: DEFACED, 4: GROWN, 5: LATER},
    # 12 repeats the good edit, 22 mirrors it, 32 leads to the damage, and 33 away from it.
    "Copy": {11: ARTICLE, 12: GROWN},
    "Mirror": {21: GROWN, 22: ARTICLE},
    "Other": {31: "A fen.", 32: DEFACED, 33: "A fen with reeds."},
}


@pytest.fixture
def edits_data(tmp_path):
    for title, texts in HISTORIES.items():
        revisions = [revision(id_, text, user=f"User {id_}") for id_, text in texts.items()]
        write(tmp_path / f"edits/histories/{title}.xml", export({title: revisions}))
    write(tmp_path / "edits/dev-labels.csv", "id,damaging\n2,false\n3,true\n")
    said = "The town grew slowly along the river and its market drew traders from every valley. "
    write_lines(
        tmp_path / "edits/pan-train.jsonl.gz",
        (
            {"id": f"pan {n}", "page": f"Town {n}", "damaging": n % 2 == 1}
            | {"old_text": said * 2, "new_text": said * 2 + ["It has a mill.", "poop lol"][n % 2]}
            for n in range(40)
        ),
    )
    return tmp_path


def test_no_edit_that_is_repeats_or_mirrors_a_development_edit_is_learnt(edits_data):
    def learnt():
        # A seed also drops some good edits at random.
        rows = (row for seed in range(8) for row in corpus(edits_data, seed))
        return {int(row.edit.id) for row in rows if row.edit.id.isdigit()}

    filtered = learnt()
    write(edits_data / "edits/dev-labels.csv", "id,damaging\n999,true\n")
    assert learnt() - filtered == {2, 3, 4, 12, 22, 32, 33}
    assert 5 in filtered


def test_an_edit_made_from_another_keeps_its_page_and_so_its_fold(edits_data):
    rows = [row for row in corpus(edits_data, 0) if row.edit.id.startswith("pan ")]
    assert {row.source for row in rows} == {"pan", "housed", "made"}
    assert all(row.edit.page == row.edit.id.replace("pan", "Town") for row in rows)


@pytest.mark.slow
def test_a_page_that_is_left_out_has_no_say_in_the_model(samples):
    edits, vectors = list(read_edits(samples / "edits.jsonl")), EditScorer.load().model.vectors
    clues = [gather_clues(analyse(edit), vectors) for edit in edits]
    rows = [
        Example(("pan", "history")[at % 2], f"Page {at % 20}", edit.damaging, 1.0, clues[at])
        for at, edit in enumerate(edits)
    ]
    lies = [row._replace(page="Lies", damaging=not row.damaging) for row in rows]
    left_out, absent = fit(rows + lies, vectors, without={"Lies"}), fit(rows, vectors)
    assert left_out.score(edits) == absent.score(edits)


# Threads


def answered(id_, word, **labels):
    return {
        "id": id_,
        "posts": [
            {"id": "q", "author": "ana", "text": "Why is my beer flat?"},
            {"id": "a", "parent": "q", "author": "bo", "text": f"Try {word}."} | labels,
            {"id": "r", "parent": "a", "author": "ana", "text": f"{word}!", "stance": "agree"},
        ],
    }


def test_no_development_thread_is_learnt_even_as_advice(tmp_path):
    for name, count in (("train", 1), ("unlabelled", 600), ("dev", 600)):
        labels = {} if name == "unlabelled" else {"label": "strong_agreement"}
        rows = (answered(f"{name}/{n}", f"{name}word", **labels) for n in range(count))
        write_lines(tmp_path / f"threads/{name}.jsonl.gz", rows)
    for name in ("thunderbird", "openstreetmap", "ubuntu-chat"):
        write_lines(tmp_path / f"threads/support/{name}.jsonl.gz", [])
    write_lines(tmp_path / "threads/turns/forum.jsonl.gz", [answered("beer/1", "devword")])
    found = threads.load(tmp_path)
    assert not any("devword" in repr(each) for each in scripts.labelled(tmp_path))
    assert [each.utterances for each in found.given] == [(("asker", ("trainword!",)),)]
    assert "unlabelledword" in repr(found.advice)
    assert "devword" not in repr(found)


@pytest.mark.parametrize("folder", [threads.HERE, scripts.HERE])
def test_none_of_our_own_labels_is_of_a_development_forum(folder):
    lines = (folder / "labels/stackexchange.txt").read_text("utf-8").splitlines()
    forums = {line.partition("/")[0] for line in lines}
    assert "beer" in forums and not forums & {"ai", "urho3d-early"}


# Reviews

MEASURED = {
    "restaurants": "The soup wasn't hot.",
    "hotels": "We waited 20 minutes for a key.",
    "laptops": "It hums loudly.",
}
SEED = "Parking is a pain."


@pytest.fixture
def reviews_data(tmp_path):
    for name, text in MEASURED.items():
        write_lines(tmp_path / f"reviews/{name}/dev.jsonl", [{"text": text}, {"text": "10/10"}])
    write(tmp_path / "reviews/hotels/seeds-2.csv", f"text,aspect,sentiment\n{SEED},site,negative\n")
    return tmp_path


def domain(name, *passages):
    return Domain(name, {}, [tuple(Clause(text, ()) for text in each) for each in passages])


@pytest.mark.parametrize(
    "clauses",
    [
        *([text] for text in (*MEASURED.values(), SEED)),
        ["THE SOUP WASN’T HOT!!"],
        ["the soup was n't hot ."],
        ["We waited 45 minutes, for a key"],
        ["We came early. The soup wasn't hot. We left."],
        ["Nice keys.", "It hums loudly."],
        ["We waited 20 minutes", "for a key."],
    ],
    ids=" ".join,
)
def test_a_passage_that_holds_a_measured_sentence_or_its_near_copy_is_dropped(
    reviews_data, clauses
):
    others = ["The soup was hot."], ["5/5"]
    kept = public.unmeasured(domain("cafes", clauses, *others), reviews_data)
    assert kept == domain("cafes", *others)


def test_the_left_out_encoder_meets_no_measured_domain_and_neither_meets_their_text(reviews_data):
    domains = [domain(name, ["Fine."], [SEED]) for name in (*public.MEASURED, "bistros", "gyms")]
    assert public.learnable(domains, reviews_data, leave_out=True) == [domain("gyms", ["Fine."])]
    everything = public.learnable(domains, reviews_data, leave_out=False)
    assert everything == [domain(each.name, ["Fine."]) for each in domains]


def test_every_domain_to_be_left_out_goes_by_that_name():
    labelled = {path.stem for path in public.LABELS.glob("*.txt")} | {"cebab", "mams"}
    assert public.LEFT_OUT.issubset(labelled | written_domains().keys())


def test_starred_sentences_lose_measured_ones_and_when_asked_measured_topics(reviews_data):
    sides = {
        "positive": ["my barber is kind .", "the pizza was great .", "it hums loudly !"],
        "negative": [
            *("they lost my coat .", "the hotel was noisy ."),
            *("the soup was n't hot .", "we waited _num_ minutes for a key ."),
        ],
    }
    rows = ({"text": text, "sentiment": side} for side in sides for text in sides[side])
    write_lines(reviews_data / "reviews/polar-sentences.jsonl.gz", rows)
    elsewhere = {("my barber is kind.", True), ("they lost my coat.", False)}
    on_topic = {("the pizza was great.", True), ("the hotel was noisy.", False)}
    assert set(public.polar_sentences(reviews_data, leave_out=True)) == elsewhere
    assert set(public.polar_sentences(reviews_data, leave_out=False)) == elsewhere | on_topic
