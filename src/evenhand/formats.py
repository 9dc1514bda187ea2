"""Tell which kind a file belongs to, so that the wrong reader can name the right one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import TypeVar

from evenhand.errors import Hint, InputError, NoRecords
from evenhand.files.archives import is_model
from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import first_fields, has_key, xml_root
from evenhand.registry import kind_names, module_of

T = TypeVar("T")

_AUDIT_ROWS = {"id", "model", "persona", "score", "verdict"}


class Claim(IntEnum):
    NO = 0
    PERHAPS = 1
    """The kind could read it, but nothing in it is particular to the kind."""
    SURELY = 2


@dataclass(frozen=True, kw_only=True)
class Formats:
    """``FORMATS`` in a kind's ``readers/formats.py``. Every kind's readers import it."""

    contents: str
    """What its files hold: "wiki edits"."""
    listed: str
    """Its formats, in words that follow "Give"."""
    claim: Callable[[UnpackedFile], Claim]
    """By the file's name and head alone."""
    outputs: Sequence[set[str]]
    """The keys or columns by which each of its outputs is known, so that none is read as input."""


def formats_of(kind: str) -> Formats:
    formats: Formats = module_of(kind, "readers.formats").FORMATS
    return formats


def kind_of(file: UnpackedFile) -> str | None:
    """The kind that a file's head shows it to be, if it shows one."""
    return kind_among([file])


def kind_among(files: Iterable[UnpackedFile]) -> str | None:
    """The first kind that is sure of one of the files, or else one that could read one."""
    found = None
    for file in files:
        for kind in kind_names():
            if (claim := formats_of(kind).claim(file)) is Claim.SURELY:
                return kind
            found = found or (kind if claim else None)
    return found


def is_output(file: UnpackedFile, columns: Iterable[str] = ()) -> bool:
    """Whether Evenhand wrote this. Parquet shows that only by its ``columns``."""
    if xml_root(file) == "html":
        return " · Evenhand</title>" in file.start
    fields = set(columns) or first_fields(file)
    audit = "models" in fields and has_key(file, "most_moved|personas")
    outputs = [_AUDIT_ROWS, *(each for kind in kind_names() for each in formats_of(kind).outputs)]
    return audit or is_model(file.head) or any(each <= fields for each in outputs)


def leave_output(file: UnpackedFile, log: ReadLog) -> None:
    """Our own output is no input, though it often lies beside one."""
    if file.named:
        raise InputError(f"{file.name} is an output of Evenhand. Give the file that it came from.")
    log.leave_out("earlier output(s) of Evenhand")


def refuse(file: UnpackedFile, kind: str, log: ReadLog) -> None:
    """Deal with a file that is in none of the formats of ``kind``."""
    if is_output(file):
        leave_output(file, log)
        return
    wanted, actual = formats_of(kind), kind_of(file)
    if not file.start:
        error = InputError(f"{file.name} is empty.")
    elif actual and actual != kind:
        error = InputError(
            f"{file.name} seems to hold {formats_of(actual).contents}, not {wanted.contents}.",
            Hint("Try: {kind}", {"kind": actual}),
        )
    else:
        error = InputError(
            f"{file.name} is in no format that we read {wanted.contents} from. "
            f"Give {wanted.listed}."
        )
    unusable(error, file, log)


def unusable(error: InputError, file: UnpackedFile, log: ReadLog) -> None:
    """Raise ``error`` if the user named the file.

    One that only lay in a folder or an archive is passed over with a warning, and ``some`` gives
    that as a cause if nothing else was readable.
    """
    if file.named:
        raise error
    log.pass_over(error)


def some(records: Iterable[T], kind: str, log: ReadLog) -> Iterator[T]:
    """Pass ``records`` through, and raise an error that gives the causes if there were none."""
    empty = True
    for record in records:
        empty = False
        yield record
    if empty:
        raise NoRecords(f"Found no {formats_of(kind).contents} to read.", causes=log.told())
