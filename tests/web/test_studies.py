"""Label studies, from the sample to the raters' agreement."""

import csv
import io
import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from evenhand.service.studies.results import fleiss_kappa
from evenhand.service.studies.sampling import StudyCase, even_sample
from tests.web.checks import MARKUP, press, sound

CHECK = "To show that you are reading"


def start(app, source, **design):
    job = app.call("POST", f"/api/sources/{source}/studies", 202, json=design)
    return app.get(f"/api/jobs/{job['id']}", wait=True)["result"]["study"]


def take(app, study, rater):
    return app.call("POST", f"/api/studies/{study}/sittings", json={"rater": rater})


def hand_in(app, study, sheet, answer, *, attentive=True):
    texts = [blocks[0]["spans"][0][0] for blocks in sheet["items"]]
    [asked] = (text.split("“")[1].split("”")[0] for text in texts if CHECK in text)
    wrong = "no opinion" if ": " in asked else "neutral" if asked != "neutral" else answer
    answers = [(asked if attentive else wrong) if CHECK in text else answer for text in texts]
    path = f"/api/studies/{study}/sittings/{sheet['sitting']}"
    return app.call("PUT", path, json={"answers": answers})["status"]


def test_three_raters_give_a_study_its_results(page, visit, app, diner):
    visit(f"sources/{diner}/studies")
    page.get_by_label("Sheets").fill("1")
    page.get_by_label("Least seconds").fill("1")
    sound(page)
    press(page, "Draw the sample")
    expect(page.get_by_text("No results yet")).to_be_visible()
    study = page.url.rpartition("/")[2]
    others = [take(app, study, rater) for rater in ("bo", "cy")]

    page.get_by_role("link", name="Rate a sheet").click()
    page.get_by_label("Your name").fill(f"={MARKUP}")
    press(page, "Start")
    expect(page.locator(".case")).to_have_count(11)
    expect(page.locator(".guide dd").first).to_be_visible()
    assert page.locator("mark, .badge, .sidebar:visible").count() == 0
    press(page, "Hand in")
    expect(page.locator("#toast")).to_contain_text("Answer item 1 first.")
    for case in page.locator(".case").all():
        text = case.locator(".block-text").inner_text()
        label = text.split("“")[1].split("”")[0] if CHECK in text else "food: positive"
        for answer in label.split(": "):
            case.get_by_label(answer, exact=True).check()
    page.reload()
    press(page, "Start")
    expect(page.get_by_text("11 of 11 answered.")).to_be_visible()
    sound(page)
    press(page, "Hand in")
    expect(page.get_by_text("Your sheet counts.")).to_be_visible()

    assert take(app, study, "di") is None
    assert hand_in(app, study, others[0], "food: positive") == "accepted"
    assert hand_in(app, study, others[1], "no opinion") == "accepted"
    press(page, "Next sheet")
    page.get_by_role("link", name="See the results").click()
    expect(page.get_by_text("Accuracy for each label")).to_be_visible()
    sound(page)

    results = app.get(f"/api/studies/{study}")["results"]
    accuracy = {each["label"]: each["accuracy"] for each in results["labels"]}
    assert accuracy == {label: float(label == "food: positive") for label in accuracy}
    assert max(each["sampled"] for each in results["labels"]) <= 2
    # Every item has two ratings of one label and one of another: (1/3 - 5/9) / (1 - 5/9).
    assert results["fleiss_kappa"] == pytest.approx(-0.5)
    table = app.client.get(f"/api/studies/{study}/ratings.csv").content.decode("utf-8-sig")
    raters = Counter(row["rater"] for row in csv.DictReader(io.StringIO(table)))
    assert list(raters.values()) == [10, 10, 10]
    assert not any(rater.startswith("=") for rater in raters)


def test_a_hasty_or_inattentive_sheet_goes_to_another_rater(page, visit, app, course):
    study = start(app, course, unit="branches", sheets=1, least_seconds=3600)
    sheets = [take(app, study, rater) for rater in ("ana", "bo", "cy")]
    assert take(app, study, " ANA ")["sitting"] == sheets[0]["sitting"]
    assert take(app, study, "di") is None
    assert hand_in(app, study, sheets[0], "strong agreement") == "hasty"
    assert hand_in(app, study, sheets[1], "strong agreement", attentive=False) == "inattentive"
    assert take(app, study, "ana") is None

    visit(f"rate/{study}")
    page.get_by_label("Your name").fill("di")
    press(page, "Start")
    expect(page.locator(".case .block-heading").first).to_have_text("Question")
    expect(page.get_by_role("button", name="Hand in")).to_be_disabled()
    visit(f"sources/{course}/studies/{study}")
    expect(page.get_by_text("1 sheet that failed the attention check")).to_be_visible()
    expect(page.get_by_text("0 of 3 sheets rated")).to_be_visible()


def test_a_study_of_passages_samples_what_the_writer_was_asked_for(app, diner):
    study = start(app, diner, unit="passages", sheets=1)
    labels = app.get(f"/api/studies/{study}")["results"]["labels"]
    assert [each["sampled"] for each in labels] == [1] * 10
    assert len({blocks[0]["spans"][0][0] for blocks in take(app, study, "ana")["items"]}) == 11


def test_kappa_matches_a_case_worked_by_hand():
    # Agreement is (1 + 1 + 1/3 + 1/3) / 4, and chance is a half.
    assert fleiss_kappa(["aaa", "bbb", "aab", "abb"]).value == pytest.approx(1 / 3)
    assert fleiss_kappa(["aaa", "aaa"]) is None


@given(st.lists(st.sampled_from("abcd"), max_size=80), st.integers(1, 40), st.integers(0, 9))
def test_a_sample_is_as_even_as_its_labels_allow(labels, size, seed):
    cases = [StudyCase(label, str(number)) for number, label in enumerate(labels)]
    chosen = even_sample(cases, size, random.Random(seed))
    assert len(set(chosen)) == len(chosen) == min(size, len(cases))
    taken, held = Counter(case.label for case in chosen), Counter(labels)
    assert all(taken[x] == held[x] or taken[x] >= max(taken.values()) - 1 for x in held)
