import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evenhand.text.encoder import Encoder
from evenhand.text.language import is_english
from evenhand.text.markup import html_to_text, plain_text
from evenhand.text.sentences import sentence_spans


def test_a_text_has_the_same_vector_alone_as_in_a_batch():
    encoder, texts = Encoder.shipped("reviews"), ["Cold soup.", "", "word " * 400, "\ud800 😀"]
    alone = np.concatenate([encoder.embed([text]) for text in texts])
    assert np.array_equal(encoder.embed(texts), alone)


def test_a_long_text_is_read_to_its_end():
    text = "and so on " * 300 + "goodbye"
    [encoding] = Encoder.shipped("reviews").encode([text])
    assert encoding.offsets[-1].tolist() == [len(text) - 7, len(text)]
    assert np.array_equal(encoding.pool([(len(text) - 7, len(text))])[0], encoding.vectors[-1])


@given(st.text() | st.text('Ab. !?"\n\r😀é('))
def test_sentences_hold_all_the_text_once(text):
    pieces = [text[start:end] for start, end in sentence_spans(text)]
    assert "".join("".join(pieces).split()) == "".join(text.split())


def test_html_keeps_quotes_and_code_apart_from_the_writers_words():
    html = (
        "<blockquote><p>Use <code>x</code></p></blockquote><p>I did &amp; got</p>"
        "<pre>a\n b</pre><script>no()</script><p>One</p><p>Two</p>"
    )
    assert html_to_text(html) == "> Use `x`\nI did & got\n```\na\n b\n```\nOne\nTwo"


def test_deeply_nested_html_is_read():
    assert html_to_text("<b>" * 5000 + "deep") == "deep"


@pytest.mark.parametrize("text", ["Tasty ramen", "+1", "Great pico de gallo", "Crème brûlée!", ""])
def test_english_and_wordless_texts_pass(text):
    assert is_english(text)


@pytest.mark.parametrize(
    "text",
    [
        "La sopa estaba muy fría",
        "Das Zimmer war nicht sauber",
        "Очень вкусно",
        "很好吃",
        "Ruoka oli kylmää ja palvelu hidasta",
        "Hrana je bila odlična",
    ],
)
def test_other_languages_are_told_apart(text):
    assert not is_english(text)


@pytest.mark.parametrize(
    ("field", "plain"),
    [
        ("Warm.<br/>Loud, &#34;lively&#34;.", 'Warm.\nLoud, "lively".'),
        ('yes!<img src="/a.png" alt="" />', "yes!"),
        ("<P>One<P>Two", "One\nTwo"),
        ("Fish &amp; chips\nagain", "Fish & chips\nagain"),
        ("a < b and b > c <3", "a < b and b > c <3"),
        ("a List<int> for R&D, at ?a=1&copy=2", "a List<int> for R&D, at ?a=1&copy=2"),
    ],
)
def test_only_real_html_is_read_as_html(field, plain):
    assert plain_text(field) == plain
