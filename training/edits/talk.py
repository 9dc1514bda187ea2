"""Model-written replies on talk pages, where people greet each other and say "I" and "you"."""

import random
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from evenhand.edits import Edit
from training.edits.synthetic import signed

_OPENINGS = (
    *("", "", "", "", "Hi! ", "Hello, ", "Hi there. ", "Thanks! ", "Thank you. ", "OK, ", "Oh, "),
    *("Yes, ", "No, ", "Hey, ", "Sorry, ", "Agreed. ", "Good point! ", "Wow, ", "Yeah, ", "Hmm. "),
)
_REMARKS = """\
I agree with you.|I don't think that is true.|you may be right.|what do you think?|I'll fix it now.
can you add a source?|where did you read that?|I like your version better.|that was my mistake.
could someone help me with the table?|I am new here and not sure how this works.|looks good to me!
why was my edit removed?|is this still a problem?|I have the book at home and will check.|done.
we should ask the others first.|I really love the new photo.|nice work on this page!|me too.
please don't change it back.|I can't find it anywhere.|do you mind if I move it?|that makes sense.
my teacher told us the same thing.|this section is very confusing.|feel free to revert me.
I see what you mean now.|let me know if you need anything.|does anyone know who wrote this?"""
_SUMMARIES = ("", "", "", "reply", "re", "comment", "question", "thanks", "/* Question */")


def replies(threads: Sequence[Edit], abuse: Sequence[str], rng: random.Random) -> Iterator[Edit]:
    """A friendly reply in a thread, and now and then an abusive one."""
    remarks = _REMARKS.replace("\n", "|").split("|")
    thread = signed(rng.choice(threads), rng)
    opening = rng.choice(_OPENINGS)
    said = [each[0].upper() + each[1:] for each in rng.sample(remarks, rng.choice((1, 1, 2)))]
    for text, damaging in ((opening + " ".join(said), False), (rng.choice(abuse), True)):
        if not damaging or rng.random() < 0.3:
            line = f"\n{':' * rng.randrange(4)}{text}{rng.choice((' ~~~~', ' ~~~~', ' ~~~~', ''))}"
            texts = {"old_text": thread.new_text, "new_text": thread.new_text + line}
            edit = replace(thread, **texts, comment=rng.choice(_SUMMARIES), damaging=damaging)
            yield signed(edit, rng) if rng.random() < 0.6 else edit
