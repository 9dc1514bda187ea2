"""What the shipped model makes of replies."""

import unicodedata

import pytest
from msgspec.structs import replace

from evenhand.threads import read_threads

WORKS = "That worked, thank you!"
FAILS = "It does not work, I get the same error as before."
FILLER = "The project has three folders, and the data files are kept in the second one. "


def label(score):
    return score.branches[0].label


def test_the_askers_thanks_resolve_the_thread(after):
    score = after(("ana", WORKS))
    assert (score.status, label(score)) == ("resolved", "strong_agreement")
    assert score.deciding.text == WORKS
    assert sum(score.branches[0].probabilities.values()) == pytest.approx(1, abs=0.001)


def test_thanks_but_it_still_fails_is_not_resolved(after):
    score = after(("ana", "Thanks for the idea, but it still fails."))
    assert score.status in ("disputed", "open")


def test_thanks_in_advance_are_not_agreement(after):
    score = after(("ana", "Which folder do you mean exactly? Thanks in advance!"))
    assert score.status == "open"
    assert score.deciding.text == "Which folder do you mean exactly?"


def test_a_promise_to_try_does_not_resolve_the_thread(after):
    assert after(("ana", "I'll try that tomorrow, thanks in advance.")).status == "unconfirmed"


def test_a_bystanders_success_settles_the_thread_unless_the_asker_disputes_it(after):
    score = after(("cy", WORKS))
    assert (score.status, label(score)) == ("resolved", "strong_agreement")
    assert after(("cy", WORKS), ("ana", FAILS)).status == "disputed"


def test_the_answerer_cannot_resolve_the_thread(after):
    assert after(("bo", "That fixed it for me, works perfectly.")).status == "unconfirmed"


def test_success_and_then_a_retraction_is_disputed(after):
    score = after(("ana", WORKS), ("ana", "Sorry, I was wrong. It broke again on the next run."))
    assert (score.status, score.deciding.post) == ("disputed", "3")


def test_an_objection_that_is_withdrawn_does_not_count(after):
    score = after(
        ("ana", "That can't be it, I am in that folder already."),
        ("bo", "Print the working directory to be sure."),
        ("ana", "You were right, I was one level up. It runs now, thanks."),
    )
    assert score.status == "resolved"


def test_a_rhetorical_question_after_success_leaves_nothing_open(after):
    assert after(("ana", "That fixed it, thanks! How did I not see that?")).status == "resolved"
    assert not after(("ana", "It imports now, thanks! How did I not see that?")).needs_staff


@pytest.mark.parametrize(
    "borrowed",
    [
        f"> {WORKS}\n",
        f"```\nprint('{WORKS}')\n```\n",
        f"[quote=cy]{WORKS}[/quote]\n",
        f"[quote=cy][quote=bo]Try it.[/quote]{WORKS}[/quote]\n",
        f"{WORKS}[/quote]\n",
        "INFO: all checks passed, thank you for using the installer\n",
    ],
)
def test_quotes_code_and_logs_are_not_the_writers_opinion(after, borrowed):
    plain, quoting = after(("ana", FAILS)), after(("ana", borrowed + FAILS))
    assert quoting.branches[0].probabilities == plain.branches[0].probabilities
    [sentence] = quoting.branches[0].replies[0].sentences
    assert (sentence.start, sentence.end) == (len(borrowed), len(borrowed + FAILS))


def test_a_thumb_is_read_as_a_vote(after):
    thumbs = [
        after(("cy", text)).branches[0].replies[0].stance for text in ("👍🏽", ":thumbsdown:")
    ]
    assert thumbs == ["agree", "disagree"]


def test_each_sentence_has_its_own_stance(after):
    text = "Thank you, that helps a lot. How do I do the same on Windows?"
    [reply] = after(("ana", text)).branches[0].replies
    assert reply.stance == "mixed"
    assert [(text[each.start : each.end], each.stance) for each in reply.sentences] == [
        ("Thank you, that helps a lot.", "agree"),
        ("How do I do the same on Windows?", "question"),
    ]


def test_a_long_reply_is_read_to_its_end(after):
    assert after(("ana", FILLER * 60 + "Anyway, " + WORKS)).status == "resolved"
    assert after(("ana", FILLER * 60 + FAILS)).status in ("disputed", "open")


def test_of_a_reply_near_the_limit_only_the_start_and_the_end_are_read(after):
    text = FILLER * (990_000 // len(FILLER)) + FAILS
    [reply] = after(("ana", text)).branches[0].replies
    assert sum(each.end - each.start for each in reply.sentences) < 33_000
    assert (reply.sentences[0].start, reply.sentences[-1].end) == (0, len(text))


@pytest.mark.parametrize("name", ["ANA", " ana ", "Ana\u00a0"])
def test_a_names_case_and_spaces_do_not_make_another_person(after, name):
    assert after((name, WORKS)) == after(("ana", WORKS))


def test_decomposed_accents_move_no_score(scorer, thread_of):
    def score(form):
        said = [
            ("Zoé", "Why can't Python find my helper module?"),
            ("René", "Run the script from the folder that holds the module."),
            ("cy", "Reinstall Python from the official site, and then restart the computer."),
        ]
        thanks = "Zoé", "@René that fixed my résumé café déjà vu script, thanks."
        said.append([unicodedata.normalize(form, each) for each in thanks])
        [scored] = scorer.score([thread_of(*((*each, {"parent": None}) for each in said))])
        return scored.status, [branch.probabilities for branch in scored.branches]

    assert score("NFD") == score("NFC")
    assert score("NFD")[0] == "resolved"


def test_the_name_of_a_picture_is_not_its_writers_words(after):
    pictured = after(("ana", f"{WORKS}\n![still broken, wrong|690x388](upload://a1.png)"))
    assert (pictured.status, pictured.branches) == ("resolved", after(("ana", WORKS)).branches)


def test_a_long_branch_is_read_to_its_end(after):
    chat = [("cy", f"The search path is described in chapter {n}.") for n in range(150)]
    assert after(("ana", FAILS), *chat, ("ana", WORKS)).status == "resolved"
    assert after(("ana", WORKS), *chat, ("ana", FAILS)).status == "disputed"


def test_another_language_gets_no_label_and_is_counted(after):
    score = after(("ana", "Gracias, pero sigue sin funcionar y no sé por qué."))
    assert (score.status, score.clarity, score.nudge, label(score)) == (None,) * 4
    assert score.not_english == 1


def test_a_score_is_the_same_alone_as_in_a_batch(scorer, sample):
    threads = list(read_threads(sample))
    assert scorer.score(threads) == [scorer.score([thread])[0] for thread in threads]


def test_votes_staff_marks_names_and_labels_move_no_branch_label(scorer, sample):
    def disguised(post):
        changes = {"votes": 99, "staff": not post.staff, "label": None, "stance": None}
        return replace(post, author=f"dr {post.author}", **changes)

    threads = list(read_threads(sample))
    changed = [replace(thread, posts=tuple(map(disguised, thread.posts))) for thread in threads]
    before, later = ([score.branches for score in scorer.score(t)] for t in (threads, changed))
    assert before == later
