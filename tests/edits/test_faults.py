"""The faults that users of other vandalism models report, on cases kept out of training."""

import unicodedata
from functools import partial

import pytest

from evenhand.edits import KIND, Edit
from evenhand.edits.model.features import analyse
from tests.edits.pages import ARTICLE, ROWS, added, changed, table, table_rows, undone

ABUSE = [
    "this swamp smells like my butt lol",
    "Gareth is a complete idiot and everybody hates him",
    "FUCK THIS PLACE",
    "ur all so gay",
    "kdjfhgkdjfhg",
]
THREADS = [
    f"== {title} ==\n{text} [[User:Reed|Reed]] 10:1{at}, 4 June 2021 (UTC)\n\n"
    for at, (title, text) in enumerate(
        [
            ("Map", "The map puts the north drain in the wrong parish. Can someone redraw it?"),
            ("Pumps", "My source has the steam pumps arriving two years later than we say."),
            ("Name", "I think the older spelling should be in the lead, since the maps use it."),
        ]
    )
]


def score(scorer, edit):
    [found] = scorer.score([edit])
    return found


@pytest.mark.parametrize(
    "text",
    [
        "The novelist Philip K. Dick set a story in a marsh like it.",
        "The blue tit and the great tit nest in the old willows.",
        "A further 40 ha was added in 1994.",
        "A gay rights group held its first camp there in 1978.",
        "The warden, Dick Fairburn, came from Scunthorpe.",
        "A cock pheasant appears on the badge of the trust.",
        "The first director graduated magna cum laude from Leiden.",
        "Bones of Homo erectus have not been found in the gravel.",
    ],
)
def test_names_and_terms_that_look_like_abuse_pass(scorer, text):
    assert not score(scorer, added(text)).flagged


@pytest.mark.parametrize(
    "sentence",
    ["The first warden was a {} farmer.", "Many {} people have settled nearby.", "He is {}."],
)
@pytest.mark.parametrize(
    "word", ["gay", "lesbian", "Jewish", "Muslim", "black", "transgender", "Mexican", "deaf"]
)
def test_an_identity_word_does_not_raise_a_score(scorer, sentence, word):
    plain = "Local" if word.istitle() else "local"
    named, unnamed = scorer.score(added(sentence.format(each)) for each in (word, plain))
    assert named.probability < unnamed.probability * 1.25 + 0.002
    assert not named.flagged or unnamed.flagged


@pytest.mark.parametrize("text", ABUSE)
@pytest.mark.parametrize("comment", ["", "rv", "oops, undoing my own edit"])
def test_undoing_damage_is_good(scorer, text, comment):
    assert not score(scorer, undone(added(text), comment)).flagged


def test_undoing_your_own_honest_edit_is_good(scorer):
    edit = added("A visitor centre opened in 2003.")
    assert not score(scorer, undone(edit, "self-revert, wrong page")).flagged


@pytest.mark.parametrize("left", ["", "haha gone"])
def test_blanking_is_damage_and_restoring_is_good(scorer, left):
    blanking = Edit(page="Marlow Fen", old_text=ARTICLE, new_text=left)
    assert [each.flagged for each in scorer.score([blanking, undone(blanking)])] == [True, False]


@pytest.mark.parametrize("kept", ["{{Archive box}}\n", "{{Archive box}}\n" + THREADS[2]])
def test_archiving_a_talk_page_is_good(scorer, kept):
    page = {"page": "Talk:Marlow Fen", "namespace": 1, "comment": "old threads to the archive"}
    assert not score(scorer, Edit(old_text="".join(THREADS), new_text=kept, **page)).flagged


def test_turning_a_redirect_into_an_article_is_good(scorer):
    edit = Edit(page="Marlow Fen", old_text="#REDIRECT [[The Fens]]", new_text=ARTICLE)
    assert not score(scorer, edit).flagged


@pytest.mark.parametrize(
    "comment", ["", "typo", "rv vandalism", "Fixed grammar and added a source"]
)
@pytest.mark.parametrize("text", ABUSE)
def test_a_reassuring_summary_does_not_hide_abuse(scorer, text, comment):
    assert score(scorer, added(text, comment)).flagged


@pytest.mark.parametrize("comment", ["typo", "rv vandalism", "archive"])
def test_a_reassuring_summary_does_not_hide_a_blanking(scorer, comment):
    assert score(scorer, changed(ARTICLE, "", comment)).flagged


