"""Bytes to text."""

import io
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TextIO

from evenhand.errors import InputError
from evenhand.files.inputs import UnpackedFile
from evenhand.files.limits import MEGABYTE
from evenhand.files.temporary import temporary_file


@contextmanager
def text_of(file: UnpackedFile) -> Iterator[TextIO]:
    """The file as seekable text: UTF-8, UTF-16 or Windows-1252, with its line ends untouched."""
    from charset_normalizer import from_bytes

    opened: IO[bytes]
    with ExitStack() as stack:
        if file.path:
            opened = stack.enter_context(file.path.open("rb"))
        else:
            opened = stack.enter_context(temporary_file())
            shutil.copyfileobj(file.stream, opened)
            opened.seek(0)
        # Plain ASCII tells nothing, so judge by the first block that holds anything else.
        while (block := opened.read(MEGABYTE) + opened.readline(MEGABYTE)) and block.isascii():
            pass
        if file.head.startswith((b"\xff\xfe", b"\xfe\xff")):
            block = file.head[:2]
        match = from_bytes(
            block,
            cp_isolation=["utf_8", "utf_16", "cp1252"],
            threshold=10,
            preemptive_behaviour=False,
        )
        found = {encoding for each in match for encoding in each.could_be_from_charset}
        encoding = next((each for each in ("utf_8", "cp1252", "utf_16") if each in found), None)
        opened.seek(0)
        try:
            yield io.TextIOWrapper(
                opened, "utf_8_sig" if encoding in ("utf_8", None) else encoding, newline=""
            )
        except UnicodeError as error:
            raise InputError(
                f"{file.name} is not UTF-8, UTF-16 or Windows-1252 text throughout. "
                "Save it again as UTF-8."
            ) from error
