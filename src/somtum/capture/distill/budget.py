"""The day's tokens, over all projects. Callers hold the one distillation lock."""

from somtum.core import home


def _today() -> str:
    return home.iso(home.now())[:10]


def today() -> int:
    state = home.read_state(home.path("spending.json"))
    return int(state["tokens"]) if state.get("day") == _today() else 0


def add(tokens: int) -> None:
    home.write_state(
        home.path("spending.json"), {"day": _today(), "tokens": max(today() + tokens, 0)}
    )
