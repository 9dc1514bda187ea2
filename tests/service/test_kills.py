from harness import kills


def test_sigkill_under_load_loses_nothing_and_repeats_no_nudge(tmp_path, wiki):
    found = kills.run(tmp_path, wiki, kills=3)
    assert min(found["verdicts"], found["changes"], found["nudges"]) > 0
    assert (found["verdicts lost"], found["changes skipped"], found["nudges repeated"]) == (0, 0, 0)
