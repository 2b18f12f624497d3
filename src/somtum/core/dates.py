"""Ages and dates as people type them."""

import re
from datetime import UTC, date, datetime

from somtum.core import home
from somtum.core.errors import SomtumError

_UNITS = {"m": 60_000, "h": 3_600_000, "d": 86_400_000, "w": 7 * 86_400_000}


def moment_ago(age: str) -> int:
    found = re.fullmatch(r"(\d{1,8}) ?([mhdw])", age.strip().lower())
    if not found:
        raise SomtumError(f"{age!r} is not an age. Give one such as 30d, 12h or 45m.")
    return home.now() - int(found[1]) * _UNITS[found[2]]


def moment(typed: str | int | None, end_of_day: bool = False) -> int | None:
    """An age, an ISO date or time, or Unix milliseconds."""
    typed = "" if typed is None else str(typed).strip()
    if not typed:
        return None
    if re.fullmatch(r"\d{10,15}", typed):
        return int(typed)
    try:
        parsed = datetime.fromisoformat(typed)
    except ValueError:
        if re.fullmatch(r"\d+ ?[a-zA-Z]", typed):
            return moment_ago(typed)
        raise SomtumError(
            f"{typed!r} is not a date. Give one such as {date.today()}, or an age such as 7d."
        ) from None
    start = round((parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp() * 1000)
    return start + (_UNITS["d"] - 1 if end_of_day and len(typed) <= 10 else 0)
