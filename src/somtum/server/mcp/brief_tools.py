"""The tools and the prompt by which the agent writes the brief itself."""

from pydantic import Field

from somtum.app import brief
from somtum.brief.prompt import Line
from somtum.core.errors import InputError
from somtum.core.state import pauses
from somtum.core.text import strings
from somtum.recall import context_block
from somtum.server.mcp.tool import Result, Tool, ToolCall


class ReadForBrief(Tool):
    """Get the next piece of the journal's digest, with instructions, to write the project's brief from.
    Only when the user asks for the brief."""

    def run(self, call: ToolCall) -> Result:
        piece = brief.next_piece(call.workspace)
        if "digest" in piece:
            piece["digest"] = context_block.for_tool(piece["digest"])
        return piece | {"tokens": strings.estimate_tokens(strings.as_json(piece))}


class WriteBrief(Tool):
    """Hand back the whole brief, revised by the piece that `read_for_brief` gave."""

    effect = "writes"
    piece: str
    lines: list[Line]
    watch: list[int] = Field([], description="Turns to be shown again with the next piece.")

    def run(self, call: ToolCall) -> Result:
        if pauses.is_paused(call.workspace.project):
            raise InputError("Nothing was stored: the user has paused Somtum.")
        return brief.write(call.workspace, self.piece, self.lines, self.watch)
