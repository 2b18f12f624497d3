"""Handing a prompt to a running `somtum mcp`, which has the model loaded and everything imported."""

import marshal
import os
import time

# `socket` would import `enum` and `selectors`, and build four enumerations.
from _socket import AF_UNIX, SOCK_STREAM, socket

from somtum.core import home
from somtum.core.deferred_writes import Writes
from somtum.hooks import server_sockets

# For all servers together; and for each to show that it is neither busy nor suspended.
_ANSWER_SECONDS, _GREETING_SECONDS = 1.0, 0.15


def _limit(connection: socket, deadline: float) -> None:
    if (left := deadline - time.monotonic()) <= 0:
        raise TimeoutError
    connection.settimeout(left)


def _read(connection: socket, size: int, deadline: float) -> bytes:
    content = b""
    while len(content) < size:
        _limit(connection, deadline)
        if not (piece := connection.recv(min(size - len(content), 2**16))):
            raise EOFError
        content += piece
    return content


def _receive(connection: socket, deadline: float) -> bytes:
    size = int.from_bytes(_read(connection, server_sockets.LENGTH_BYTES, deadline))
    return _read(connection, size, deadline)


def _connect(connection: socket, name: str) -> None:
    """From inside the folder: an address holds about 100 bytes, which the home's path may exceed."""
    working_folder = os.getcwd()
    os.chdir(server_sockets.folder())
    try:
        connection.connect(name)
    except ConnectionRefusedError:
        home.remove(name)  # Its server was killed.
        raise
    finally:
        os.chdir(working_folder)


def _ask(name: str, request: dict[str, object], deadline: float) -> object:
    connection = socket(AF_UNIX, SOCK_STREAM)
    try:
        greeted_by = min(deadline, time.monotonic() + _GREETING_SECONDS)
        _limit(connection, greeted_by)
        _connect(connection, name)
        if _receive(connection, greeted_by) != server_sockets.build():
            return server_sockets.DECLINED
        _limit(connection, deadline)
        connection.sendall(server_sockets.framed(marshal.dumps(request)))
        return marshal.loads(_receive(connection, deadline))
    except (OSError, EOFError, ValueError):
        return server_sockets.DECLINED
    finally:
        connection.close()


def answer(sockets: list[str], name: str, agent_name: str, payload: bytes) -> str | None:
    """What to print; or None, with nothing changed, if the hook must carry on alone."""
    deadline = time.monotonic() + _ANSWER_SECONDS
    try:
        own = server_sockets.name_prefix()
        request: dict[str, object] = {
            "name": name,
            "agent_name": agent_name,
            "payload": payload,
            "environment": dict(os.environ),
            "folder": os.getcwd(),
            "folder_id": server_sockets.working_folder_id(),
            "may_load": True,
        }
    except OSError:
        return None  # The working folder is gone.
    for each in sorted(sockets, key=lambda each: not each.startswith(own)):
        reply = _ask(each, request, deadline)
        if isinstance(reply, tuple):
            writes = Writes()
            output: str
            output, writes.states, writes.removals, writes.lines = reply
            return output if writes.apply() else None
        if reply == server_sockets.LOADING:
            request["may_load"] = False
    return None
