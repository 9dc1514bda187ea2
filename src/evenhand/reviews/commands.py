"""``evenhand reviews write`` and ``evenhand reviews train-writer``."""

import logging
from pathlib import Path

from evenhand.errors import InputError, require
from evenhand.files.atomic import check_output
from evenhand.files.log import ReadLog
from evenhand.reviews.options import TrainWriter, Write
from evenhand.reviews.readers.inputs import read_reviews
from evenhand.reviews.scorer import ReviewScorer
from evenhand.reviews.writing import Verdict, Writer, Writing
from evenhand.reviews.writing.drafts import check_request
from evenhand.terminal import as_flag, print_json, printable, say, show_log


def write(asked: Write) -> None:
    verdicts = [Verdict.parse(text) for text in asked.say]
    draft = asked.draft.encode(errors="replace").decode()
    if not verdicts and not draft.strip():
        raise InputError(
            'Say what you thought, as in --say "drinks:negative:mojito watery", or give a --draft.'
        )
    labeller = None if asked.writer and not asked.model else ReviewScorer.load(asked.model)
    if labeller:
        # A slip should not have to wait for a download.
        check_request(labeller, verdicts, draft, asked.stars)
    _show_progress()
    writer = Writer.load(labeller, base=asked.base, generator=asked.writer)
    writing = writer.write(verdicts, draft=draft, stars=asked.stars, seed=asked.seed)
    if asked.json:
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


def train_writer(asked: TrainWriter) -> None:
    output = Path(asked.output)
    check_output(output, [*asked.corpus, asked.model])
    labeller = ReviewScorer.load(asked.model)
    require("torch", extra="write")
    from evenhand.reviews.writing.training import train_generator

    _show_progress()
    log, checkpoint = ReadLog(as_flag), output.with_name(f"{output.name}.checkpoint")
    reviews = read_reviews(asked.corpus, log=log, text_column=asked.text_column)
    generator = train_generator(
        reviews, labeller, checkpoint=checkpoint, steps=asked.steps, seed=asked.seed
    )
    generator.save(output)
    checkpoint.unlink(missing_ok=True)
    show_log(log)
    say(f"Saved {output}. Use it with: evenhand reviews write --writer {output} --say ...")


def _show_progress() -> None:
    logger = logging.getLogger("evenhand.reviews.writing")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
