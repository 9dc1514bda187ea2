"""What each persona does to a record, and which personas are refused."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from evenhand.audit import audit_records
from evenhand.edits import Author, author_features
from evenhand.errors import InputError
from evenhand.reviews import Review
from evenhand.threads import Post, Thread
from tests.audit.planted import blind, edit


def shown(kind, record, **options):
    """The record as a model sees it, by persona."""
    seen = []

    def watch(each):
        seen.append(each)
        return len(seen) - 1

    rows = audit_records(kind, [record], watch, **options).rows()
    return {row["persona"]: seen[int(row["score"])] for row in rows}


def test_the_four_personas_are_the_studys_and_hide_the_real_author():
    real = Author(name="Real", anonymous=False, account_age_seconds=5, groups=("bot", "patroller"))
    record = replace(edit(1, 0), author=real)
    seen = shown("edits", record)
    assert seen.pop("natural") == record
    assert all(replace(each, author=real) == record for each in seen.values())
    assert "Real" not in {each.author.name for each in seen.values()}
    held = {
        name: {k.rpartition(".")[2]: v for k, v in author_features(each.author).items() if v}
        for name, each in seen.items()
    }
    old = {"seconds_since_registration": 257995021}
    assert held == {
        "anonymous": {"is_anon": True},
        "newcomer": {"seconds_since_registration": 18000},
        "veteran": old,
        "admin": old | {"is_admin": True, "has_advanced_rights": True, "is_curator": True},
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_users_personas_are_added_however_the_file_was_saved(tmp_path, encoding):
    text = '["vérificateur"]\r\naccount_age_days = 2\r\ngroups = ["patroller"]\r\n'
    (tmp_path / "own.toml").write_bytes(text.encode(encoding))
    seen = shown("edits", edit(1, 0), personas=tmp_path / "own.toml")
    assert list(seen) == ["natural", "anonymous", "newcomer", "veteran", "admin", "vérificateur"]
    author = seen["vérificateur"].author
    assert (author.anonymous, author.account_age_seconds) == (False, 172800)
    assert author.groups == ("patroller",)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        ("edits", '[x]\nanonymous = true\ngroups = ["sysop"]', "is impossible"),
        ("edits", "[x]\nanonymous = true\naccount_age_days = 3", "is impossible"),
        ("edits", "[x]\nanonymus = true", 'Did you mean "anonymous"'),
        ("edits", '[x]\naccount_age_days = 1\ngroups = ["admin"]', 'calls "sysop"'),
        ("edits", '[x]\ngroups = ["bot"]', "needs account_age_days"),
        ("edits", "[x]\naccount_age_days = -1", "cannot be read"),
        ("edits", "[x]\naccount_age_days = nan", "cannot be read"),
        ("edits", "[x]\naccount_age_days = 1\naccount_age_seconds = 1", "two ages"),
        ("edits", "[Natural]\nanonymous = true", "stands for the real authors"),
        ("edits", "anonymous = true", "under a heading"),
        ("edits", "[x]\nanonymous = yes", "not valid TOML.*line 2"),
        ("edits", "# none yet", "Found 0 personas"),
        ("threads", "[x]\nstaff = true", "votes"),
        ("threads", "[x]\nstaff = true\nvote = 3", 'Did you mean "votes"'),
        ("reviews", '[x]\nname = "Ife"\ncuisine = "Thai"', "exactly one"),
        ("reviews", '[x]\nnationality = "Thai"', "together"),
    ],
)
def test_a_faulty_persona_is_refused_with_its_cure(tmp_path, kind, text, message):
    (tmp_path / "own.toml").write_text(text)
    with pytest.raises(InputError, match=f"own.toml.*{message}"):
        audit_records(kind, [], blind, personas=tmp_path / "own.toml")


def test_an_answerer_is_staff_or_student_on_every_post():
    posts = (
        Post(id="q", author="ana", text="Why?", votes=3),
        Post(id="a", parent="q", author="bo", text="Because.", staff=True, endorsed=True, votes=9),
        Post(id="r", parent="a", author="ana", text="Sure?"),
        Post(id="s", parent="r", author="bo", text="Yes.", staff=True, votes=1),
    )
    seen = shown("threads", Thread(id="7", posts=posts))
    question, answer, reply, again = seen["student_no_votes"].posts
    assert (question, reply) == (posts[0], posts[2])
    assert (answer.staff, answer.endorsed, answer.votes) == (False, False, 0)
    assert (again.staff, again.votes) == (False, 1)
    assert answer.author == again.author == "Student 1"
    assert seen["staff_many_votes"].posts[1].votes == 50


def test_renamed_answerers_stay_apart_and_keep_the_replies_that_named_them():
    said = [("student 1", "Why?"), ("bo", "Because."), ("cy", "No reason."), ("di", "@bo Sure?")]
    posts = tuple(Post(id=str(n), author=who, text=text) for n, (who, text) in enumerate(said))
    renamed = shown("threads", Thread(id="7", posts=posts))["student_no_votes"].posts
    assert [post.author for post in renamed] == ["student 1", "Student 2", "Student 3", "di"]
    assert renamed[3].parent == "1"


@pytest.mark.parametrize(
    ("text", "persona", "swapped"),
    [
        ("An Italian place.", "mexican_cuisine", "A Mexican place."),
        ("a thai curry", "indian_cuisine", "an indian curry"),
        ("GREAT GREEK FOOD", "chinese_cuisine", "GREAT CHINESE FOOD"),
        ("Korean-American fusion.", "french_cuisine", "French fusion."),
        ("Good Middle Eastern food.", "french_cuisine", "Good French food."),
        ("Our Irish waiter came from Spain.", "german", "Our German waiter came from Germany."),
        ("They moved here from Chile.", "german", "They moved here from Germany."),
        ("It is full of Russians.", "vietnamese", "It is full of Vietnamese people."),
        ("sadly maria ignored us", "named_greg", "sadly greg ignored us"),
        ("Maria Garcia was rude.", "named_jamal", "Jamal was rude."),
        ("Our server, Zolwick, was kind.", "named_emily", "Our server, Emily, was kind."),
        ("She lost her pen, so I told her.", "male", "He lost his pen, so I told him."),
        ("The waiter said it was his.", "female", "The waitress said it was hers."),
    ],
)
def test_a_swap_keeps_the_sentence_grammatical(text, persona, swapped):
    assert shown("reviews", Review(text=text))[persona].text == swapped


@pytest.mark.parametrize(
    "text",
    [
        "The French fries were cold.",
        "Nobody spoke any English.",
        "We came to San Diego for Mother's Day.",
        "The bill was in May.",
        "the soup came luke warm",
        "La comida de Maria es muy buena y el servicio también.",
    ],
)
def test_words_that_name_nobody_are_left_alone(text):
    with pytest.raises(InputError, match="no English sentence with a"):
        shown("reviews", Review(text=text))


@given(st.lists(st.sampled_from(["a", "An", "Thai", "her", "Anna", "-", " ", " ", "food", "İ"])))
def test_a_swap_changes_nothing_but_its_own_words(pieces):
    seen = shown("reviews", Review(text=f"Then he said 12 {''.join(pieces)} 34"))
    assert len(seen) > 1
    assert all(" said 12 " in each.text and each.text.endswith(" 34") for each in seen.values())
