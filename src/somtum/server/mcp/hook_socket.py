"""The Unix socket on which the model's holder hears from command hooks and other servers."""

import asyncio
import marshal
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import chdir, suppress
from typing import Any

from somtum.core import home, log
from somtum.hooks import server_sockets

_REQUEST_SECONDS = 5


def _remove_dead_sockets() -> None:
    """Those in the working folder."""
    if sys.platform != "win32":
        for file in os.listdir():
            with socket.socket(socket.AF_UNIX) as probe, suppress(OSError):
                probe.setblocking(False)
                try:
                    probe.connect(file)
                except ConnectionRefusedError:
                    home.remove(file)


class HookSocket:
    """On Windows there is none, and command hooks work alone."""

    def __init__(self, answer: Callable[[dict[str, Any]], object]) -> None:
        self._answer = answer
        # Now, since an upgrade may replace the files while this process runs.
        self._build = server_sockets.build()
        self._file = ""
        self._server: asyncio.AbstractServer | None = None
        self._has_warned = False

    def __enter__(self) -> "HookSocket":
        if sys.platform != "win32":
            # Clients end their servers with one of these.
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) != signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(number, self._end, number)
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def _end(self, number: int) -> None:
        self._close()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    def _close(self) -> None:
        if self._server:
            self._server.close()
            self._server = None
        with suppress(OSError):
            os.unlink(self._file)

    async def keep_open(self) -> None:
        """Listen, if there is a home by now; and anew, if the socket's file was removed."""
        if os.path.exists(self._file) or not os.path.isdir(home.path()):
            return
        self._close()
        try:
            await self._listen()
        except OSError as error:
            if not self._has_warned:
                log.write("warning", "mcp", f"command hooks rank by keywords alone: {error}")
            self._has_warned = True

    async def _listen(self) -> None:
        if sys.platform != "win32":
            home.make_folder(folder := server_sockets.folder())
            if not server_sockets.is_private():
                raise PermissionError(f"{folder} must be this user's own, with mode 700")
            name = os.urandom(4).hex()
            # A socket's address holds about 100 bytes, which the home's path may exceed.
            with chdir(folder):
                _remove_dead_sockets()
                listener = socket.create_server(name, family=socket.AF_UNIX)
            self._file = os.path.join(folder, name)
            self._server = await asyncio.start_unix_server(self._converse, sock=listener)
            os.chmod(self._file, 0o600)

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            async with asyncio.timeout(_REQUEST_SECONDS):
                writer.write(server_sockets.framed(self._build))
                size = int.from_bytes(await reader.readexactly(server_sockets.LENGTH_BYTES))
                request = marshal.loads(await reader.readexactly(size))
            reply: Any = self._answer(request)
            writer.write(server_sockets.framed(marshal.dumps(reply)))
        except (OSError, EOFError, asyncio.CancelledError):
            pass  # The hook has gone, or this server is ending; either way the hook works alone.
        except Exception as error:
            log.write("error", "mcp", log.describe(error))
        finally:
            writer.close()
