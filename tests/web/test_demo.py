"""``evenhand demo``."""

import os
import re
import signal
import subprocess
import sys

from playwright.sync_api import expect

from evenhand.edits import read_edits
from evenhand.edits.model.training import LEAST_OF_A_LABEL
from evenhand.registry import sample_of, shipped
from evenhand.service.jobs.retraining import is_held_out


def test_the_demo_opens_the_app_with_the_samples_and_leaves_nothing_behind(page, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    with subprocess.Popen(
        [sys.executable, "-m", "evenhand", "demo"],
        cwd=scratch,
        env=os.environ | {"TMPDIR": str(scratch), "BROWSER": "echo opened %s"},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as demo:
        try:
            page.goto(re.fullmatch(r"opened (\S+)\n", demo.stdout.readline())[1])
            expect(page.locator(".source h2")).to_have_text(
                ["sample-wiki", "sample-reviews", "sample-forum"]
            )
            page.get_by_role("link", name="Work the queue").first.click()
            expect(page.locator(".detail .tag")).to_contain_text(["flagged"])
        finally:
            demo.send_signal(signal.SIGTERM)
        assert "Traceback" not in demo.stderr.read()
    assert not list(scratch.glob("evenhand*"))


def test_with_a_folder_it_writes_the_reports_and_the_samples(evenhand, page, tmp_path):
    evenhand("demo", "-o", "out", "--no-open")
    samples = set(shipped("samples/*"))
    written = {file.name for file in (tmp_path / "out").iterdir()}
    assert written == samples | {"edits.html", "threads.html", "reviews.html"}
    page.goto((tmp_path / "out/threads.html").as_uri())
    expect(page.get_by_text("Suggested nudge").first).to_be_visible()


def test_it_does_not_overwrite_a_file_that_has_a_samples_name(evenhand, tmp_path):
    (tmp_path / "reviews.jsonl").write_text("mine")
    assert "is not our sample" in evenhand("demo", "-o", ".", "--no-open", status=2).stderr
    assert (tmp_path / "reviews.jsonl").read_text() == "mine"


def test_judging_the_sample_edits_gives_enough_verdicts_to_retrain():
    edits = read_edits(sample_of("edits"))
    labels = [edit.damaging for edit in edits if not is_held_out("edits", edit)]
    assert min(labels.count(True), labels.count(False)) >= LEAST_OF_A_LABEL
