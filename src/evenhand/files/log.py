"""What a reader met on its way: records it had to skip, things it left out, and its progress."""

from collections import Counter
from dataclasses import dataclass, field

MAX_EXAMPLES = 10


@dataclass
class ReadLog:
    """Pass one to a reader to learn what it skipped. Nothing in it quotes contributed text."""

    skipped: int = 0
    """Bad records."""
    examples: list[str] = field(default_factory=list)
    """The place and fault of the first few bad records."""
    notes: Counter[str] = field(default_factory=Counter)
    """Things left out or changed on purpose, such as private posts, and how often."""
    warnings: list[str] = field(default_factory=list)
    """Whole files that were cut short or passed over."""
    numbered: int = 0
    """Records that had no id, and took their row's number."""
    bytes_read: float = 0
    bytes_total: int = 0
    """The inputs' size on disk, or 0 if that is not known."""

    def skip(self, place: str, reason: str) -> None:
        self.skipped += 1
        if len(self.examples) < MAX_EXAMPLES:
            self.examples.append(f"{place}: {reason}")

    def count(self, note: str, times: int = 1) -> None:
        """``note`` reads after a number, as in "private posts left out"."""
        if times:
            self.notes[note] += times

    def warn(self, message: str) -> None:
        if len(self.warnings) < MAX_EXAMPLES:
            self.warnings.append(message)
        else:
            self.count("more files with a warning")

    def merge(self, other: "ReadLog") -> None:
        """Add what another reader met."""
        self.skipped += other.skipped
        self.numbered += other.numbered
        self.examples = (self.examples + other.examples)[:MAX_EXAMPLES]
        self.notes += other.notes
        for message in other.warnings:
            self.warn(message)

    def lines(self) -> list[str]:
        """Everything worth telling the user, once."""
        notes = sorted(self.notes.items())
        lines = [*self.warnings, *(f"{times:,} {note}." for note, times in notes)]
        if self.skipped:
            lines.append(f"Skipped {self.skipped:,} bad record{'s' * (self.skipped > 1)}:")
            lines += [f"  {example}" for example in self.examples]
            if more := self.skipped - len(self.examples):
                lines.append(f"  and {more:,} more.")
        return lines
