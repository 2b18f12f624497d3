"""Which project the tools work on, when the client started this server outside any checkout."""

import os
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from pydantic import ValidationError

from somtum.core import log
from somtum.core.project import Project, below, locate

_ANSWER_SECONDS = 5


def choose(started_in: Project, uris: list[str]) -> Project:
    """The first root that is a folder here, unless the server was started in one of them."""
    folders = []
    for address in map(urlsplit, uris):
        host = f"//{address.netloc}" if address.netloc else ""
        with suppress(OSError):  # A root on another machine.
            if os.path.isdir(folder := url2pathname(host + address.path)):
                folders.append(os.path.realpath(folder))
    if any(each == started_in.folder or below(each, started_in.folder) for each in folders):
        return started_in
    return locate(folders[0]) if folders else started_in


class Roots:
    def __init__(self, started_in: Project) -> None:
        self._project = self._started_in = started_in
        # Editors start servers in the user's home, which may be a checkout of dotfiles.
        in_checkout = started_in.git_dir and started_in.root != os.path.realpath(
            os.path.expanduser("~")
        )
        self._is_settled = bool(in_checkout or os.environ.get("CLAUDE_PROJECT_DIR"))

    async def project(self, session: ServerSession) -> Project:
        """Asks each time, since the user may have opened another folder."""
        offered = session.client_capabilities
        if self._is_settled or not (offered and offered.roots and session.can_send_request):
            return self._project
        try:
            with anyio.fail_after(_ANSWER_SECONDS):
                listed = await session.send_request(types.ListRootsRequest(), types.ListRootsResult)
        except (MCPError, ValidationError, TimeoutError) as error:
            log.write("warning", "mcp", f"the client named no roots ({type(error).__name__})")
        else:
            self._project = choose(self._started_in, [str(root.uri) for root in listed.roots])
        return self._project
