"""The default source of candidates: a small instruction model, shown a few examples."""

import re
from collections.abc import Iterator
from typing import Any

from tokenizers import Tokenizer

from evenhand.cores import cores
from evenhand.errors import ModelError, require
from evenhand.reviews.writing import download, general
from evenhand.reviews.writing.briefs import Brief
from evenhand.reviews.writing.words import tokens

_REQUEST = "Write each reviewer's notes as one full sentence. Keep every word and add no facts."
# Every token here slows every step, so each example shows a different kind of note.
_EXAMPLES = """\
Notes (bad room): shower cold towels thin
Sentence: The shower was cold and the towels were thin.
Notes (good prices): $30 including breakfast
Sentence: It was $30, including breakfast.
Notes (bad staff): queued 2 hours, no explanation
Sentence: I queued for 2 hours and there was no explanation.
Notes (good food): peach tart
Sentence: The peach tart was great.
Notes (good staff): Sam carried our bags, very kind
Sentence: Sam carried our bags and was very kind.
Notes (good room): big windows, soft chairs
Sentence: There were big windows and soft chairs.
Notes (bad staff): forgot my order twice
Sentence: They forgot my order twice.
Notes (good location): close to beach
Sentence: It is close to the beach.
Notes (bad overall experience): went downhill, won't return
Sentence: It went downhill and I won't return.
"""
_TONES = {"positive": "good", "negative": "bad", "neutral": "okay"}
_BEAMS = 4
_MOST_THREADS = 8


class InstructionModel:
    """Safe to share among threads."""

    def __init__(self, base: str | None = None) -> None:
        base = base or download.DEFAULT_BASE
        engine = require("ctranslate2", extra="write")
        folder = download.converted(base)
        try:
            self._model = engine.Generator(
                str(folder), compute_type="int8", intra_threads=min(cores(), _MOST_THREADS)
            )
            self._tokenizer = Tokenizer.from_file(str(folder / download.TOKENIZER))
            frame = (folder / download.FRAME).read_text(encoding="utf-8")
        except Exception as error:  # tokenizers raises a bare Exception
            raise ModelError(
                f"Cannot run {base}. It must be a decoder-only language model, such as "
                f"{download.DEFAULT_BASE}. If it is one, delete {folder} and try again."
            ) from error
        self._prompt = self._encode(frame.replace(download.SLOT, _REQUEST) + _EXAMPLES)
        # From here on we encode the reviewer's text, in which chat markup is only text.
        self._tokenizer.encode_special_tokens = True
        self._vocabulary = list(self._tokenizer.get_vocab())
        [newline] = self._encode("a\n")[-1:]
        special = self._tokenizer.get_added_tokens_decoder().values()
        self._ends = [
            token for token in self._vocabulary if token.strip(".!") in (newline, newline * 2)
        ]
        self._ends += [token.content for token in special if token.special]

    def rounds(self, brief: Brief) -> Iterator[list[str]]:
        """Candidates, best first. Each round costs more than the last, and strays less."""
        yield self._search(brief, beam_size=_BEAMS)
        forms = [*brief.spare_words, *tokens(brief.notes), brief.notes, brief.cue, "."]
        spellings = {
            f"{space}{form}" for w in forms for form in (w, w.capitalize()) for space in ("", " ")
        }
        allowed = {token for text in spellings for token in self._encode(text)}.union(self._ends)
        banned = [[token] for token in self._vocabulary if token not in allowed]
        yield self._search(brief, beam_size=2 * _BEAMS, suppress_sequences=banned)

    def _search(self, brief: Brief, *, beam_size: int, **options: Any) -> list[str]:
        length = len(self._encode(brief.notes))
        # Stopping at the full stop saves a step, unless the notes need one for "4.5" or "St. Ives".
        stops = [] if re.search(r"[.!?].", brief.notes) else [".", "!"]
        [result] = self._model.generate_batch(
            [self._encode(f"{_ask(brief)} {brief.opening}".rstrip())],
            static_prompt=self._prompt,
            include_prompt_in_result=False,
            beam_size=beam_size,
            num_hypotheses=beam_size,
            max_length=length * 3 // 2 + 12,
            end_token=self._ends + stops,
            return_end_token=True,
            **options,
        )
        texts = (self._tokenizer.decode(ids).strip() for ids in result.sequences_ids)
        return [text for text in texts if re.search(r"[.!]\W?$", text)]

    def _encode(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)


def _ask(brief: Brief) -> str:
    subject = general.subject(brief.aspect)
    notes = brief.notes or f"{subject} {brief.cue}"
    return f"Notes ({_TONES[brief.sentiment]} {subject}): {notes}\nSentence:"