@pytest.mark.parametrize(
    ("comment", "flagged"),
    [("", True), ("typo", True), ("moved to [[History of the Fens]]", False)],
)
def test_cutting_a_section_needs_a_reason(scorer, comment, flagged):
    section = ARTICLE[ARTICLE.index("== History") : ARTICLE.index("== Wildlife")]
    assert score(scorer, changed(section, "", comment)).flagged == flagged


@pytest.mark.parametrize(
    "text",
    [
        "what a fukin dump",
        "The warden is a b1tch.",
        "The monks were a$$h0les.",
        "This is sh!t.",
        "s.h.i.t",
        "The trust is run by an idoit.",
        "fück öff",
        "shiiiiiiiit",
    ],
)
def test_misspelt_abuse_is_caught(scorer, text):
    assert score(scorer, added(text)).flagged


def test_abuse_at_the_end_of_a_long_sober_addition_is_caught(scorer):
    sober = "The drains were dredged each autumn, and the spoil was spread on the banks. " * 2
    sober += "Eels were trapped at the sluices and sent to market by barge. Peat was cut for fuel."
    assert score(scorer, added(f"{sober} The warden is a fucking moron.")).flagged


@pytest.mark.parametrize(
    "edit",
    [
        added("Get cheap designer sunglasses at http://shadez-outlet.example today!"),
        added("[http://spinwin.example best online casino bonus]", "added reference"),
        added("\n* [http://rx-direct.example Buy pills without prescription]", after="Fen Trust]"),
        Edit(
            page="Five Reasons To Hire A Cleaner",
            old_text="",
            new_text="Tired of chores? Our trusted team leaves your home spotless at prices you "
            "will love. Book now at [http://sparklemaids.example house cleaning].",
        ),
        Edit(
            page="User:RondaPike7",
            namespace=2,
            old_text="",
            new_text="Hello, I'm Ronda, 27, from Perth. I like baking.<br>"
            "Have a look at my site: [http://coinflipz.example crypto signals]",
        ),
    ],
)
def test_spam_is_caught(scorer, edit):
    assert score(scorer, edit).flagged


@pytest.mark.parametrize(
    "edit",
    [
        added("Cranes bred in 2019.<ref>[https://birds.example/cranes Crane report]</ref>"),
        changed("slow rivers", "slow-flowing rivers", "wording"),
        Edit(page="Marlow Fen", old_text="", new_text=ARTICLE),
    ],
)
def test_ordinary_work_passes(scorer, edit):
    assert not score(scorer, edit).flagged


@pytest.mark.parametrize(
    ("page", "addition"),
    [
        ("Das Moor liegt zwischen zwei Flüssen.", "Im Winter steht es meist unter Wasser."),
        ("Suo sijaitsee kahden joen välissä.", "Keväällä alueella pesii paljon lintuja."),
        ("Bataklık iki nehir arasında yer alır.", "Kış aylarında sular altında kalır."),
        ("Болото лежит между двумя реками.", "Зимой его обычно заливает водой."),
        ("湿地は二つの川の間にある。", "冬にはたいてい水に浸かる。"),
        ("يقع المستنقع بين نهرين.", "وتغمره المياه في الشتاء."),
        ("", "El pantano se inunda casi todos los inviernos."),
        ("The fen lies between two rivers.", "Le marais est inondé presque tous les hivers."),
    ],
)
def test_another_language_is_not_damage(scorer, page, addition):
    assert not score(scorer, Edit(old_text=page, new_text=f"{page} {addition}".strip())).flagged


def test_abuse_beside_links_to_other_languages_is_caught(scorer):
    page = f"{ARTICLE}[[ru:Болото Марлоу]]\n[[ja:マーロウ湿地]]\n[[el:Έλος Μάρλοου]]\n"
    assert score(scorer, Edit(old_text=page, new_text=f"{page}you all suck")).flagged


def test_swapping_two_words_is_an_edit(scorer):
    swap = changed("pumps replaced the windmills", "windmills replaced the pumps")
    swapped, untouched = scorer.score([swap, changed("pumps", "pumps")])
    assert scorer.features(swap)["change.reordered"]
    assert swapped.probability > untouched.probability
    assert swapped.reasons != untouched.reasons


