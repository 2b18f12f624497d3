"""Which project the tools work on, when the client started this server outside any checkout."""

import os
import re
from contextlib import suppress
from urllib.parse import urlsplit
from urllib.request import url2pathname

import anyio
from mcp import types
from mcp.server.session import ServerSession
from mcp.shared.exceptions import MCPError
from pydantic import BaseModel, ValidationError

from somtum.core import log
from somtum.core.project import Project, below, locate

_ANSWER_SECONDS = 5


class _Root(BaseModel):
    # The SDK's own type refuses the bare paths that Cursor sends.
    uri: str


class _Listed(BaseModel):
    roots: list[_Root]


def path_of(root: str) -> str:
    if not root.startswith("file:"):
        return root
    # VS Code escapes a drive's colon, which then no longer reads as a drive.
    address = urlsplit(re.sub(r"(?i)^(file:///[a-z])%3a", r"\1:", root))
    return url2pathname((f"//{address.netloc}" if address.netloc else "") + address.path)


def choose(started_in: Project, roots: list[str]) -> Project:
    """The first root that is a folder here, unless the server was started in one of them."""
    folders = []
    for root in roots:
        with suppress(OSError, ValueError):  # A root on another machine.
            if os.path.isabs(folder := path_of(root)) and os.path.isdir(folder):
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
        if self._is_settled or not (offered and offered.roots):
            return self._project
        if not session.can_send_request:
            self._is_settled = True
            folder = self._project.root
            log.write(
                "warning", "mcp", f"roots cannot be asked for here, so the project is {folder}"
            )
            return self._project
        try:
            with anyio.fail_after(_ANSWER_SECONDS):
                listed = await session.send_request(types.ListRootsRequest(), _Listed)
        except (MCPError, ValidationError, TimeoutError) as error:
            log.write("warning", "mcp", f"the client named no roots ({type(error).__name__})")
        else:
            self._project = choose(self._started_in, [root.uri for root in listed.roots])
        return self._project
