"""What a reader met on its way: how it read each file, what it left out, and its progress."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

from evenhand.errors import EvenhandError, Hint, Note, Spelling, as_keyword

MAX_EXAMPLES = 10


@dataclass
class ReadLog:
    """Pass one to a reader to learn what it read. Nothing in it quotes contributed text.

    In words that follow a number, "(s)" becomes the plural's ending or goes.
    """

    spell: Spelling = as_keyword
    """How ``lines`` writes the options that hints name."""
    formats: Counter[str] = field(default_factory=Counter)
    """How many files were read in each way."""
    left_out: Counter[str] = field(default_factory=Counter)
    """What was left out on purpose, such as private posts, and how often."""
    skipped: int = 0
    """Bad records."""
    examples: list[str] = field(default_factory=list)
    """The place and fault of the first few bad records."""
    notes: Counter[str] = field(default_factory=Counter)
    """Anything else that is worth counting, such as dates that could not be read."""
    hints: dict[str, Hint] = field(default_factory=dict)
    """What to do about some of ``left_out`` and ``notes``."""
    warnings: list[Note] = field(default_factory=list)
    """Whole files that were cut short or passed over."""
    remarks: list[Note] = field(default_factory=list)
    """What a verb has to say beside its result, such as which model it chose."""
    private: dict[str, datetime | None] = field(default_factory=dict)
    """The records (ID) and parts of records (ID/PART) left out as private, with their times."""
    numbered: int = 0
    """Records that had no id, and took their row's number."""
    bytes_read: float = 0
    bytes_total: int = 0
    """The inputs' size on disk, or 0 if that is not known."""

    @property
    def share_read(self) -> float:
        return self.bytes_read / (self.bytes_total or 1)

    def skip(self, place: str, reason: str) -> None:
        self.skipped += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(f"{place}: {reason}")

    def read_as(self, how: str, *, unit: str = "file") -> None:
        """Call it once a file or site. ``how`` reads after "as": 'a CSV table (text "body")'."""
        self.formats[f"{unit}(s) as {how}"] += 1

    def leave_out(self, what: str, times: int = 1, hint: Hint | None = None) -> None:
        """``what`` reads after a number, as in "private posts"."""
        self._add(self.left_out, what, times, hint)

    def count(self, note: str, times: int = 1, hint: Hint | None = None) -> None:
        """``note`` reads after a number, as in "dates that we could not read"."""
        self._add(self.notes, note, times, hint)

    def _add(self, counts: Counter[str], what: str, times: int, hint: Hint | None) -> None:
        if times:
            counts[what] += times
            if hint:
                self.hints[what] = hint

    def warn(self, message: str, hint: Hint | None = None) -> None:
        if len(self.warnings) < MAX_EXAMPLES:
            self.warnings.append(Note(message, hint))
        else:
            self.count("more files with a warning")

    def remark(self, message: str, hint: Hint | None = None) -> None:
        if (note := Note(message, hint)) not in self.remarks:
            self.remarks.append(note)

    def pass_over(self, error: EvenhandError) -> None:
        """A file in a folder or an archive could not be read."""
        self.leave_out("file(s) passed over")
        self.warn(f"Passed over: {error.notes[0].text}", error.notes[0].hint)

    def merge(self, other: "ReadLog") -> None:
        """Add what another reader met."""
        self.skipped += other.skipped
        self.numbered += other.numbered
        self.examples = (self.examples + other.examples)[:MAX_EXAMPLES]
        self.private |= other.private
        self.formats += other.formats
        self.left_out += other.left_out
        self.notes += other.notes
        self.hints |= other.hints
        for note in other.warnings:
            self.warn(note.text, note.hint)

    def summary(self) -> str:
        """One line on what was read, and what was left out."""
        ways = [_counted(*way) for way in self.formats.items()]
        if more := ways[MAX_EXAMPLES:]:
            ways[MAX_EXAMPLES:] = [f"others in {len(more):,} more ways"]
        omitted = ", ".join(_counted(*each) for each in sorted(self.left_out.items()))
        parts = [f"Read {'; '.join(ways)}." * bool(ways), f"Left out {omitted}." * bool(omitted)]
        return " ".join(filter(None, parts))

    def told(self) -> list[Note]:
        """Everything worth telling the user, once."""
        cure = next(filter(None, map(self.hints.get, self.left_out)), None)
        told = [Note(self.summary(), cure)] if self.summary() else []
        told += self.warnings
        for note, times in sorted(self.notes.items()):
            told.append(Note(f"{_counted(note, times)}.", self.hints.get(note)))
        if self.skipped:
            told.append(Note(f"Skipped {_counted('bad record(s)', self.skipped)}:"))
            told += [Note(f"  {example}") for example in self.examples]
            if more := self.skipped - len(self.examples):
                told.append(Note(f"  and {more:,} more."))
        return told + self.remarks

    def lines(self) -> list[str]:
        return [note.worded(self.spell) for note in self.told()]


def _counted(words: str, times: int) -> str:
    return f"{times:,} {words.replace('(s)', 's' * (times != 1), 1)}"