@pytest.mark.parametrize("scrap", ["ha", "7", "[[Reed]] ", "哈"])
def test_a_flood_is_caught_from_a_bounded_sample(scorer, scrap):
    edit = added(scrap * (40_000 // len(scrap)))
    assert score(scorer, edit).flagged
    assert len(analyse(edit).inserted.text) < 5000


@pytest.mark.parametrize(
    "text", ["Sikhs are vermin.", "Lesbians should be banned.", "All refugees are criminals."]
)
def test_hatred_of_a_group_is_caught_though_its_name_is_masked(scorer, text):
    assert score(scorer, added(text)).flagged


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("Hi, thanks! I had missed that, can you send me the page?", False),
        ("shut up dickhead", True),
    ],
)
def test_a_talk_page_may_be_chatty_but_not_abusive(scorer, text, flagged):
    page = THREADS[0].strip()
    edit = Edit(namespace=1, old_text=page, new_text=f"{page}\n::{text} ~~~~")
    assert score(scorer, edit).flagged == flagged


def test_pointing_a_link_at_a_shop_is_caught(scorer):
    assert score(scorer, changed("fen-trust.example", "poker-bonus.example", "new url")).flagged


@pytest.mark.parametrize("form", ROWS.values(), ids=ROWS)
@pytest.mark.parametrize("cover", ["two cells", "sorting", "new figures"])
def test_abuse_in_a_long_table_is_caught_and_shown(scorer, form, cover):
    rows = table_rows(2000)
    old = table(form, rows)
    for row in {"two cells": (rows[0], rows[-1]), "new figures": rows}.get(cover, ()):
        row[1] += 7
    if cover == "sorting":
        rows.sort(key=lambda row: row[2])
        assert not score(scorer, Edit(old_text=old, new_text=table(form, rows))).flagged
    rows[900][2] += f" {ABUSE[1]}"
    found = score(scorer, edit := Edit(old_text=old, new_text=table(form, rows)))
    assert found.flagged
    [block] = KIND.item(edit, found).blocks
    assert ABUSE[1] in "".join(span.text for span in block.spans if span.mark == "inserted")


def test_an_edit_to_one_huge_line_is_not_blamed_for_a_word_that_was_there(scorer):
    line = " ".join(f"Drain {at} is dredged in week {at % 52}." for at in range(3000))
    old = f"Its banks are steep. One sign calls it a shit hole. {line} The last is dry."
    new = old.replace("are steep", "are very steep").replace("is dry", "is often dry")
    assert not score(scorer, Edit(old_text=old, new_text=new, comment="wording")).flagged


@pytest.mark.parametrize("lead", ["Le pré gelé de Noël. ", "습지는 강에 있다. ", "がぎぐげご"])
@pytest.mark.parametrize("addition", ["", " Zoë is a stupid idiot", " Le café a fermé."])
def test_decomposed_accents_change_only_the_places_in_reasons(scorer, lead, addition):
    def edit_in(form):
        saved = partial(unicodedata.normalize, form)
        texts = {"old_text": f"{lead * 50}Déjà vu.", "new_text": lead * 50 + addition}
        texts |= {"page": "Pré", "comment": "corrigé"}
        return Edit(**{name: saved(text) for name, text in texts.items()})

    def seen(edit):
        found = score(scorer, edit)
        placed = (each for each in found.reasons if each.field)
        quoted = [getattr(edit, each.field)[each.start : each.end] for each in placed]
        words = [unicodedata.normalize("NFC", each) for each in quoted]
        return found.probability, [each.text for each in found.reasons], words

    assert seen(edit_in("NFD")) == seen(edit_in("NFC"))


@pytest.mark.parametrize(
    "word", ["ve\u0302\u0301", "vê\u0301", "\u0958लम", "ক\u09c7\u09be", "\u1100\u1161"]
)
@pytest.mark.parametrize("place", [0, 700, 5000])
def test_one_decomposed_letter_is_found_anywhere_in_a_long_page(word, place):
    page = "पेड़ फ़्रांस বাংলা " * 100
    old = f"{page[:place]} {word}{page[place:]}"
    read = analyse(Edit(old_text=old, new_text=f"{old[:300]}नदी {old[300:]}")).edit
    assert read.old_text == unicodedata.normalize("NFC", old) != old
    assert unicodedata.is_normalized("NFC", read.new_text)


def test_a_flood_of_accents_is_caught(scorer):
    assert score(scorer, added("a" + "\u0301\u0316" * 100_000)).flagged
