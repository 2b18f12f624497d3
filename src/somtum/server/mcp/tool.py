"""What a tool is. A class's fields are its arguments, and its docstring is its help."""

from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from pydantic import BaseModel

from somtum.app.service import Workspace
from somtum.core.records.memory import Memory
from somtum.server.mcp.shared_model import SharedModel

Result = dict[str, Any]


@dataclass
class ToolCall:
    workspace: Workspace
    resident: SharedModel


class Tool(BaseModel):
    effect: ClassVar[Literal["reads", "writes", "destroys"]] = "reads"

    def run(self, call: ToolCall) -> Result:
        raise NotImplementedError


def fields(memory: Memory, *names: str) -> Result:
    return {name: getattr(memory, name) for name in names}
