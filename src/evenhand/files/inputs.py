"""Turn files, folders, archives and standard input into one stream of unpacked files."""

from __future__ import annotations

import io
import itertools
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from evenhand.errors import EvenhandError, InputError
from evenhand.files import limits
from evenhand.files.archives import unpacker
from evenhand.files.log import ReadLog

Inputs = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
HEAD_BYTES = 64 * 1024
STANDARD_INPUT = "standard input"


@dataclass(frozen=True)
class UnpackedFile:
    """One unpacked file. It can be read once, and only until the next is asked for."""

    name: str
    """Its path for messages: an archive counts as a folder, and an ending such as .gz is gone."""
    head: bytes
    """Its first 64 kB, for telling its format. They are still in ``stream``."""
    stream: IO[bytes]
    named: bool
    """True if the user named this very file; False if it lay in a folder or an archive."""
    path: Path | None = None
    """Where it lies on disk, if it is a plain file."""
    label: str | None = None
    """Its shortest name that tells it from the others; None if it is the only one."""
    sole: bool = True
    """Whether it is the first one in the only file among the inputs."""

    def row_id(self, row: int) -> str:
        """The id of a record that has none. No other file gives the same."""
        return str(row) if self.sole else f"{self.label}:{row}"

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()

    @property
    def folder(self) -> str:
        return str(PurePosixPath(self.name).parent)

    @property
    def start(self) -> str:
        """The head as text, without leading space. Only its ASCII is to be relied on."""
        return self.head.replace(b"\0", b"").decode(errors="ignore").lstrip("\ufeff \t\r\n")


@dataclass(frozen=True)
class InputFile(os.PathLike[str]):
    """A file among the inputs. Given to a reader alone, it is read as it would be among them."""

    name: str
    """Its path as the user spelt it."""
    path: Path | None
    """Its absolute path, or None for standard input."""
    named: bool
    label: str
    """Its path from the folder that all the inputs share."""
    alone: bool

    def __fspath__(self) -> str:
        return str(self.path or "-")

    def __str__(self) -> str:
        return self.name


def unpack_all(inputs: Inputs, log: ReadLog) -> Iterator[UnpackedFile]:
    """Every file in ``inputs``, unpacked. Folders are read in name order, less hidden files."""
    files = input_files(inputs)
    log.bytes_total += sum(each.path.stat().st_size for each in files if each.path)
    for each in files:
        try:
            opened = open(each.path or sys.stdin.fileno(), "rb", closefd=bool(each.path))  # noqa: SIM115
        except OSError as error:
            raise InputError(f"Cannot read {each.name}: {error.strerror}.") from error
        with opened:
            for at, file in enumerate(
                _Walk(each.name, opened, log).unpacked_files(each.path, each.named)
            ):
                inside = file.name[each.name.rfind("/") + 1 :]
                label = str(PurePosixPath(each.label).parent / inside)
                sole = each.alone and not at
                yield file if sole and file.named else replace(file, label=label, sole=sole)


def listed(inputs: Inputs) -> list[str | os.PathLike[str]]:
    """One input or several, as a list."""
    given = [inputs] if isinstance(inputs, str | os.PathLike) else list(inputs)
    for each in given:
        if not isinstance(each, str | os.PathLike):
            raise InputError(
                f"An input is a path or an address, and not a {type(each).__name__} object. "
                "Give records in memory to a scorer."
            )
    return given


def input_files(inputs: Inputs) -> list[InputFile]:
    """The files on disk that ``inputs`` names or holds."""
    given = listed(inputs)
    if all(isinstance(each, InputFile) for each in given):
        return cast(list[InputFile], given)
    found = [(path, named) for each in given for path, named in _paths(each)]
    # By parts, since files on two of Windows' drives have no common path.
    parts = {path: Path(os.path.abspath(path)).parts for path, _ in found if path}
    levels = zip(*(each[:-1] for each in parts.values()), strict=False)
    shared = len(list(itertools.takewhile(lambda names: len(set(names)) == 1, levels)))
    return [
        InputFile(
            name=path.as_posix() if path else STANDARD_INPUT,
            path=path and path.absolute(),
            named=named,
            label=Path(*parts[path][shared:]).as_posix() if path else STANDARD_INPUT,
            alone=len(found) == 1,
        )
        for path, named in found
    ]


def _paths(given: str | os.PathLike[str]) -> list[tuple[Path | None, bool]]:
    path = Path(given)
    if os.fspath(given) == "-":
        return [(None, True)]
    if os.path.isdir(path):
        found = [each for each in path.rglob("*") if not _hidden(each.relative_to(path))]
        found = sorted(filter(Path.is_file, found), key=_natural_order)
        if not found:
            raise InputError(f"The folder {path} holds no files.")
        return [(each, False) for each in found]
    if not os.path.exists(path):
        raise InputError(f"There is no file or folder {given}. Check the path.")
    return [(path, True)]


