"""A thread's place in today's queue: its need for staff, weighed for the date."""

import math
from datetime import timedelta

RESPONSE_TIME = timedelta(hours=24)
STAFF, ASKER, NOBODY = (0.25, 1.0), (0.05, 0.25), (0.0, 0.05)
"""The priorities for each party's turn. Neither age nor doubt takes a thread out of its band."""
FRESH_SHARE = 0.6
"""Of a long overdue question's urgency, what it has at once. At the response time it has 0.9."""
GRACE_HOURS = 48
"""After the response time, before fading starts: Friday's question still leads on Monday."""
HALF_FADED_HOURS = 60
FADED_SHARE = 0.1
"""What never fades, so that need orders the old threads and age does not."""
CROWD_SHARE = 0.2
HALF_CROWD_PEOPLE = 2


def priority(
    need: float,
    *,
    band: tuple[float, float],
    me_too: int,
    waiting_hours: float,
    idle_hours: float,
    response_hours: float,
) -> float:
    """Within the band. It rises with the wait, and fades while the thread lies idle."""
    rise = 1 - (1 - FRESH_SHARE) * math.pow(0.25, waiting_hours / response_hours)
    late = max(0, idle_hours - response_hours - GRACE_HOURS)
    fade = 1 / (1 + (late / HALF_FADED_HOURS) ** 2)
    crowd = 1 - CROWD_SHARE * HALF_CROWD_PEOPLE / (me_too + HALF_CROWD_PEOPLE)
    weight = need * crowd * (FADED_SHARE + (1 - FADED_SHARE) * rise * fade)
    low, high = band
    return round(low + (high - low) * weight, 6)
