"""Carries what a list and an export say of who is staff to every post by those people."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import MAX_EXAMPLES, ReadLog
from evenhand.threads.readers.pieces import Piece, Writer
from evenhand.threads.records import Thread
from evenhand.threads.staff import name_key, with_listed, with_staff


class Roster:
    """The staff that a user listed, each by all their names, and which of them were met."""

    def __init__(self, people: Sequence[tuple[str, ...]], path: Path | None = None) -> None:
        self.people = list({frozenset(map(name_key, each)): each for each in people}.values())
        self.met: set[int] = set()
        self.posts = 0
        self._path = path
        self._by_name: dict[str, set[int]] = defaultdict(set)
        for number, names in enumerate(self.people):
            for key in filter(None, map(name_key, names)):
                self._by_name[key].add(number)

    def find(self, *names: object) -> set[int]:
        """The places in `people` of those who have one of these names."""
        keys = (name_key(str(name)) for name in names if self.people and name is not None)
        return {number for key in keys for number in self._by_name.get(key, ())}

    def lies_in(self, file: UnpackedFile) -> bool:
        """Whether this is the list itself, kept in the export's folder."""
        return bool(self._path and file.path and not file.named) and (
            Path(str(file.path)).resolve() == Path(str(self._path)).resolve()
        )

    def report(self, log: ReadLog) -> None:
        if not self.people:
            return
        log.remark(f"The list of staff marked {self.posts:,} post{'s' * (self.posts != 1)}.")
        if unmet := [each[0] for at, each in enumerate(self.people) if at not in self.met]:
            shown = ", ".join(f'"{name[:60]}"' for name in unmet[:MAX_EXAMPLES])
            more = f" and {len(unmet) - MAX_EXAMPLES:,} more" * (len(unmet) > MAX_EXAMPLES)
            log.remark(
                f"No writer matches {shown}{more}, on the list of staff. "
                "If they have posted, give the name or id that the export has for them."
            )


class ExportStaff:
    """The staff of one export. It learns from all the pieces, and then marks their threads."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self._marked: set[tuple[str, str]] = set()
        self._listed: dict[str, set[int]] = defaultdict(set)

    def learn(self, piece: Piece) -> None:
        # An anonymous writer's alias stands for someone else in the next thread.
        if piece.post and piece.post.staff and not piece.post.anonymous:
            self.meet(Writer(piece.post.author, staff=True), piece.community)
        for writer in piece.writers:
            self.meet(writer, piece.community)

    def meet(self, writer: Writer, community: str = "") -> None:
        if writer.author and writer.staff:
            self._marked.add((community, writer.author))
        if writer.author and (people := self._roster.find(*writer.names)):
            self._listed[writer.author] |= people

    def marked(self, thread: Thread, community: str = "") -> Thread:
        authors = {post.author for post in thread.posts if post.author}
        listed = {}
        for author in authors:
            if people := self._roster.find(author) | self._listed.get(author, set()):
                self._roster.met |= people
                listed[author] = next(filter(name_key, self._roster.people[min(people)]))
        self._roster.posts += sum(post.author in listed for post in thread.posts)
        known = {author for author in authors if (community, author) in self._marked}
        return with_listed(with_staff(thread, known), listed)
