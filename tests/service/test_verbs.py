"""What the jobs that train, evaluate and audit say of the files that they read."""

TABLE = "liked,disliked,labels\nThe soup was lovely,Our waiter was rude,food:positive\n"


def test_a_job_says_what_it_read_and_takes_only_one_text_column(served):
    path, files = "/api/reviews/evaluate?wait=true", {"input": ("a.csv", TABLE)}
    job = served.call("POST", path, files=files, data={"text_column": "liked"})
    assert job["result"]["notes"] == [
        'Read 1 file as a CSV table (text "liked", no rating, no date; not used: text "disliked").'
    ]
    both = {"text_column": ["liked", "disliked"]}
    assert "one text column" in served.error("POST", path, 400, files=files, data=both)
