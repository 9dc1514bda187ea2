"""JSON and JSON Lines, streamed where the format allows."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any, TypeVar

import msgspec

from evenhand.errors import InputError
from evenhand.files import limits
from evenhand.files.dates import parse_date
from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import text_of
from evenhand.files.validation import plainly

T = TypeVar("T")

_FULL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_FAULTS = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
_STRING_OR_GAP = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity', re.DOTALL)

_WHOLE = re.compile(r"(\d+)\.0")


def decode(data: bytes | str, type_: Any = Any) -> Any:
    """As ``msgspec.json.decode``, but NaN and Infinity, which Python writes for gaps, are null."""
    try:
        return msgspec.json.decode(data, type=type_)
    except msgspec.DecodeError:
        raw = data.encode() if isinstance(data, str) else data
        if b"NaN" not in raw and b"Infinity" not in raw:
            raise
    return msgspec.json.decode(_STRING_OR_GAP.sub(lambda it: it[1] or b"null", raw), type=type_)


def is_lines(file: UnpackedFile) -> bool:
    """Whether a JSON file holds one value a line, and is not one document spread over lines."""
    first, _, rest = file.start.partition("\n")
    if first.startswith("["):
        return False
    return (
        len(first.rstrip()) > 1 and (not rest.strip() or rest.lstrip("\r\n").startswith("{"))
    ) or (first.rstrip().endswith("}") and first.count("{") == first.count("}"))


def json_format(file: UnpackedFile) -> str:
    return (
        "JSON Lines"
        if file.suffix == ".jsonl" or (is_lines(file) and "\n{" in file.start)
        else "JSON"
    )


def json_document(file: UnpackedFile) -> Any:
    """A whole JSON document."""
    with text_of(file) as text:
        whole = text.read(limits.DOCUMENT_BYTES + 1)
    if len(whole) > limits.DOCUMENT_BYTES:
        raise InputError(
            f"{file.name} is one JSON document of over {limits.DOCUMENT_BYTES >> 20:,} MB. "
            "Split it, or save it as JSON Lines."
        )
    try:
        return decode(whole)
    except _FAULTS as error:
        raise InputError(f"{file.name}: {plainly(error)}. Export it again.") from error


def json_objects(file: UnpackedFile, log: ReadLog) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """The objects of JSON Lines or of a JSON list, each with its place and its row number."""
    if is_lines(file):
        values = ((f"line {line}", row, value) for line, row, value in _lines(file, log))
    else:
        document = json_document(file)
        while isinstance(document, list) and len(document) == 1:
            document = document[0]
        listed = document if isinstance(document, list) else [document]
        values = ((f"item {row}", row, value) for row, value in enumerate(listed, 1))
    for where, row, value in values:
        if isinstance(value, dict):
            yield f"{file.name}, {where}", row, value
        else:
            log.skip(f"{file.name}, {where}", "expected a JSON object")


def read_records(
    file: UnpackedFile,
    record_type: type[T],
    log: ReadLog,
    *,
    prepare: Callable[[dict[str, Any]], dict[str, Any]] = dict,
) -> Iterator[T]:
    """A record for each object, after ``prepare``. One that does not fit is skipped and logged."""
    log.read_as(f"{json_format(file)} of {record_type.__name__.lower()} records")
    for place, row, value in json_objects(file, log):
        log.numbered += value.get("id") is None
        try:
            yield to_record(prepare(value), record_type, default_id=file.row_id(row))
        except InputError as error:
            log.skip(place, str(error))


def to_record(value: dict[str, Any], record_type: type[T], *, default_id: str) -> T:
    """Check one JSON object against a record type. Null counts as missing; ids may be numbers."""
    try:
        return msgspec.convert({"id": default_id} | tidied(value), record_type, strict=False)
    except (msgspec.ValidationError, RecursionError) as error:
        raise InputError(plainly(error)) from error


def tidied(value: Mapping[str, Any], *numbered: str) -> dict[str, Any]:
    """Without nulls, with its id and time in one spelling, and any ``numbered`` fields as text."""
    fields = {}
    for key, item in value.items():
        if (key == "id" and type(item) is str) or (
            key in ("id", *numbered) and type(item) in (int, float)
        ):
            item = id_text(item)
        elif key == "created" and isinstance(item, str) and not _FULL_TIME.match(item):
            item = parse_date(item) or item or None
        if item is not None:
            fields[key] = item
    return fields


def _lines(file: UnpackedFile, log: ReadLog) -> Iterator[tuple[int, int, Any]]:
    stream: IO[Any] = file.stream
    if file.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        stream = io.TextIOWrapper(stream, "utf_16", errors="replace")
    elif file.head.startswith(codecs.BOM_UTF8):
        stream.read(len(codecs.BOM_UTF8))
    number = row = 0
    while line := stream.readline(limits.RECORD_BYTES + 1):
        number += 1
        if len(line) > limits.RECORD_BYTES:
            raise InputError(
                f"{file.name}, line {number}, is longer than {limits.RECORD_BYTES >> 20} MB. "
                "Put one record on each line."
            )
        if line.isspace():
            continue
        row += 1
        try:
            yield number, row, decode(line)
        except _FAULTS as error:
            log.skip(f"{file.name}, line {number}", plainly(error))


def id_text(value: object) -> str:
    """An id as a string, or "" for none. A data frame with a gap writes 101 as 101.0."""
    if value is None or value != value:
        return ""
    text = str(value).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text
