"""The `Retry-After` header."""

from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from math import isfinite


def seconds_asked(header: str, now: float) -> float | None:
    """The wait that a number of seconds or an HTTP date asks for; None if it is neither."""
    with suppress(ValueError):
        return max(0.0, seconds) if isfinite(seconds := float(header)) else None
    with suppress(ValueError, OverflowError):
        if date := parsedate_tz(header):
            return max(0.0, mktime_tz(date) - now)
    return None
