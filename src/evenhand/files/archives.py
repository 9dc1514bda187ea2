"""Stream the members of archives and compressed files, without unpacking them to disk."""

import bz2
import gzip
import io
import lzma
import os
import queue
import shutil
import tarfile
import threading
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO, Any

from evenhand.files.disk import temporary_file
from evenhand.files.limits import MEGABYTE

Members = Iterator[tuple[str, IO[bytes], int]]
"""Each member's name and bytes, and the whole archive's unpacked size if it states one, else 0."""
Unpacker = Callable[[str, IO[bytes]], Members]

_ENDINGS = (".gz", ".gzip", ".bz2", ".xz", ".lzma")


def unpacker(name: str, head: bytes) -> Unpacker | None:
    """What unpacks a file that starts with ``head``, or None if it is not packed."""
    if head.startswith(b"\x1f\x8b\x08"):
        return _single(gzip.open)
    if head.startswith(b"BZh") and head[4:10] in (b"1AY&SY", b"\x17rE8P\x90"):
        return _single(bz2.open)
    if head.startswith((b"\xfd7zXZ\x00", b"\x5d\x00\x00")):
        return _single(lzma.open)
    if head.startswith(b"7z\xbc\xaf\x27\x1c"):
        return _seven_zip
    if head.startswith(b"PK\x03\x04") and not is_workbook(name, head) and not is_model(head):
        return _zip
    return _tar if head[257:262] == b"ustar" else None


def is_workbook(name: str, head: bytes) -> bool:
    if head.startswith(b"PK\x03\x04"):
        named = name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".ods"))
        return named or head[30:].startswith((b"[Content_Types].xml", b"xl/", b"docProps/"))
    return head.startswith(b"\xd0\xcf\x11\xe0")


def is_model(head: bytes) -> bool:
    """Whether this is a model that we saved, which is a zip file but no archive of inputs."""
    return head.startswith(b"PK\x03\x04") and head[30:].startswith(b"model.json")


@contextmanager
def seekable(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """``stream`` itself if it is a file on disk, or else a temporary copy."""
    if stream.seekable():
        yield stream
        return
    with temporary_file() as copy:
        shutil.copyfileobj(stream, copy)
        copy.seek(0)
        yield copy


def _single(opener: Callable[..., Any]) -> Unpacker:
    def unpack(name: str, stream: IO[bytes]) -> Members:
        with opener(stream) as inner:
            packed_ending = PurePosixPath(name).suffix.lower() in _ENDINGS
            yield name.rpartition(".")[0] if packed_ending else name, inner, 0

    return unpack


def _zip(name: str, stream: IO[bytes]) -> Members:
    with seekable(stream) as file, zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            if not member.is_dir():
                with archive.open(member) as inner:
                    yield f"{name}/{member.filename}", inner, 0


def _tar(name: str, stream: IO[bytes]) -> Members:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for member in archive:
            if member.isfile() and (inner := archive.extractfile(member)):
                yield f"{name}/{member.name}", inner, 0


class _Pipes:
    """A py7zr writer that hands each member to the reading thread through a pipe."""

    def __init__(self) -> None:
        self.ready: queue.Queue[tuple[str, IO[bytes]] | Exception | None] = queue.Queue()
        self.wanted = threading.Semaphore(0)
        self.abandoned = False
        self._pipe: io.BufferedWriter | None = None

    def create(self, filename: str) -> "_Pipes":
        self.close()
        self.wanted.acquire()
        self.write(b"")
        reading, writing = os.pipe()
        with suppress(ImportError, AttributeError, OSError):
            import fcntl

            # The default of 64 kB would make the two threads take turns too often.
            fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, MEGABYTE)
        self._pipe = open(writing, "wb")  # noqa: SIM115 - closed when its member ends
        self.ready.put((filename, open(reading, "rb")))  # noqa: SIM115 - the reader closes it
        return self

    def write(self, data: bytes) -> int:
        if self.abandoned:
            raise EOFError
        # A closed pipe means that the reader has no use for the rest of this member.
        with suppress(OSError):
            if self._pipe:
                self._pipe.write(data)
        return len(data)

    def seek(self, offset: int, whence: int = 0) -> int:
        return 0

    def seekable(self) -> bool:
        return False

    def close(self) -> None:
        with suppress(OSError):
            if self._pipe:
                self._pipe.close()
        self._pipe = None

    def fill_from(self, archive: Any) -> None:
        try:
            archive.extractall(factory=self)
            self.ready.put(None)
        except Exception as error:  # raised again in the reading thread
            self.ready.put(error)
        finally:
            self.close()


def _seven_zip(name: str, stream: IO[bytes]) -> Members:
    import py7zr

    with ExitStack() as stack:
        file: Any = stack.enter_context(seekable(stream))
        archive = stack.enter_context(py7zr.SevenZipFile(file))
        sizes = {member.filename: member.uncompressed for member in archive.list()}
        pipes = _Pipes()
        # py7zr only pushes bytes, so it gets a thread, which also unpacks while we parse.
        thread = threading.Thread(target=pipes.fill_from, args=(archive,), daemon=True)
        thread.start()
        try:
            while True:
                pipes.wanted.release()
                member = pipes.ready.get()
                if member is None:
                    return
                if isinstance(member, Exception):
                    raise member
                with member[1] as inner:
                    yield f"{name}/{member[0]}", inner, sum(sizes.values())
        finally:
            pipes.abandoned = True
            pipes.wanted.release()
            thread.join()
