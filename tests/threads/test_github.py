"""GitHub's issues and discussions, as each of its tools saves them."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.threads import read_threads
from tests.threads.exports import (
    DISCUSSION,
    counted,
    graph_comment,
    graph_issue,
    graph_reply,
    rest_comment,
    rest_issue,
    shape,
)

SAID = [(11, "bo", "Upgrade pip.", "MEMBER"), (12, "ana", "Done, thanks.", "NONE")]


@pytest.fixture
def folder(tmp_path, log):
    def read_folder(**files):
        for name, value in files.items():
            (tmp_path / f"{name}.json").write_text(json.dumps(value))
        return list(read_threads(tmp_path, log=log))

    return read_folder


def test_rest_graphql_gh_and_a_timeline_give_the_same_thread(read, log):
    issue, comments = rest_issue(1, comments=2), [rest_comment(1, *each) for each in SAID]
    nodes = [graph_comment(1, *each) for each in SAID]
    elsewhere = {"event": "cross-referenced", "source": {"issue": rest_issue(9)}}
    [thread] = read([issue], comments)
    assert (thread.id, thread.url) == ("tea:pot#1", "https://github.com/tea/pot/issues/1")
    assert shape(thread) == {"11": ["12 asker"]}
    assert [post.staff for post in thread.posts] == [False, True, False]
    for saved in (
        [graph_issue(1, comments=nodes)],
        graph_reply(issues={"nodes": [graph_issue(1, comments={"nodes": nodes})]}),
        graph_reply(issue=graph_issue(1, comments={"edges": [{"node": n} for n in nodes]})),
        {"issue": issue, "events": [elsewhere, *({"event": "commented"} | c for c in comments)]},
        [{"total_count": 1, "items": [issue]}, *comments, elsewhere],
    ):
        assert read(saved) == [thread]
    assert log.lines() == ["Read 6 files as GitHub issues or discussions."]


@settings(max_examples=30)
@given(
    sizes=st.lists(st.integers(0, 3), min_size=1, max_size=4).filter(any),
    between=st.sampled_from(["", "\n", "\r\n", "slurp"]),
    indent=st.sampled_from([None, 2]),
    graphql=st.booleans(),
)
def test_pages_are_read_however_they_were_put_together(
    tmp_path_factory, sizes, between, indent, graphql
):
    numbers = iter(range(1, 20))
    pages = [[next(numbers) for _ in range(size)] for size in sizes]
    if graphql:
        saved = [graph_reply(issues={"nodes": list(map(graph_issue, page))}) for page in pages]
    else:
        saved = [list(map(rest_issue, page)) for page in pages]
    path = tmp_path_factory.mktemp("pages") / "issues.json"
    documents = [saved] if between == "slurp" else saved
    path.write_text(between.join(json.dumps(each, indent=indent) for each in documents))
    assert [each.id for each in read_threads(path)] == [
        f"tea:pot#{number}" for number in range(1, sum(sizes) + 1)
    ]


def test_repositories_share_neither_numbers_nor_staff(folder):
    ours, theirs = folder(
        comments=[
            rest_comment(1, 11, "bo", "Upgrade pip.", "OWNER"),
            rest_comment(1, 21, "bo", "Same here.", repository="cup/pot"),
        ],
        issues=[rest_issue(1, comments=1), rest_issue(1, comments=1, repository="cup/pot")],
        none=[],
    )
    assert (ours.id, ours.posts[1].staff) == ("tea:pot#1", True)
    assert (theirs.id, theirs.posts[1].staff) == ("cup:pot#1", False)


def test_issues_without_an_address_are_kept_apart_by_their_file(folder, log):
    bare = {"number": 1, "title": "Why?", "body": "", "author": {"login": "ana"}, "comments": []}
    first, second = folder(a=[bare], b=[bare])
    assert (first.id, second.id, first.posts[0].text) == ("a.json:1", "b.json:1", "Why?")
    assert '2 issues came without "createdAt": save that field too.' in log.lines()


def test_an_issue_saved_without_its_title_is_still_read(read, log):
    issue = graph_issue(1, comments=[graph_comment(1, *SAID[0])])
    del issue["title"]
    assert [shape(each) for each in read([issue])] == [{"11": []}]
    assert '1 issue came without "title": save that field too.' in log.lines()


def test_a_maintainers_own_issue_is_staffs_though_gh_marks_only_comments(read):
    own = graph_issue(2, author={"login": "bo"})
    del own["authorAssociation"]
    listed, _ = read([own, graph_issue(1, comments=[graph_comment(1, *SAID[0])])])
    assert listed.posts[0].staff


def test_pull_requests_bots_and_hidden_comments_are_left_out_and_counted(read, log):
    bots = [
        rest_comment(1, 13, "triage[bot]", "Thanks for the report!"),
        rest_comment(1, 14, "triage", "Stale.") | {"user": {"login": "triage", "type": "Bot"}},
        rest_comment(1, 15, "pot-ci-robot", "Labelled.", "MEMBER"),
        graph_comment(1, 16, "github-actions", "Stale."),
    ]
    hidden = graph_comment(1, 17, "cy", "Buy now!") | {"isMinimized": True}
    pulled = rest_comment(2, 21, "bo", "Merged.")
    pulled["html_url"] = pulled["html_url"].replace("issues", "pull")
    issues = [
        rest_issue(1, comments=6),
        rest_issue(2, comments=1, pull_request={"merged_at": None}),
        graph_issue(3, author={"login": "app/renovate", "is_bot": True}),
    ]
    [thread] = read([*issues, *bots, hidden, pulled, rest_comment(1, 18, "talbot", "Upgrade.")])
    assert [post.author for post in thread.posts] == ["ana", "talbot"]
    assert log.summary().endswith(
        "Left out 1 comment on pull requests, 1 hidden or deleted post, "
        "1 issue opened by a bot, 4 posts by bots, 1 pull request."
    )


def test_ghosts_are_unknown_and_not_one_person(read):
    comments = [
        graph_comment(1, 11, "bo", "Upgrade pip."),
        graph_comment(1, 12, "ghost", "@bo thanks, that worked."),
        graph_comment(1, 13, "", "@bo thanks."),
    ]
    [thread] = read([graph_issue(1, author=None, comments=comments)])
    assert [post.author for post in thread.posts] == [None, "bo", None, None]
    assert shape(thread) == {"11": ["12 other", "13 other"]}


@pytest.mark.parametrize(
    ("body", "text"),
    [
        ("<!-- Did you\r\nsearch? -->\r\nIt stops.<!-- Why? --> Now.", "It stops. Now."),
        ("It stops.\n<!-- Never closed\nMore?", "It stops."),
        ("Is `<!-- a -->` or a lone <!-- right?", None),
        ("```html\n<!-- kept -->\n```\nWhy?", None),
    ],
)
def test_a_templates_comments_are_nobodys_words(read, body, text):
    [thread] = read([rest_issue(1, body=body)])
    assert thread.posts[0].text == (text or body)


def test_closed_is_solved_and_only_locked_is_closed(read):
    closed = {"state": "closed", "closed_at": "2026-03-05T09:00:00Z"}
    opened_again = graph_issue(4, closedAt="2026-03-05T09:00:00Z")
    threads = read(
        [rest_issue(1), rest_issue(2, **closed), rest_issue(3, locked=True), opened_again]
    )
    assert [
        (each.solved, each.solved_at and each.solved_at.day, each.closed) for each in threads
    ] == [
        (False, None, None),
        (True, 5, None),
        (False, None, True),
        (False, None, None),
    ]


def test_the_newer_copy_of_an_issue_counts(folder):
    newer = rest_issue(1, state="closed", updated_at="2026-03-09T09:00:00Z")
    older = rest_issue(1, updated_at="2026-03-02T09:00:00Z")
    assert [each.solved for each in folder(a=[older], b=[newer], c=[older])] == [True]


def test_a_discussion_has_its_answer_replies_and_category(read):
    [thread] = read(graph_reply(discussion=DISCUSSION))
    assert (thread.id, thread.kind, thread.category) == ("tea:pot#5", "question", "Q&A")
    assert shape(thread) == {"DC_a": ["DC_b asker"], "DC_c": []}
    answer = thread.posts[1]
    assert (answer.accepted, answer.accepted_at.day, answer.votes) == (True, 4, 3)
    assert (thread.solved, thread.solved_at) == (True, answer.accepted_at)


def test_only_a_discussion_that_takes_answers_waits_for_one(read):
    new = DISCUSSION | {"answerChosenAt": None, "comments": {"nodes": []}}
    idea = new | {"number": 6, "category": {"name": "Ideas", "isAnswerable": False}}
    threads = read(graph_reply(discussions={"nodes": [new, idea]}))
    assert [(each.kind, each.solved) for each in threads] == [
        ("question", False),
        ("discussion", None),
    ]


def test_a_hidden_comment_keeps_its_place_for_its_replies(read):
    first, second = DISCUSSION["comments"]["nodes"]
    hidden = DISCUSSION | {"comments": {"nodes": [first | {"isMinimized": True}, second]}}
    [thread] = read(graph_reply(discussion=hidden))
    assert shape(thread)["DC_a"] == ["DC_b asker"]
    assert (thread.posts[1].kind, thread.posts[1].text) == ("deleted", "")


def test_a_private_repositorys_threads_are_private(read, log):
    secret = graph_reply(isPrivate=True, issue=graph_issue(2))
    internal = rest_issue(3) | {"repository": {"private": False, "visibility": "internal"}}
    public = rest_issue(1) | {"repository": {"private": False, "visibility": "public"}}
    assert [each.id for each in read(secret, internal, public)] == ["tea:pot#1"]
    assert counted(log, "private thread") == 2


def test_an_issue_whose_comments_were_not_saved_is_not_called_unanswered(read, log):
    unasked = graph_issue(4)
    del unasked["comments"]
    issues = [rest_issue(1), rest_issue(2, comments=3), rest_issue(3, comments=3), unasked]
    comments = [rest_comment(3, *SAID[0]), rest_comment(8, 81, "bo", "On a closed issue.")]
    assert [each.id for each in read(issues, comments)] == ["tea:pot#1", "tea:pot#3"]
    assert counted(log, "whose comments were not saved") == 2
    assert (counted(log, "the files lack"), counted(log, "whose issue is not")) == (2, 1)


def test_later_pages_of_comments_fill_what_the_first_lacks(read, log):
    first, second = ({"totalCount": 2, "nodes": [graph_comment(1, *each)]} for each in SAID)
    page = graph_reply(issue=graph_issue(1, comments=first))
    [whole] = read(page, graph_reply(issue={"number": 1, "comments": second}))
    assert (shape(whole), log.left_out) == ({"11": ["12 asker"]}, {})
    read(page, {"errors": [{"type": "RATE_LIMITED"}]})
    assert counted(log, "the files lack") == 1
    assert "1 page from GitHub held an error" in log.lines()[1]


def test_a_file_that_is_only_like_githubs_is_refused(read):
    like = {"number": 4, "title": "Crash", "author": "u1", "body": "It stops."}
    with pytest.raises(InputError, match="is in no format"):
        read([like | {"comments": [{"author": "u2", "body": "Upgrade."}]}])


def test_githubs_address_gets_the_command_that_saves_it():
    with pytest.raises(InputError, match="gh issue list"):
        list(read_threads("https://github.com/tea/pot/issues"))
