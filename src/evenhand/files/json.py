"""JSON and JSON Lines, streamed where the format allows, and in words why a value was refused."""

import codecs
import io
import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import IO, Any, TypeVar

import msgspec

from evenhand.errors import InputError
from evenhand.files import limits
from evenhand.files.dates import parse_date
from evenhand.files.inputs import UnpackedFile
from evenhand.files.log import ReadLog
from evenhand.files.sniffing import text_of

T = TypeVar("T")

_FULL_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d")
_FAULTS = (msgspec.DecodeError, RecursionError, UnicodeDecodeError)
_STRING_OR_GAP = re.compile(rb'("(?:[^"\\]++|\\.)*+"?)|NaN|-?Infinity', re.DOTALL)
_WHOLE = re.compile(r"(\d+)\.0")
_TYPES = {
    "str": "text",
    "int": "a whole number",
    "float": "a number",
    "bool": "true or false",
    "array": "a list",
    "object": "an object",
    "datetime": "a time",
    "date": "a date",
}
_BOUNDS = {"<=": "at most", ">=": "at least", "<": "under", ">": "over", None: "exactly"}


def decode(data: bytes | str, type_: Any = Any) -> Any:
    """As ``msgspec.json.decode``, but NaN and Infinity, which Python writes for gaps, are null."""
    return _with_gaps(partial(msgspec.json.decode, type=type_), data)


def _decode_all(data: bytes | str) -> list[Any]:
    """Values that follow one another, as the pages of a reply do when they are saved together."""
    return _with_gaps(msgspec.json.Decoder().decode_lines, data)


def _with_gaps(decoder: Callable[[bytes | str], T], data: bytes | str) -> T:
    try:
        return decoder(data)
    except msgspec.DecodeError:
        raw = data.encode() if isinstance(data, str) else data
        if b"NaN" not in raw and b"Infinity" not in raw:
            raise
    return decoder(_STRING_OR_GAP.sub(lambda it: it[1] or b"null", raw))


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


def json_document(file: UnpackedFile, decoder: Callable[[str], Any] = decode) -> Any:
    """A whole JSON document."""
    with text_of(file) as text:
        whole = text.read(limits.DOCUMENT_BYTES + 1)
    if len(whole) > limits.DOCUMENT_BYTES:
        raise InputError(
            f"{file.name} is one JSON document of over {limits.DOCUMENT_BYTES >> 20:,} MB. "
            "Split it, or save it as JSON Lines."
        )
    try:
        return decoder(whole)
    except _FAULTS as error:
        raise InputError(f"{file.name}: {plainly(error)}. Export it again.") from error


def json_objects(file: UnpackedFile, log: ReadLog) -> Iterator[tuple[str, int, dict[str, Any]]]:
    """The objects of JSON Lines, a list or pages of lists, each with its place and row number."""
    if is_lines(file):
        values = ((f"line {line}", row, value) for line, row, value in _lines(file, log))
    else:
        document = json_document(file, _decode_all)
        while isinstance(document, list) and len(document) == 1:
            document = document[0]
        pages = document if isinstance(document, list) else [document]
        listed = (value for page in pages for value in (page if _is_page(page) else [page]))
        values = ((f"item {row}", row, value) for row, value in enumerate(listed, 1))
    for where, row, value in values:
        if isinstance(value, dict):
            yield f"{file.name}, {where}", row, value
        else:
            log.skip(f"{file.name}, {where}", "expected a JSON object")


def _is_page(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(each, dict) for each in value)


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
        try:
            values = _decode_all(line)
        except _FAULTS as error:
            row, values = row + 1, []
            log.skip(f"{file.name}, line {number}", plainly(error))
        for value in values:
            row += 1
            yield number, row, value


def id_text(value: object) -> str:
    """An id as a string, or "" for none. A data frame with a gap writes 101 as 101.0."""
    if value is None or value != value:
        return ""
    text = str(value).strip()
    return whole[1] if (whole := _WHOLE.fullmatch(text)) else text


def _types(union: str) -> str:
    return " or ".join(_TYPES.get(name, name) for name in union.split(" | "))


def _length(type_: str, bound: str | None, length: str) -> str:
    unit = "character" if type_ == "str" else "value"
    return f"must hold {_BOUNDS[bound]} {int(length):,} {unit}{'s' * (length != '1')}"


_WORDINGS: dict[str, Callable[..., str]] = {
    r"Expected `(.+)`, got `(.+)`": lambda own, got: f"must be {_types(own)}, not {_types(got)}",
    r"Expected `(\w+)` of length (?:([<>]=) )?(\d+)(?:, got \d+)?": _length,
    r"Expected `\w+` ([<>]=?) (\S+?)(?:\.0)?": lambda bound, n: f"must be {_BOUNDS[bound]} {n}",
    r"Expected `str` matching regex '\\\\S'": "cannot be blank".format,
    r"Expected `str` matching regex .*": "is not written in a form that is allowed".format,
    r"Object missing required field `(.*)`": 'lacks "{}"'.format,
    r"Object contains unknown field `(.*)`": 'has the unknown field "{:.80}"'.format,
    r"Invalid (?:enum )?value '?(.*?)'?": 'cannot be "{:.80}"'.format,
    r"Invalid RFC3339 encoded .*": "must be a time such as 2026-03-01T09:30:00Z".format,
    r"(?:Number|Integer value) out of range": "is too large a number".format,
    r"Input data was truncated": "stops before the end of its JSON".format,
}


def plainly(error: Exception) -> str:
    """An error of msgspec's as a clause, such as '"seeds[2].text" cannot be blank'."""
    if isinstance(error, RecursionError):
        return "it is nested too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "the text is not UTF-8; save it as UTF-8"
    fault, *place = re.split(r" - at (?:`key` in )?`\$\.?(.*)`$", str(error))
    name = place and place[0] and f'"{place[0].removesuffix("[...]")}"'
    for pattern, worded in _WORDINGS.items():
        if found := re.fullmatch(pattern, fault, re.DOTALL):
            return f"{name or 'it'} {worded(*found.groups())}"
    return f"{fault}, in {name}" if name else fault
