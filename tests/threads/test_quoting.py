"""Quotations in nudges, as a Markdown parser reads them."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from evenhand.threads.model.quoting import quote


@pytest.mark.parametrize(
    "words",
    [
        r"Why is $\frac{a_1}{n-1} \le x^2$ here, and \(e^{-t}\) or $$n! \cdot 2$$ there?",
        "Call `run(*args, **kw)` or ``a ` b``, and never `@all <b>[x](y)</b>`.",
        'Is x² < y & z > 3 in C# (e.g. at 10:30), with "my_var" at 50%?',
    ],
)
def test_maths_code_and_ordinary_punctuation_are_kept_as_written(words):
    assert quote(words) == f"“{words}”"


@pytest.mark.parametrize(
    ("words", "quoted"),
    [
        ("As in @123 and #45, ask @staff.", "As in `@123` and `#45`, ask `@staff`."),
        ("Edit setup.py (or os.getcwd()).", "Edit `setup.py` (or `os.getcwd()`)."),
        ("Is a[i] a List<int> with --force?", "Is `a[i]` a `List<int>` with `--force`?"),
        ("It is **really** $5, or $10 [sic]", r"It is really \$5, or \$10 \[sic]"),
        (r"So $x<y$ and $\href{a}{b}$", r"So `$x<y$` and `$\href{a}{b}$`"),
    ],
)
def test_what_would_be_live_becomes_code_and_other_markup_is_escaped(words, quoted):
    assert quote(words) == f"“{quoted}”"


PIECES = [
    *"@#<>[]()*_`~|\\&!:/.$-\"'=   \n\u202e\u200b",
    *["@all", "u/bo", "#12", "GH-3", "<b>", "<img src=x>", "<!--", "[a](b)", "![a](b)", "[b]"],
    *["[/b]", "[url=x]", "http://x.test", "www.", "x.com", ":cat:", "&#64;", "&commat;", "word"],
    *["$x$", "$$", r"\(", r"\)", r"\[", r"\]", "``", "`a`", "**", "a1b2c3d4", "com", "all"],
]
FOUND_IN_TEXT = re.compile(r"@\w|#\w|\bu/\w|\bGH-\d|://|www\.|\w\.com|:\w+:|\ba1b2c3d4\b|\u202e")
"""What Discourse and GitHub make live in the text that is left after parsing."""
BBCODE = re.compile(r"(?<!\\)(?:\\\\)*\[(?:/b\]|url)")
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


@settings(max_examples=400, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_a_quotation_mentions_links_and_embeds_nothing_and_ends_where_it_should(words):
    quoted = quote(words)
    _, inline, _ = PARSER.parse(f"You wrote: {quoted} Any news?")
    kinds = {token.type for token in inline.children}
    # Without a maths plugin, a formula's stars are emphasis, as they were in the post itself.
    assert kinds <= {"text", "code_inline"} or re.search(r"\$|\\[(\[]", words)
    assert not kinds & {"link_open", "image", "html_inline", "softbreak", "hardbreak"}
    assert not any(FOUND_IN_TEXT.search(t.content) for t in inline.children if t.type == "text")
    assert not BBCODE.search(re.sub(r"(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)", " ", quoted))
    assert inline.children[-1].content.endswith("” Any news?")
    shown = "".join(token.content for token in inline.children)
    assert re.sub("[^a-z]", "", shown) == re.sub("[^a-z]", "", f"You wrote {words} Any news")
