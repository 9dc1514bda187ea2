"""The checks on candidates, shown by giving the writer a source that says what we tell it to."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.errors import InputError
from evenhand.reviews.writing import Verdict, Writer, check_draft
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.outline import Outline, SentenceStart


class Scripted:
    def __init__(self, *rounds):
        self._rounds = rounds

    def rounds(self, brief):
        return iter(self._rounds)


@pytest.mark.parametrize(
    ("notes", "text"),
    [
        ("mojito watery", "The mojito was watery."),
        ("warm flat beer", "The beer was warm and flat."),
        ("tea cold coffee weak", "The tea was cold and the coffee was weak."),
        ("no ice", "They did not have ice."),
        ("2 beers $18.50", "Two beers were $18.50."),
        ("waited for our wine", "We waited for our wine."),
        ("charged twice", "I was charged twice."),
        ("The wine was warm too.", "The wine was warm too."),
        ("sangria", "The sangria was disappointing."),
        ("spilled our wine", "They spilled our wine."),
        ("", "The drinks were really poor."),
    ],
)
def test_rewording_is_allowed(notes, text):
    assert Brief("drinks", "negative", notes).fault(text) is None


@pytest.mark.parametrize(
    ("notes", "text", "fault"),
    [
        ("mojito watery", "The mojito was bad.", "drops a note"),
        ("not cold", "It was cold.", "drops a note"),
        ("beer $8", "The beer was $18.", "drops a note"),
        ("beer $8", "The beer was £8.", "drops a note"),
        ("mojito watery", "The mojito and the nachos were watery.", "adds a fact"),
        ("mojito watery", "The mojito at Luigi's was watery.", "adds a fact"),
        ("mojito watery", "The 2 mojitos were watery.", "adds a fact"),
        ("mojito watery", "The mojito was watery, so I sent it back.", "adds a fact"),
        ("mojito watery", "The mojito was not watery.", "adds a fact"),
        ("mojito watery", "The mojito was very watery.", "adds a fact"),
        ("mojito watery", "Our mojito was watery.", "adds a fact"),
        ("mojito watery", "The watery mojito was great.", "adds a fact"),
        ("mojito watery", "The mojito was watery 🤮.", "adds a fact"),
        ("spilled our wine", "We spilled our wine.", "changes who did it"),
        ("", "The drinks were warm.", "adds a fact"),
        ("", "I had the drinks.", "gives no verdict"),
        ("mojito watery", "The mojito was watery and.", "is unfinished"),
        ("cheap for the size", "The size was cheap.", "drops a note"),
        ("lost booking", "I lost my booking.", "changes who did it"),
        ("never refilled water", "I never refilled the water.", "changes who did it"),
        ("paid $60", "They paid $60.", "changes who did it"),
        ("overpriced", "I was overpriced.", "makes the reviewer the subject"),
        ("nothing special", "I was nothing special.", "makes the reviewer the subject"),
        ("already paid", "They have already paid.", "changes who did it"),
        ("ignored", "It was ignored.", "changes who did it"),
        ("made me sick", "It was made me sick.", "is ungrammatical"),
        ("not worth it", "I am not worth it.", "makes the reviewer the subject"),
        ("tea cold coffee weak", "The tea was weak and the coffee was cold.", "mixes up the notes"),
        ("weak tea, coffee cold", "The weak tea and coffee were cold.", "mixes up the notes"),
        ("tea, weak coffee", "The tea was weak and the coffee was bad.", "mixes up the notes"),
        ("beer worse than wine", "The wine was worse than the beer.", "mixes up the notes"),
        ("sweet not strong", "It was not sweet and strong.", "moves a negation"),
    ],
)
def test_a_changed_story_is_caught(notes, text, fault):
    assert Brief("drinks", "negative", notes).fault(text) == fault


made_up = st.text("bcdfgklmnprtvz", min_size=4, max_size=8)


@given(st.lists(made_up, min_size=2, max_size=6, unique=True), st.data())
def test_any_word_added_to_or_dropped_from_the_notes_is_caught(words, data):
    extra, *noted = words
    brief = Brief("food", "positive", " ".join(noted))
    at = data.draw(st.integers(0, len(noted) - 1))
    assert brief.fault(f"It was {' '.join(noted)}.") is None
    assert brief.fault(" ".join([*noted[:at], extra, *noted[at:]])) == "adds a fact"
    assert brief.fault(" ".join(noted[:at] + noted[at + 1 :])) == "drops a note"


@given(
    st.lists(
        made_up | st.sampled_from(["not", "for", "the", "$9", "cold,"]), min_size=1, max_size=8
    ),
    st.randoms(use_true_random=False),
)
def test_whatever_a_model_chooses_it_can_add_no_fact_and_must_come_to_an_end(noted, rng):
    outline, path = Outline(Brief("food", "negative", " ".join(["soup", *noted]))), SentenceStart()
    while not path.finished and (following := outline.following(path)):
        path = rng.choice(following)
        assert len(path.said) < 60
    facts = {word.strip(",") for word in noted} - {"for", "the"}
    said = [word.lower() for word in path.said]
    assert facts <= set(said) or not path.finished
    assert said.count("not") <= noted.count("not")
    assert not any(map(str.isdigit, "".join(said).replace("$9", "")))


@pytest.mark.parametrize(
    ("notes", "tidied"),
    [
        ("SOUP COLD!", "Soup cold!"),
        ("20 mins late w/o warning", "20 minutes late without warning."),
        ("pico de gallo bland & watery", "Pico de gallo bland and watery."),
        ("iPad menu\x07 broken", "iPad menu broken."),
    ],
)
def test_shorthand_is_written_out(labeller, notes, tidied):
    assert Writer(Scripted(), labeller).write([Verdict("food", "negative", notes)]).text == tidied


def test_a_detail_that_could_be_read_either_way_gets_its_verdict(labeller):
    writer = Writer(Scripted(["It was on Elm Street."]), labeller)
    for sentiment in ("positive", "negative"):
        [sentence] = writer.write([Verdict("location", sentiment, "on Elm Street")]).sentences
        assert "location" in sentence.text and sentence.text.endswith("it was on Elm Street.")
        assert sentence.alternatives
        assert all("on Elm Street" in text for text in sentence.alternatives)
        assert (sentiment,) == check_draft(labeller, sentence.text).covered[0].sentiments[-1:]


def test_a_bare_fact_is_not_taken_for_poor_quality(labeller):
    writer = Writer(Scripted(["There were no vegan options."]), labeller)
    for seed in range(5):
        text = writer.write([Verdict("food", "negative", "no vegan options")], seed=seed).text
        assert "disappoint" in text or "unhappy" in text


def test_a_clause_that_breaks_off_covers_nothing_yet(labeller):
    check = check_draft(labeller, "The food was delicious but the service was")
    assert [each.aspect for each in check.covered] == ["food"]


def test_a_later_round_is_used_when_the_first_invents(labeller):
    source = Scripted(["The waiter Tom was rude."], ["The service was rude and slow."])
    writing = Writer(source, labeller).write([Verdict("service", "negative", "rude, slow")])
    assert writing.text == "The service was rude and slow."
    assert not writing.sentences[0].fallback


def test_when_nothing_passes_the_notes_come_back_tidied(labeller):
    writer = Writer(Scripted(["We waited an hour."]), labeller)
    writing = writer.write([Verdict("service", "negative", "- 40 min wait\n- didnt apologise ")])
    [sentence] = writing.sentences
    assert sentence.fallback
    assert sentence.text == "40 minute wait, didn't apologise."


def test_a_verdict_in_front_cannot_hide_notes_that_say_the_opposite(labeller):
    source = Scripted(["The soup was cold and disgusting.", "The food was great."])
    writing = Writer(source, labeller).write([Verdict("food", "positive", "soup cold, disgusting")])
    assert writing.sentences[0].fallback


@pytest.mark.parametrize(
    ("sentiment", "detail", "fallback"),
    [
        ("positive", "The fish was not fresh.", True),
        ("negative", "The fish was delicious.", True),
        ("positive", "The fish was not greasy.", False),
        ("positive", "The rib fell off the bone.", False),
    ],
)
def test_only_a_plain_contradiction_overrules_the_verdict(labeller, sentiment, detail, fallback):
    writing = Writer(Scripted([detail]), labeller).write([Verdict("food", sentiment, detail)])
    assert writing.sentences[0].fallback == fallback


@given(st.text(max_size=60), st.text(max_size=60), st.text(max_size=40))
def test_any_text_gives_a_review_or_a_clear_error(labeller, notes, draft, candidate):
    writer = Writer(Scripted([candidate, notes, "The food was great."]), labeller)
    try:
        writing = writer.write([Verdict("food", "positive", notes)], draft=draft)
    except InputError as error:
        assert "English" in str(error)
    else:
        assert writing.text.startswith(draft.rstrip())
        assert all(sentence.text in writing.text for sentence in writing.sentences)


def test_a_verdict_is_read_in_any_case_and_its_notes_keep_their_colons():
    assert Verdict.parse("Food : Negative:came at 9:30") == Verdict(
        "Food", "negative", "came at 9:30"
    )


def test_good_and_bad_are_sentiments_too():
    assert [Verdict.parse(f"food:{word}").sentiment for word in ("Good", "neg")] == [
        "positive",
        "negative",
    ]


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"verdicts": [Verdict("wifi", "negative")]}, "It has: food"),
        ({"verdicts": [Verdict("food", "meh")]}, "positive, negative, neutral"),
        ({"verdicts": [Verdict("food", "negative", "cold " * 100)]}, "over 300 characters"),
        ({"verdicts": [Verdict("food", "negative")] * 21}, "at most 20"),
        ({"verdicts": [Verdict("food", "negative", "la comida está muy fría")]}, "English"),
        ({"verdicts": [Verdict("food", "positive", "la paella estaba buenísima")]}, "English"),
        ({"draft": "Good. " * 2000}, "Shorten"),
        ({"stars": 6}, "from 1 to 5"),
        ({"stars": float("nan")}, "from 1 to 5"),
    ],
)
def test_a_request_that_cannot_be_met_says_why(labeller, request_, message):
    with pytest.raises(InputError, match=message):
        Writer(Scripted(), labeller).write(**request_)


def test_a_draft_shows_what_it_covers_and_asks_about_what_it_does_not(labeller):
    check = check_draft(labeller, "The food was delicious. The waiter was rude.")
    assert [(each.aspect, each.sentiments) for each in check.covered] == [
        ("food", ("positive",)),
        ("service", ("negative",)),
    ]
    assert set(check.missing) == set(labeller.aspects) - {"food", "service"}
    assert check.questions == ("What did you think of the drinks?",)


@pytest.mark.parametrize(
    ("draft", "stars", "disagrees"),
    [
        ("The food was awful. The waiter was rude.", 5, True),
        ("The food was delicious.", 1, True),
        ("The food was awful.", 1, False),
        ("The food was awful.", 3, False),
        ("The food was delicious. The waiter was rude.", 4, False),
        ("", 5, False),
    ],
)
def test_stars_that_disagree_with_the_text_are_pointed_out(labeller, draft, stars, disagrees):
    assert (check_draft(labeller, draft, stars=stars).mismatch is not None) == disagrees


def test_a_draft_in_another_language_is_not_said_to_miss_everything(labeller):
    check = check_draft(labeller, "La comida está muy buena y el servicio es excelente.")
    assert not check.english
    assert not check.missing
