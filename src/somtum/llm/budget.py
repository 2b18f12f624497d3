"""The day's tokens, over all projects. Callers hold the one distillation lock."""

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.state import state_files


class _Spending(Record):
    day: str = ""
    tokens: int = 0


def _day() -> str:
    return home.iso(home.now())[:10]


def today() -> int:
    spending = state_files.read(home.path("spending.json"), _Spending)
    return spending.tokens if spending.day == _day() else 0


def add(tokens: int) -> None:
    spending = _Spending(day=_day(), tokens=max(today() + tokens, 0))
    state_files.write(home.path("spending.json"), spending)
