"""Ages and dates, as people type them and as files store them."""

import re
from datetime import UTC, date, datetime, timedelta

from somtum.core import home
from somtum.core.errors import InputError

DAY = 86_400_000
_UNITS = {"m": 60_000, "h": 3_600_000, "d": DAY, "w": 7 * DAY}


def parse_iso(written: str) -> int:
    """Unix milliseconds. A time with no zone is UTC. Raises ValueError."""
    parsed = datetime.fromisoformat(written.strip())
    return round((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp() * 1000)


def parse_age(age: str) -> int:
    """The time that lies an age such as 30d in the past."""
    found = re.fullmatch(r"(\d{1,8}) ?([mhdw])", age.strip().lower())
    if not found:
        raise InputError(f"{age!r} is not an age. Give one such as 30d, 12h or 45m.")
    return home.now() - int(found[1]) * _UNITS[found[2]]


def local_day(moment: int) -> date:
    return datetime.fromtimestamp(moment / 1000).date()


def local_time(moment: int) -> str:
    return f"{datetime.fromtimestamp(moment / 1000):%Y-%m-%d %H:%M}"


def start_of(day: date) -> int:
    """Midnight where the user is."""
    return round(datetime(day.year, day.month, day.day).timestamp() * 1000)


def end_of(day: date) -> int:
    return start_of(day + timedelta(days=1)) - 1


def parse_typed(typed: str | int | None, end_of_day: bool = False) -> int | None:
    """An age, a named day or week, Unix milliseconds, or an ISO date or time, which is local unless it names a zone."""
    typed = "" if typed is None else str(typed).strip()
    if not typed:
        return None
    if re.fullmatch(r"\d{10,15}", typed):
        return int(typed)
    if re.fullmatch(r"\d+ ?[a-zA-Z]", typed):
        return parse_age(typed)
    # A command hook imports this module, and never parses a typed date.
    from somtum.core.text import periods

    if period := periods.named(typed, local_day(home.now())):
        return end_of(period[1]) if end_of_day else start_of(period[0])
    try:
        if len(typed) > 10:
            return round(datetime.fromisoformat(typed).timestamp() * 1000)
        day = date.fromisoformat(typed)
        return end_of(day) if end_of_day else start_of(day)
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"{typed!r} is not a date. Give one such as {date.today()}, or an age such as 7d."
        ) from None
