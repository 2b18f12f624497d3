"""The MCP protocol, over stdio. It ends when the client closes the pipe."""

import gc
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

import somtum
from somtum.agents import brief_task
from somtum.agents.hook_entries import HOOK_TOOL, SERVER
from somtum.app import service
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.core.schemas import describe_problems
from somtum.core.text import strings
from somtum.hooks.dispatcher import handle
from somtum.server.mcp.hook_socket import HookSocket
from somtum.server.mcp.roots import Roots
from somtum.server.mcp.shared_model import SharedModel
from somtum.server.mcp.tool import ToolCall
from somtum.server.mcp.tools import TOOLS

_INSTRUCTIONS = (
    "Somtum is this project's memory of earlier conversations, shared by all of the user's coding agents. "
    "Where its hooks are installed, earlier conclusions "
    "arrive by themselves, inside <somtum-memory>, and conversations are captured without any call. `recall` "
    "searches, also in what was said word for word, and `get` reads a result in full. `timeline` looks back by date, "
    "and `blame` by line of code. `remember` is for what the user asks to have kept. "
    "When a note proves wrong or outdated, `replace` it by its id."
)
_UPKEEP_SECONDS = 5


def _text(content: str, **more: Any) -> types.CallToolResult:
    return types.CallToolResult(content=[types.TextContent(type="text", text=content)], **more)


def _payload(arguments: dict[str, Any]) -> dict[str, Any]:
    """A resident hook gets flat strings under dotted names, and "" for an absent field."""
    payload: dict[str, Any] = {}
    for name, value in arguments.items():
        outer, dot, inner = name.partition(".")
        if value != "":
            payload[outer] = {**payload.get(outer, {}), inner: value} if dot else value
    return payload


def _use_tool(
    resident: SharedModel, project: Project, name: str, arguments: dict[str, Any]
) -> types.CallToolResult:
    if name not in TOOLS:
        raise MCPError(
            types.INVALID_PARAMS, f"There is no tool {name!r}. The tools are {', '.join(TOOLS)}."
        )
    try:
        tool = TOOLS[name].model_validate(arguments)
        opened = service.reading if tool.effect == "reads" else service.writing
        with opened(project) as workspace:
            result = tool.run(ToolCall(workspace, resident))
    except ValidationError as error:
        return _text(describe_problems(error), is_error=True)
    except (SomtumError, OSError) as error:
        return _text(strings.printable(str(error)), is_error=True)
    result["tokens"] = result.pop("tokens", 0)
    return _text(strings.as_json(result), structured_content=result)


async def _list_tools(_context: object, _parameters: object) -> types.ListToolsResult:
    # The hook tool is left out, which hides it from the model.
    listed = [
        types.Tool(
            name=name,
            description=" ".join((tool.__doc__ or "").split()),
            input_schema=tool.model_json_schema(),
            annotations=types.ToolAnnotations(
                read_only_hint=tool.effect == "reads",
                destructive_hint=tool.effect == "destroys",
                open_world_hint=False,
            ),
        )
        for name, tool in TOOLS.items()
    ]
    return types.ListToolsResult(tools=listed)


async def _list_prompts(_context: object, _parameters: object) -> types.ListPromptsResult:
    return types.ListPromptsResult(
        prompts=[types.Prompt(name="brief", description=brief_task.DESCRIPTION)]
    )


async def _get_prompt(
    _context: object, asked: types.GetPromptRequestParams
) -> types.GetPromptResult:
    if asked.name != "brief":
        raise MCPError(types.INVALID_PARAMS, f"There is no prompt {asked.name!r}, only `brief`.")
    task = types.TextContent(type="text", text=brief_task.TASK)
    return types.GetPromptResult(messages=[types.PromptMessage(role="user", content=task)])


async def _serve(resident: SharedModel) -> None:
    roots = Roots(resident.project)

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        arguments = call.arguments or {}
        if call.name == HOOK_TOOL:
            return _text(handle(str(arguments.get("hook")), lambda: _payload(arguments), resident))
        project = await roots.project(context.session)
        # A tool may wait for the database's lock, and a hook must not wait behind it.
        return await anyio.to_thread.run_sync(_use_tool, resident, project, call.name, arguments)

    async def listen_if_holder(hook_socket: HookSocket) -> None:
        if resident.is_holder:
            await hook_socket.keep_open()

    async def maintain(hook_socket: HookSocket) -> None:
        while True:
            await anyio.sleep(_UPKEEP_SECONDS)
            resident.own.release_if_idle()
            resident.take_over()
            await listen_if_holder(hook_socket)

    server: Server[Any] = Server(
        SERVER,
        version=somtum.__version__,
        instructions=_INSTRUCTIONS,
        on_list_tools=_list_tools,
        on_call_tool=call_tool,
        on_list_prompts=_list_prompts,
        on_get_prompt=_get_prompt,
    )
    with HookSocket(resident.answer) as hook_socket:
        await listen_if_holder(hook_socket)
        async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:
            tasks.start_soon(maintain, hook_socket)
            await server.run(incoming, outgoing, server.create_initialization_options())
            tasks.cancel_scope.cancel()


def run(resident: SharedModel) -> None:
    # Full collections over the imported libraries would show as slow prompts.
    gc.freeze()
    anyio.run(_serve, resident)
