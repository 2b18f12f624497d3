"""Commands that other programs run."""

from typing import Annotated

import typer

from somtum.agents import launcher
from somtum.agents.hook_entries import SERVER
from somtum.app.runtime import stores
from somtum.cli import output
from somtum.cli.app import command
from somtum.hooks.dispatcher import HOOKS
from somtum.server.mcp.startup import serve


@command("hook", "hook pre_prompt < payload.json")
def hook(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(HOOKS)}.")],
    agent: Annotated[
        str, typer.Option(help="Whose payload it is. By default, the payload tells.")
    ] = "",
) -> None:
    """Handle one hook event, given as JSON on stdin.

    It always exits 0.
    """
    from somtum.hooks.stdio import run

    run([name, "--agent", agent])


@command("mcp", "mcp --print-config")
def mcp(
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print the snippet for any MCP client.")
    ] = False,
) -> None:
    """Serve MCP over stdio."""
    if print_config:
        output.as_json({"mcpServers": {SERVER: launcher.server_entry()}})
    else:
        serve()


@command("serve", "serve --port 3000 --no-open")
def serve_dashboard(
    port: Annotated[
        int | None,
        typer.Option(
            "--port", "-p", min=0, max=65_535, help="3000, or a free one if that is taken."
        ),
    ] = None,
    no_open: Annotated[bool, typer.Option("--no-open", help="Do not open a browser.")] = False,
) -> None:
    """See and correct what is remembered, in a local page."""
    from somtum.server.web.dashboard import Dashboard

    dashboard = Dashboard(stores.project_to_show(), port)
    output.say(f"Somtum's dashboard: {dashboard.address}")
    output.note("Only this address opens it, and only on this machine. Ctrl+C stops it.")
    dashboard.run(open_browser=not no_open)
