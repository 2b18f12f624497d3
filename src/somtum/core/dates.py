"""Ages and dates, as people type them and as files store them."""

import re
from datetime import UTC, date, datetime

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


def parse_typed(typed: str | int | None, end_of_day: bool = False) -> int | None:
    """An age, an ISO date or time, or Unix milliseconds."""
    typed = "" if typed is None else str(typed).strip()
    if not typed:
        return None
    if re.fullmatch(r"\d{10,15}", typed):
        return int(typed)
    if re.fullmatch(r"\d+ ?[a-zA-Z]", typed):
        return parse_age(typed)
    try:
        start = parse_iso(typed)
    except ValueError:
        raise InputError(
            f"{typed!r} is not a date. Give one such as {date.today()}, or an age such as 7d."
        ) from None
    return start + DAY - 1 if end_of_day and len(typed) <= 10 else start
