"""Asking a running `somtum mcp`, which has the model loaded, which rows are nearest in meaning.

A question changes nothing, so an answer that comes late, or never, is harmless.
"""

from __future__ import annotations

import marshal
import os
import time

# `socket` would import `enum` and `selectors`, and build four enumerations.
from _socket import AF_UNIX, SOCK_STREAM, socket
from collections.abc import Sequence
from typing import Any

from somtum.core import home
from somtum.core.config.loader import Settings
from somtum.hooks import server_sockets
from somtum.recall.nearness import Closeness
from somtum.store.database import Store

# For all questions together; and for each server to show that it is neither busy nor suspended.
_ANSWER_SECONDS, _GREETING_SECONDS = 1.0, 0.15
# A model reads only the start of a text.
_CHARACTERS_SENT = 1_200
_LONGEST_ADDRESS = 100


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
    path = os.path.join(server_sockets.folder(), name)
    try:
        if len(os.fsencode(path)) < _LONGEST_ADDRESS:
            connection.connect(path)
        else:
            from contextlib import chdir

            with chdir(server_sockets.folder()):
                connection.connect(name)
    except ConnectionRefusedError:
        home.remove(path)  # Its server was killed.
        raise


def _ask(name: str, question: dict[str, object], deadline: float) -> object:
    connection = socket(AF_UNIX, SOCK_STREAM)
    try:
        greeted_by = min(deadline, time.monotonic() + _GREETING_SECONDS)
        _limit(connection, greeted_by)
        _connect(connection, name)
        if _receive(connection, greeted_by) != server_sockets.build():
            return server_sockets.DECLINED
        _limit(connection, deadline)
        connection.sendall(server_sockets.framed(marshal.dumps(question)))
        return marshal.loads(_receive(connection, deadline))
    except (OSError, EOFError, ValueError):
        return server_sockets.DECLINED
    finally:
        connection.close()


class ServerMeaning:
    """Once no server answers, nothing is near, and the hook ranks by keywords."""

    def __init__(self, settings: Settings, sockets: list[str]) -> None:
        self._sockets = sockets
        self._seconds_left = _ANSWER_SECONDS
        self._common: dict[str, object] = {
            "model": settings.retrieval_embeddings_model,
            "multilingual": settings.retrieval_embeddings_multilingual,
        }
        self._in_any_language = self.is_loading = False

    def _answer(self, **question: object) -> Any:
        while self._sockets:
            deadline = time.monotonic() + self._seconds_left
            reply = _ask(self._sockets[0], self._common | question, deadline)
            self._seconds_left = deadline - time.monotonic()
            if not isinstance(reply, str):
                return reply
            self.is_loading |= reply == server_sockets.LOADING
            del self._sockets[0]
        return None

    def is_ready(self) -> bool:
        return bool(self._answer())

    def in_any_language(self) -> ServerMeaning:
        self._in_any_language = True
        return self

    def start_reading(self, words: str) -> None:
        self._answer(words=words[:_CHARACTERS_SENT])

    def nearest(
        self,
        store: Store,
        corpus: str,
        words: str,
        limit: int,
        among: Sequence[int] | None = None,
        also: Sequence[int] = (),
    ) -> dict[int, Closeness]:
        rows = (corpus, limit, among, list(also))
        asked = {"store": store.project_id, "rows": rows, "in_any_language": self._in_any_language}
        return self._answer(words=words[:_CHARACTERS_SENT], **asked) or {}

    def likeness(self, one: str, other: str) -> float:
        return float(self._answer(words=one, other=other) or 0)
