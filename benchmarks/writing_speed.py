"""Seconds a sentence, warm, beside the same model used plainly. Exits with 1 over the floor.

python -m benchmarks.writing_speed [--every N]
"""

import statistics
from collections.abc import Callable, Sequence

import ctranslate2
from tokenizers import Tokenizer

from benchmarks import parser_for
from benchmarks.timing import EVENHAND, seconds, timed
from benchmarks.writing_notes import NOTES, notes_for
from evenhand.cores import cores
from evenhand.reviews.writing import Verdict, Writer, download, instruct
from evenhand.reviews.writing.briefs import Brief

FLOOR_SECONDS = 2.0
CANDIDATES = 4


def plain_search() -> Callable[[Verdict], object]:
    """Four candidates by CTranslate2's own beam search, from our prompt, with no checks."""
    folder = download.converted(download.DEFAULT_BASE)
    model = ctranslate2.Generator(str(folder), compute_type="int8", intra_threads=cores())
    tokenizer = Tokenizer.from_file(str(folder / download.TOKENIZER))
    prompt = tokenizer.encode(instruct.prompt(folder)).tokens

    def search(verdict: Verdict) -> object:
        asked = instruct.ask(Brief(verdict.aspect, verdict.sentiment, verdict.notes))
        return model.generate_batch(
            [tokenizer.encode(asked).tokens],
            static_prompt=prompt,
            include_prompt_in_result=False,
            beam_size=CANDIDATES,
            num_hypotheses=CANDIDATES,
            end_token=[".", "!", *tokenizer.encode("\n").tokens],
            max_length=40,
        )

    return search


def warm_seconds(write: Callable[[Verdict], object], verdicts: list[Verdict]) -> float:
    write(Verdict("food", "positive", "soup hot"))
    return statistics.mean(seconds(lambda each=verdict: write(each)) for verdict in verdicts)


def main(argv: Sequence[str] | None = None) -> int:
    parser = parser_for(__doc__, needs_data=False)
    parser.add_argument("--every", type=int, default=7, help="time every Nth of the 140 notes")
    every = parser.parse_args(argv).every
    noted = [Verdict(*label, notes) for label in NOTES for notes in notes_for(label)][::every]
    bare, writer = [Verdict(*label) for label in NOTES], Writer.load()
    command = [*EVENHAND, "reviews", "write", "--say", "drinks:negative:mojito watery"]
    ours = warm_seconds(lambda verdict: writer.write([verdict]), noted)
    rows = {
        f"Default writer, with notes ({len(noted)})": ours,
        f"Default writer, without notes ({len(bare)})": warm_seconds(
            lambda verdict: writer.write([verdict]), bare
        ),
        "Plain beam search, same notes, no checks": warm_seconds(plain_search(), noted),
        "The whole command, cold, one verdict": timed(command).wall,
    }
    print(f"| On {cores()} cores | Seconds a sentence |\n|---|---|")
    for name, taken in rows.items():
        print(f"| {name} | {taken:.2f} |")
    return int(ours > FLOOR_SECONDS)


if __name__ == "__main__":
    raise SystemExit(main())
