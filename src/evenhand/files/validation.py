"""Why a JSON or TOML value was refused, in words for people."""

import re
from collections.abc import Callable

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
