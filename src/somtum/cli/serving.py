"""Commands that other programs run."""

from typing import Annotated

import typer

from somtum.cli import output
from somtum.cli.app import command
from somtum.hooks.handling import HOOKS
from somtum.install import launcher
from somtum.install.hook_entries import SERVER
from somtum.mcp.serving import serve


@command("hook", """hook pre_prompt < payload.json""")
def hook(name: Annotated[str, typer.Argument(help=f"One of {', '.join(HOOKS)}.")]) -> None:
    """Handle one of the client's hook events, given as JSON on stdin. Always exits 0."""
    from somtum.hooks.command import run

    run(name)


@command("mcp", "mcp --print-config")
def mcp(
    print_config: Annotated[
        bool, typer.Option("--print-config", help="Print the snippet for any MCP client.")
    ] = False,
) -> None:
    """Serve MCP over stdio. The client starts and ends this."""
    if print_config:
        output.as_json({"mcpServers": {SERVER: launcher.server_entry()}})
    else:
        serve()
