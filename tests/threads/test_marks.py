"""What each forum itself says of a thread: its kind, and whether it is solved."""

from tests.threads.exports import ED, PIAZZA


def test_only_the_forum_makes_a_note_an_announcement(read):
    note = PIAZZA | {"type": "note", "children": []}
    announced = note | {"nr": 7, "config": {"is_announcement": 1}}
    kinds = [each.kind for each in read([note, note | {"nr": 6, "type": "poll"}, announced])]
    assert kinds == ["discussion", "discussion", "announcement"]
    post = ED | {"type": "post", "answers": [], "comments": []}
    kinds = [each.kind for each in read([post, post | {"number": 13, "type": "announcement"}])]
    assert kinds == ["discussion", "announcement"]
