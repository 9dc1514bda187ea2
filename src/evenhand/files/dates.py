"""Dates as people and scrapers spell them. Every result is in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

_AGO = re.compile(
    r"(?:edited |about |over )*(an?|one|\d{1,4}) (second|minute|hour|day|week|month|year)s? ago\b"
)
_NUMERIC = re.compile(r"(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b")
_DAYS_AGO = {"just now": 0, "today": 0, "yesterday": 1, "last week": 7}
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def utc(moment: datetime) -> datetime:
    """A time with no zone is taken to be in UTC."""
    return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)


def day_comes_first(values: Iterable[str]) -> bool | None:
    """What a column's dates such as 25/03/2026 show about its order, or None if they do not."""
    for value in values:
        if found := _NUMERIC.match(value.strip()):
            first, second = int(found[1]), int(found[2])
            if max(first, second) > 12:
                return first > 12
            if "." in found[0]:
                return True
    return None


def is_ambiguous(text: str) -> bool:
    """Whether day and month could be swapped, as in 01/02/2026."""
    found = _NUMERIC.match(text.strip())
    return bool(found and int(found[1]) != int(found[2]) and day_comes_first([text]) is None)


def parse_date(
    text: str, *, now: datetime | None = None, day_first: bool | None = None
) -> datetime | None:
    """The time that ``text`` names; None if it names none, or is ambiguous without ``day_first``.

    "A month ago" counts back from ``now``, by default the present.
    """
    text = text.strip()
    try:
        if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):
            return datetime.fromtimestamp(float(text) / (1000 if float(text) > 1e11 else 1), UTC)
        if re.fullmatch(r"[3-6]\d{4}([.,]\d+)?", text):
            return _SPREADSHEET_EPOCH + timedelta(days=float(text.replace(",", ".")))
        if re.match(r"\d{4}-\d\d-\d\d(T[\d:.]+(Z|[+-]\d\d:\d\d)?| [\d:]{8})?$", text):
            return utc(datetime.fromisoformat(text))
        return _spelt_out(text.lower(), utc(now or datetime.now(UTC)), day_first)
    except (ValueError, OverflowError):
        return None


def _spelt_out(text: str, now: datetime, day_first: bool | None) -> datetime | None:
    from dateutil import parser, relativedelta

    if text in _DAYS_AGO:
        return now - timedelta(days=_DAYS_AGO[text])
    if ago := _AGO.match(text):
        amount = int(ago[1]) if ago[1].isdigit() else 1
        earlier: datetime = now - relativedelta.relativedelta(**{f"{ago[2]}s": amount})
        return earlier
    # With no year, the parser would take a bare number or a weekday for a date in this one.
    has_year = re.search(r"(19|20)\d\d", text) or _NUMERIC.match(text)
    has_year = has_year or re.match(r"\d\d?[ -][a-z]{3,9}[ -]\d\d\b", text)
    if not has_year or len(text) > 60 or (text.isdigit() and len(text) != 8):
        return None
    if day_first is None and is_ambiguous(text):
        return None
    day_first = day_comes_first([text]) if day_first is None else day_first
    return utc(
        parser.parse(
            text.upper(),
            dayfirst=bool(day_first and _NUMERIC.match(text)),
            default=datetime(2000, 1, 1),
        )
    )
