"""What a file's bytes show: its format, and the encoding of its text."""

import io
import re
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, TextIO

from evenhand.errors import InputError
from evenhand.files.disk import temporary_file
from evenhand.files.inputs import UnpackedFile
from evenhand.files.limits import MEGABYTE

_XML_ROOT = re.compile(
    r"(?:<\?.*?\?>|<!--.*?-->|\s)*+<(?:!(?i:DOCTYPE)\s+)?(?:\w+:)?(\w+)", re.DOTALL
)
_JSON_PART = re.compile(r'"((?:[^"\\]++|\\.)*+)"?(\s*:)?|[{}]')


def xml_root(file: UnpackedFile) -> str | None:
    """The name of the root element in lower case, or None if this is not XML."""
    found = _XML_ROOT.match(file.start)
    return found[1].lower() if found else None


def is_json(file: UnpackedFile) -> bool:
    """Whether this looks like JSON or JSON Lines."""
    return bool(re.match(r'(?:\[\s*)*(?:\{\s*["}]|\])', file.start)) or (
        file.suffix in (".json", ".jsonl", ".ndjson") and bool(file.start)
    )


def has_key(file: UnpackedFile, names: str) -> bool:
    """Whether the head of a JSON file holds a key that matches the pattern ``names``."""
    return bool(re.search(rf'(?<!\\)"(?:{names})"\s*:', file.start))


def first_fields(file: UnpackedFile) -> set[str]:
    """The keys of the first JSON object itself, or else the first line's words."""
    if not is_json(file):
        return set(re.findall(r"\w+", file.start.partition("\n")[0].lower()))
    fields, depth = set(), 0
    for part in _JSON_PART.finditer(file.start):
        depth += (part[0] == "{") - (part[0] == "}")
        if part[2] and depth == 1:
            fields.add(part[1])
        elif not depth:
            break
    return fields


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
