"""What a route's handler is given."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from somtum.app.resident_model import Residence
from somtum.store.database import Store
from somtum.store.workspace import Workspace


@dataclass
class Call:
    workspace: Workspace
    residence: Residence
    # The query's and the path's parameters.
    given: dict[str, str]
    body: Any
    is_global: bool

    @property
    def store(self) -> Store:
        return self.workspace.global_store if self.is_global else self.workspace.store

    def number(self, name: str, default: int, lowest: int, highest: int) -> int:
        typed = self.given.get(name, "")
        return min(
            max(int(typed) if typed.removeprefix("-").isdecimal() else default, lowest), highest
        )


Handler = Callable[[Call], object]
