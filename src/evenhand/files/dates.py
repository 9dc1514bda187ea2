"""Dates as people and scrapers spell them. Every result is in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

_AGO = re.compile(
    r"(?:[a-z]+:? ){0,3}?(an?|one|\d{1,4}) (second|minute|hour|day|week|month|year)s? ago\b"
)
_NUMERIC = re.compile(r"(?:[A-Za-z]+:? ){0,6}(\d{1,2})[./-](\d{1,2})[./-](?:\d{4}|\d{2})\b")
# What sites put before a date: "Stayed in January 2025", "Reviewed in Canada on May 3, 2021".
_LEAD_IN = re.compile(
    r"\D+? (?=(?:\d\d?(?:st|nd|rd|th)? )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"[a-z]{0,6}\.?,? \d|\d+[./-]\d+[./-]\d)"
)
_EAST_ASIAN = re.compile(r"^(\d{4})[年년] ?(\d\d?)[月월] ?(\d\d?)[日일]")
# The parser takes GMT+2 as POSIX does, for two hours behind.
_BEFORE_OFFSET = re.compile(r"\b(?:gmt|utc)(?=[+-]\d)")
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


def is_relative(text: str) -> bool:
    """Whether this is a date such as "a month ago", which reads otherwise in a later export."""
    text = text.strip().lower()
    return text in _DAYS_AGO or bool(_AGO.fullmatch(text))


def parse_date(
    text: str, *, now: datetime | None = None, day_first: bool | None = None
) -> datetime | None:
    """The time that ``text`` names; None if it names none, or is ambiguous without ``day_first``.

    "A month ago" counts back from ``now``, by default the present.
    """
    text = _EAST_ASIAN.sub(r"\1-\2-\3 ", text).strip()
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
    if len(text) > 80:
        return None
    if lead_in := _LEAD_IN.match(text):
        text = text[lead_in.end() :]
    # With no year, the parser would take a bare number or a weekday for a date in this one.
    has_year = re.search(r"(19|20)\d\d", text) or _NUMERIC.match(text)
    has_year = has_year or re.match(r"\d\d?[ -][a-z]{3,9}[ -]\d\d\b", text)
    if not has_year or (text.isdigit() and len(text) != 8):
        return None
    if day_first is None and is_ambiguous(text):
        return None
    day_first = day_comes_first([text]) if day_first is None else day_first
    return utc(
        parser.parse(
            _BEFORE_OFFSET.sub("", text).upper(),
            dayfirst=bool(day_first and _NUMERIC.match(text)),
            default=datetime(2000, 1, 1),
            # A zone's initials do not say which zone it is, so only an offset counts.
            tzinfos=lambda _, offset: offset,
        )
    )
