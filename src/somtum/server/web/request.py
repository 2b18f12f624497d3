"""What a route's handler is given."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from somtum.app.browsing.overview import Overview
from somtum.app.runtime.resident_model import ResidentModel
from somtum.app.service import Workspace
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
    def overview(self) -> Overview:
        return Overview(self.workspace, self.is_global)

    @property
    def offset(self) -> int:
        return self.number("offset", 0, 0, 10**6)

    @staticmethod
    def page(from_offset: Sequence[Any], shown: Callable[[Any], object]) -> dict[str, Any]:
        return {"items": list(map(shown, from_offset[:PAGE])), "more": len(from_offset) > PAGE}

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        typed = self.given.get(name, "")
        return min(
            max(int(typed) if typed.removeprefix("-").isdecimal() else default, lowest), highest
        )


Handler = Callable[[WebCall], object]
