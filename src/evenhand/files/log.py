"""What a reader met on its way: how it read each file, what it left out, and its progress."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime

MAX_EXAMPLES = 10


@dataclass
class ReadLog:
    """Pass one to a reader to learn what it read. Nothing in it quotes contributed text.

    In words that follow a number, "(s)" becomes the plural's ending or goes.
    """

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
    warnings: list[str] = field(default_factory=list)
    """Whole files that were cut short or passed over."""
    private: dict[str, datetime | None] = field(default_factory=dict)
    """The records (ID) and parts of records (ID/PART) left out as private, with their times."""
    numbered: int = 0
    """Records that had no id, and took their row's number."""
    bytes_read: float = 0
    bytes_total: int = 0
    """The inputs' size on disk, or 0 if that is not known."""

    def skip(self, place: str, reason: str) -> None:
        self.skipped += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(f"{place}: {reason}")

    def read_as(self, how: str, *, unit: str = "file") -> None:
        """Call it once a file or site. ``how`` reads after "as": 'a CSV table (text "body")'."""
        self.formats[f"{unit}(s) as {how}"] += 1

    def leave_out(self, what: str, times: int = 1) -> None:
        """``what`` reads after a number, as in "private posts"."""
        if times:
            self.left_out[what] += times

    def count(self, note: str, times: int = 1) -> None:
        """``note`` reads after a number, as in "dates that we could not read"."""
        if times:
            self.notes[note] += times

    def warn(self, message: str) -> None:
        if len(self.warnings) < MAX_EXAMPLES:
            self.warnings.append(message)
        else:
            self.count("more files with a warning")

    def pass_over(self, message: str) -> None:
        """A file in a folder or an archive could not be read, for the reason in ``message``."""
        self.leave_out("file(s) passed over")
        self.warn(f"Passed over: {message}")

    def merge(self, other: "ReadLog") -> None:
        """Add what another reader met."""
        self.skipped += other.skipped
        self.numbered += other.numbered
        self.examples = (self.examples + other.examples)[:MAX_EXAMPLES]
        self.private |= other.private
        self.formats += other.formats
        self.left_out += other.left_out
        self.notes += other.notes
        for message in other.warnings:
            self.warn(message)

    def summary(self) -> str:
        """One line on what was read, and what was left out."""
        ways = [_counted(*way) for way in self.formats.items()]
        if more := ways[MAX_EXAMPLES:]:
            ways[MAX_EXAMPLES:] = [f"others in {len(more):,} more ways"]
        omitted = ", ".join(_counted(*each) for each in sorted(self.left_out.items()))
        parts = [f"Read {'; '.join(ways)}." * bool(ways), f"Left out {omitted}." * bool(omitted)]
        return " ".join(filter(None, parts))

    def lines(self) -> list[str]:
        """Everything worth telling the user, once."""
        notes = sorted(self.notes.items())
        lines = [*filter(None, [self.summary()]), *self.warnings]
        lines += [f"{_counted(*note)}." for note in notes]
        if self.skipped:
            lines.append(f"Skipped {_counted('bad record(s)', self.skipped)}:")
            lines += [f"  {example}" for example in self.examples]
            if more := self.skipped - len(self.examples):
                lines.append(f"  and {more:,} more.")
        return lines


def _counted(words: str, times: int) -> str:
    return f"{times:,} {words.replace('(s)', 's' * (times != 1), 1)}"
