"""A thread's place in today's queue: its need for staff, weighed for the date."""

from datetime import timedelta

RESPONSE_TIME = timedelta(hours=24)
WAITING_FROM = 0.25
"""Threads that wait for staff rank above this, and all others below it."""
FRESH_SHARE = 0.6
"""Of a long overdue question's urgency, what it has at once. At the response time it has 0.9."""
GRACE_HOURS = 48
"""After the response time, before fading starts: Friday's question still leads on Monday."""
HALF_FADED_HOURS = 60
FADED_SHARE = 0.1
"""What never fades, so that need orders the old threads and age does not."""
CROWD_SHARE = 0.2
HALF_CROWD_PEOPLE = 2
CLOSED_SHARE = 0.1
"""Of the need, when nobody can reply any more."""


def priority(
    need: float,
    *,
    waits: bool,
    closed: bool,
    me_too: int,
    waiting_hours: float,
    idle_hours: float,
    response_hours: float,
) -> float:
    """From 0 to 1. It rises with the wait, and fades with the time since anyone last pressed."""
    rise = 1 - (1 - FRESH_SHARE) * 0.25 ** (waiting_hours / response_hours)
    late = max(0, idle_hours - response_hours - GRACE_HOURS)
    fade = 1 / (1 + (late / HALF_FADED_HOURS) ** 2)
    crowd = 1 - CROWD_SHARE * HALF_CROWD_PEOPLE / (me_too + HALF_CROWD_PEOPLE)
    weight = need * crowd * (FADED_SHARE + (1 - FADED_SHARE) * rise * fade)
    if waits and not closed:
        return round(WAITING_FROM + (1 - WAITING_FROM) * weight, 6)
    return round(WAITING_FROM * weight * (CLOSED_SHARE if closed else 1), 6)
