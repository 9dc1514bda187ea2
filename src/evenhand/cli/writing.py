"""``evenhand reviews write`` and ``evenhand reviews train-writer``."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from evenhand.cli import options
from evenhand.errors import InputError, require

if TYPE_CHECKING:
    from evenhand.reviews.writing import Writing

Labeller = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="LABELLER",
        help="The labeller whose aspects to use. By default, restaurants.",
    ),
]


def write(
    says: Annotated[
        list[str] | None,
        typer.Option(
            "--say",
            metavar="ASPECT:SENTIMENT[:NOTES]",
            help='One verdict, such as "drinks:negative:mojito watery". Repeat it for more.',
        ),
    ] = None,
    draft: Annotated[
        str, typer.Option("--draft", metavar="TEXT", help="What you have written so far.")
    ] = "",
    stars: Annotated[
        float | None,
        typer.Option("--stars", metavar="N", help="Your rating from 1 to 5, to check the text by."),
    ] = None,
    model: Labeller = None,
    generator: Annotated[
        Path | None,
        typer.Option("--writer", metavar="MODEL", help="Use a generator from train-writer."),
    ] = None,
    base: Annotated[
        str | None,
        typer.Option(
            "--base", metavar="NAME", help="Another instruction model: its Hub name or its folder."
        ),
    ] = None,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Turn your own verdicts into a review, or get help with a draft."""
    from evenhand.cli.terminal import print_json, say
    from evenhand.reviews import ReviewScorer
    from evenhand.reviews.writing import Verdict, Writer
    from evenhand.reviews.writing.requests import check_request

    verdicts = [Verdict.parse(text) for text in says or ()]
    if not verdicts and not draft.strip():
        raise InputError(
            'Say what you thought, as in --say "drinks:negative:mojito watery", or give a --draft.'
        )
    draft = draft.encode(errors="replace").decode()
    labeller = None if generator and not model else ReviewScorer.load(model or "restaurants")
    if labeller:
        # A slip should not have to wait for a download.
        check_request(labeller, verdicts, draft, stars)
    _show_progress()
    writer = Writer.load(labeller, base=base, generator=generator)
    writing = writer.write(verdicts, draft=draft, stars=stars, seed=seed)
    if as_json:
        print_json(writing)
    else:
        _show(writing)
    for sentence in writing.sentences:
        if sentence.fallback:
            say(
                f"No sentence for {sentence.aspect}:{sentence.sentiment} passed the checks, so "
                "these are your notes, tidied. Do they fit that verdict?"
            )


def _show(writing: Writing) -> None:
    """The review alone on stdout, so that it can be piped; the help around it on stderr."""
    from evenhand.cli.terminal import printable, say

    print(printable(writing.text), flush=True)
    choices = [("The last sentence could be", [c.sentence for c in writing.completions])]
    choices += [(f"Other ways to say {s.aspect}", list(s.alternatives)) for s in writing.sentences]
    for heading, texts in choices:
        if texts:
            say("\n  - ".join([f"\n{heading}:", *texts]))
    covered = [f"{each.aspect} ({', '.join(each.sentiments)})" for each in writing.covered]
    say(f"\nCovered: {', '.join(covered) or 'nothing yet'}.")
    if writing.missing:
        say(f"Not covered: {', '.join(writing.missing)}.")
    for line in filter(None, [writing.mismatch, *writing.questions]):
        say(line)


def train_writer(
    corpus: Annotated[
        list[str],
        typer.Argument(metavar="CORPUS...", help="Reviews: files, archives, folders or -."),
    ],
    output: options.ModelOutput,
    model: Labeller = None,
    text_column: Annotated[
        list[str] | None,
        typer.Option("--text-column", metavar="NAME", help="The column of reviews."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(
            "--steps", min=1, max=100_000, metavar="N", help="By default, by the corpus's size."
        ),
    ] = None,
    seed: options.Seed = 0,
) -> None:
    """Train the published generator on a corpus. After an interruption, run it again to resume."""
    from evenhand.cli.running import check_output
    from evenhand.cli.terminal import say, show_log
    from evenhand.files.log import ReadLog
    from evenhand.reviews import ReviewScorer, read_reviews

    check_output(output, [*corpus, model])
    labeller = ReviewScorer.load(model or "restaurants")
    require("torch", extra="write")
    from evenhand.reviews.writing.training import train_generator

    _show_progress()
    log, checkpoint = ReadLog(), output.with_name(f"{output.name}.checkpoint")
    reviews = read_reviews(corpus, log=log, text_column=text_column)
    train_generator(reviews, labeller, checkpoint=checkpoint, steps=steps, seed=seed).save(output)
    checkpoint.unlink(missing_ok=True)
    show_log(log)
    say(f"Saved {output}. Use it with: evenhand reviews write --writer {output} --say ...")


def _show_progress() -> None:
    import logging

    logger = logging.getLogger("evenhand.reviews.writing")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