def _hidden(path: Path | PurePosixPath) -> bool:
    return any(part.startswith((".", "~$", "__MACOSX")) for part in path.parts if part != "..")


def _natural_order(path: Path) -> list[str]:
    """Puts part-2 before part-10, as the parts of a dump were written."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", str(path))]


class _Walk:
    """Unpacks one file on disk, layer by layer, keeping count for progress and for the limits."""

    def __init__(self, name: str, file: IO[bytes], log: ReadLog) -> None:
        self.name, self.file, self.log = name, file, log
        self.size = os.fstat(file.fileno()).st_size if file.seekable() else 0
        self.before = log.bytes_read
        self.piped = 0
        self.unpacked = 0
        self.stated = 0

    def unpacked_files(self, path: Path | None, named: bool) -> Iterator[UnpackedFile]:
        if self.file.seekable():
            head = self.file.read(HEAD_BYTES)
            self.file.seek(0)
            # An archive needs to seek, so it gets the file itself.
            stream = (
                self.file if unpacker(self.name, head) else self._opened(self.name, self.file)[1]
            )
        else:
            head, stream = self._opened(self.name, self.file, self._count_piped)
            path = None
        yield from self._layers(UnpackedFile(self.name, head, stream, named, path), 0)
        self.log.bytes_read = self.before + self.size

    def _layers(self, file: UnpackedFile, depth: int) -> Iterator[UnpackedFile]:
        unpack = unpacker(file.name, file.head)
        if unpack is None:
            yield file
            return
        if depth == limits.ARCHIVE_DEPTH:
            raise InputError(
                f"{file.name} is packed more than {limits.ARCHIVE_DEPTH} layers deep. "
                "Unpack it yourself if you trust it."
            )
        members = unpack(file.name, file.stream)
        while member := self._next(file.name, members):
            name, inner, stated = member
            self.stated = self.stated or stated
            self._check_expansion(self.stated)
            inside = name.removeprefix(file.name + "/") if len(name) > len(file.name) else ""
            if not _hidden(PurePosixPath(inside)):
                head, stream = self._opened(name, inner, self._count_unpacked)
                yield from self._layers(
                    UnpackedFile(name, head, stream, file.named and not inside), depth + 1
                )

    def _next(self, name: str, members: Iterator[Any]) -> Any:
        try:
            return next(members, None)
        except EvenhandError:
            raise
        except Exception as error:  # each unpacking library has its own errors, with no shared base
            if self.unpacked > HEAD_BYTES:
                self.log.warn(_cut(name))
                return None
            raise InputError(
                f"{name} cannot be unpacked: it is damaged, cut short or has a password ({error}). "
                "Download or export it again."
            ) from error

    def _opened(
        self, name: str, inner: IO[bytes], count: Callable[[int], None] | None = None
    ) -> tuple[bytes, IO[bytes]]:
        raw = _Stream(name, inner, self.log, count or self._progress)
        return raw.head, io.BufferedReader(raw, limits.MEGABYTE // 4)

    def _count_piped(self, size: int) -> None:
        self.piped += size

    def _count_unpacked(self, size: int) -> None:
        self.unpacked += size
        self._check_expansion(self.unpacked)
        self._progress(size)

    def _progress(self, size: int) -> None:
        if self.stated:
            self.log.bytes_read = self.before + self.size * min(1, self.unpacked / self.stated)
        elif self.size:
            self.log.bytes_read = self.before + self.file.tell()

    def _check_expansion(self, unpacked: int) -> None:
        allowed = limits.EXPANSION * (self.size or self.piped)
        if unpacked > max(allowed, limits.EXPANSION_FLOOR_BYTES):
            raise InputError(
                f"{self.name} unpacks to more than {limits.EXPANSION:,} times its size, "
                "as an archive bomb does. Unpack it yourself if you trust it."
            )


def _cut(name: str) -> str:
    return f"{name} is cut short or damaged. What came before that point was read."


class _Stream(io.RawIOBase):
    """Reads ahead for a head, counts bytes, and ends with a warning where the data breaks off."""

    def __init__(
        self, name: str, inner: IO[bytes], log: ReadLog, count: Callable[[int], None]
    ) -> None:
        self.name, self._log, self._count = name, log, count
        # read1 gives up what it has before it meets damage; read would lose that.
        self._read: Callable[[int], bytes] = getattr(inner, "read1", inner.read)
        self._ended = False
        self.head = b""
        while len(self.head) < HEAD_BYTES and (data := self._more(HEAD_BYTES - len(self.head))):
            self.head += data
        self._pending = self.head

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._pending or self._more(len(buffer))
        size = min(len(data), len(buffer))
        buffer[:size], self._pending = data[:size], data[size:]
        return size

    def _more(self, size: int) -> bytes:
        try:
            data = b"" if self._ended else self._read(size)
        except EvenhandError:
            raise
        except Exception:  # as in _Walk._next
            self._log.warn(_cut(self.name))
            data = b""
        self._ended = not data
        self._count(len(data))
        return data
