"""What a route's handler is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from somtum.app.overview import Overview
from somtum.app.resident_model import ResidentModel
from somtum.app.service import Workspace


@dataclass
class Call:
    workspace: Workspace
    resident: ResidentModel
    # The query's and the path's parameters.
    given: dict[str, str]
    body: Any
    is_global: bool

    @property
    def overview(self) -> Overview:
        return Overview(self.workspace, self.is_global)

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        typed = self.given.get(name, "")
        return min(
            max(int(typed) if typed.removeprefix("-").isdecimal() else default, lowest), highest
        )


Handler = Callable[[Call], object]
