"""Each forum's export, written small, and ways to look at what was read from one."""

from evenhand.threads.model.branches import shape_of

POSTS_XML = """<?xml version="1.0"?><posts>
<row Id="1" PostTypeId="1" AcceptedAnswerId="2" Title="Why?" Tags="&lt;loops&gt;" OwnerUserId="7"
     Body="&lt;p&gt;Why?&lt;/p&gt;" CreationDate="2026-03-01T09:00:00.000" />
<row Id="2" PostTypeId="2" ParentId="1" Score="3" Body="Because." />
<row Id="3" PostTypeId="5" Body="A tag's wiki." />
<row Id="4" PostTypeId="2" ParentId="99" Body="An answer to a deleted question." />
<row Id="5" PostTypeId="2" Body="No parent." />
</posts>"""
COMMENTS_XML = """<comments>
<row Id="1" PostId="2" Text="Thanks." UserId="7" />
<row Id="2" PostId="1" Text="Which version?" UserId="8" />
<row Id="3" PostId="3" Text="On the wiki." />
</comments>"""
VOTES_XML = '<votes><row PostId="2" VoteTypeId="1" CreationDate="2026-03-04T00:00:00.000"/></votes>'


def post(number, name, text, **fields):
    usual = {"id": 100 + number, "post_number": number, "topic_id": 9, "post_type": 1}
    return usual | {"username": name, "cooked": f"<p>{text}</p>"} | fields


def topic(*posts, **fields):
    return {"id": 9, "title": "Why?", "post_stream": {"posts": list(posts)}} | fields


def edx(kind, number, author, **fields):
    created = {"$date": 1772355600000 + number}
    usual = {"_type": kind, "_id": {"$oid": f"e{number}"}, "created_at": created}
    return usual | {"author_id": author, "body": "Text"} | fields


def entry(name, text, **fields):
    return {"user": {"name": name, "role": "student"}, "text": text} | fields


def listing(*things):
    return {"kind": "Listing", "data": {"children": list(things)}}


def comment(name, parent, author, *replies, body="Text"):
    data = {"id": name, "parent_id": parent, "link_id": "t3_q", "author": author, "body": body}
    return {"kind": "t1", "data": data | {"replies": listing(*replies) if replies else ""}}


def rest_issue(number, *, repository="tea/pot", **fields):
    return {
        "url": f"https://api.github.com/repos/{repository}/issues/{number}",
        "html_url": f"https://github.com/{repository}/issues/{number}",
        "number": number,
        "title": "Why?",
        "body": "It stops.",
        "user": {"login": "ana", "type": "User"},
        "author_association": "NONE",
        "created_at": "2026-03-01T09:00:00Z",
        "state": "open",
        "comments": 0,
    } | fields


def rest_comment(issue, number, login, body, association="NONE", *, repository="tea/pot"):
    return {
        "id": number,
        "html_url": f"https://github.com/{repository}/issues/{issue}#issuecomment-{number}",
        "issue_url": f"https://api.github.com/repos/{repository}/issues/{issue}",
        "user": {"login": login, "type": "User"},
        "author_association": association,
        "created_at": f"2026-03-01T10:{number % 60:02}:00Z",
        "body": body,
    }


def graph_issue(number, **fields):
    return {
        "url": f"https://github.com/tea/pot/issues/{number}",
        "title": "Why?",
        "body": "It stops.",
        "author": {"login": "ana"},
        "authorAssociation": "NONE",
        "createdAt": "2026-03-01T09:00:00Z",
        "state": "OPEN",
        "comments": [],
    } | fields


def graph_comment(issue, number, login, body, association="NONE"):
    return {
        "id": f"IC_{number}",
        "url": f"https://github.com/tea/pot/issues/{issue}#issuecomment-{number}",
        "author": {"login": login},
        "authorAssociation": association,
        "createdAt": f"2026-03-01T10:{number % 60:02}:00Z",
        "body": body,
    }


def graph_reply(**fields):
    return {"data": {"repository": {"nameWithOwner": "tea/pot"} | fields}}


def _discussed(name, login, body, **fields):
    return {"id": f"DC_{name}", "author": {"login": login}, "body": body} | fields


DISCUSSION = {
    "number": 5,
    "title": "Why?",
    "body": "It stops.",
    "author": {"login": "ana"},
    "createdAt": "2026-03-01T09:00:00Z",
    "category": {"name": "Q&A", "isAnswerable": True},
    "answerChosenAt": "2026-03-04T09:00:00Z",
    "comments": {
        "nodes": [
            _discussed(
                "a",
                "bo",
                "Upgrade pip.",
                isAnswer=True,
                upvoteCount=3,
                replies={"totalCount": 1, "nodes": [_discussed("b", "ana", "Thanks.")]},
            ),
            _discussed("c", "cy", "Reinstalling Python from the official site cures it."),
        ]
    },
}
EDX = [
    edx("Comment", 3, "1", comment_thread_id={"$oid": "e1"}, parent_id={"$oid": "e2"}),
    edx("CommentThread", 1, "1", title="Why?", thread_type="question", anonymous=True),
    edx("Comment", 2, "2", comment_thread_id="e1", endorsed=True, votes={"up_count": 4}),
]
ED = entry(
    "Ana Ruiz",
    "Why?",
    number=12,
    type="question",
    title="Why?",
    anonymous=True,
    comments=[entry("Cy", "Which lab?")],
    answers=[
        entry(
            "Bo",
            "Because.",
            comments=[
                entry("Ana Ruiz", "Thanks."),
                entry("Di", "Secret", private=True, comments=[entry("Bo", "Secret too")]),
            ],
        )
    ],
)
PIAZZA = {
    "id": "q",
    "nr": 5,
    "type": "question",
    "history": [
        {"subject": "Why &amp; how?", "content": "<p>Edited</p>", "uid": "tutor"},
        {"subject": "Why?", "content": "First", "uid": "ana"},
    ],
    "children": [
        {"id": "a", "type": "i_answer", "history": [{"content": "Because.", "uid": "bo"}]},
        {
            "id": "f",
            "type": "followup",
            "subject": "Thanks.",
            "uid": "ana",
            "children": [{"id": "g", "type": "feedback", "subject": "Welcome.", "anon": "full"}],
        },
    ],
}
REDDIT = [
    listing({"kind": "t3", "data": {"id": "q", "title": "Why?", "author": "[deleted]"}}),
    listing(
        comment("a", "t3_q", "bo", comment("b", "t1_a", "[deleted]", body="&gt; Text")),
        {"kind": "more", "data": {"count": 4, "children": ["x"]}},
    ),
]
MOODLE = [
    ["id", "discussion", "parent", "userid", "created", "subject", "message", "privatereplyto"],
    [1, 4, 0, 7, 1772355600, "Why?", "<p>Why, café?</p>", 0],
    [2, 4, 1, 8, 1772355700, "Re: Why?", "<p>Because.</p>", 0],
    [3, 4, 2, 7, 1772355800, "Re: Why?", "<p>Thanks.</p>", 0],
    [4, 4, 2, 8, 1772355900, "Re: Why?", "<p>Secret</p>", 7],
]


def shape(thread):
    """Each branch as its answer's id, with its replies' ids and roles."""
    return {
        branch.answer.id: [f"{p.id} {r}" for p, r in zip(branch.replies, branch.roles, strict=True)]
        for branch in shape_of(thread).branches
    }


def counted(log, words):
    return sum(times for note, times in log.left_out.items() if words in note)
