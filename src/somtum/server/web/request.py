"""Declaring a route, and what its handler is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from somtum.app.runtime.resident_model import ResidentModel
from somtum.app.service import Store, Workspace
from somtum.core.project import Project

PAGE = 20


@dataclass
class WebCall:
    project: Project
    open_workspace: Callable[[], Workspace]
    resident: ResidentModel
    # The query's and the path's parameters.
    given: dict[str, str]
    body: Any
    is_global: bool

    @cached_property
    def workspace(self) -> Workspace:
        """Opened on first use, so that a route which needs no store answers for a damaged one."""
        return self.open_workspace()

    @property
    def store(self) -> Store:
        return self.workspace.global_store if self.is_global else self.workspace.store

    @property
    def offset(self) -> int:
        return self.number("offset", 0, 0, 10**9)

    @staticmethod
    def page(from_offset: Sequence[Any], shown: Callable[[Any], object]) -> dict[str, Any]:
        return {"items": list(map(shown, from_offset[:PAGE])), "more": len(from_offset) > PAGE}

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        typed = self.given.get(name, "")
        asked = int(typed) if typed.removeprefix("-").isdecimal() else default
        return min(max(asked, lowest), highest)


Handler = Callable[[WebCall], object]
ROUTES: list[tuple[str, str, Handler]] = []


def route(method: str, path: str) -> Callable[[Handler], Handler]:
    def add(handler: Handler) -> Handler:
        ROUTES.append((method, path, handler))
        return handler

    return add
