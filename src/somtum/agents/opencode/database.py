"""Reading OpenCode's SQLite store, read-only. It also holds logins, whose tables are never read.

A conversation's location is `DATABASE#SESSION`. A position in it is a time in milliseconds:
undo deletes messages, so no count of them would keep growing.
"""

from __future__ import annotations

import json
import os
import sqlite3

from somtum.agents.fields import object_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

_LOCK_TIMEOUT = 2.0
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23", os.sep: "/"})


def _rows(file: str, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
    """Raises OSError, as an unreadable transcript file does."""
    uri = f"file:///{file.translate(_URI_ESCAPES).removeprefix('/')}?mode=ro"
    try:
        connection = sqlite3.connect(uri, _LOCK_TIMEOUT, uri=True)
        try:
            connection.text_factory = lambda content: content.decode("utf-8", "replace")
            yield from connection.execute(sql, parameters)
        finally:
            connection.close()
    except sqlite3.Error as error:
        raise OSError(f"{file} cannot be read as OpenCode's store ({error}).") from None


def _decoded(content: Any) -> dict[str, Any]:
    try:
        value = json.loads(content)
    except (TypeError, ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def time_at(record: dict[str, Any], key: str) -> int:
    value = object_at(record, "time").get(key)
    return value if type(value) is int else 0


class Message:
    def __init__(self, message_id: str, created: int, info: dict[str, Any]) -> None:
        self.id, self.created, self.info = message_id, created, info
        self.ended = max(time_at(info, "completed"), created)
        self.parts: list[dict[str, Any]] = []


class Session:
    def __init__(self, file: str, session_id: str) -> None:
        self.file, self.id = file, session_id
        self.location = f"{file}#{session_id}"

    @classmethod
    def at(cls, location: str) -> Session | None:
        """None unless the location has this form and its database is there."""
        file, _, session_id = location.rpartition("#")
        is_session = session_id.replace("_", "").replace("-", "").isalnum()
        return (
            cls(os.path.realpath(file), session_id) if is_session and os.path.isfile(file) else None
        )

    def details(self) -> dict[str, Any] | None:
        """None if the conversation has been deleted."""
        sql = "SELECT directory, title, parent_id, revert FROM session WHERE id = ?"
        for folder, title, parent, revert in _rows(self.file, sql, self.id):
            return {"folder": folder, "title": title, "parent": parent, "revert": _decoded(revert)}
        return None

    def last_message(self) -> Message | None:
        """Without its parts."""
        sql = """SELECT id, time_created, data FROM message WHERE session_id = ?
                 ORDER BY time_created DESC, id DESC LIMIT 1"""
        for message_id, created, data in _rows(self.file, sql, self.id):
            return Message(message_id, created, _decoded(data))
        return None

    def end(self) -> int:
        last = self.last_message()
        return last.ended + 1 if last else 0

    def message_times(self) -> dict[str, int]:
        sql = "SELECT id, time_created FROM message WHERE session_id = ?"
        return dict(_rows(self.file, sql, self.id))

    def bytes_after(self, position: int) -> int:
        sql = """SELECT total(length(p.data)) FROM message m JOIN part p ON p.message_id = m.id
                 WHERE m.session_id = ? AND m.time_created >= ?"""
        return int(sum(size for (size,) in _rows(self.file, sql, self.id, position)))

    def messages(self, start: int = 0) -> Iterator[Message]:
        """One statement, so that they are all of one moment while the client writes on."""
        sql = """SELECT m.id, m.time_created, m.data, p.data
                 FROM message m LEFT JOIN part p ON p.message_id = m.id
                 WHERE m.session_id = ? AND m.time_created >= ?
                 ORDER BY m.time_created, m.id, p.id"""
        message = None
        for message_id, created, info, part in _rows(self.file, sql, self.id, start):
            if not message or message.id != message_id:
                if message:
                    yield message
                message = Message(message_id, created, _decoded(info))
            message.parts.append(_decoded(part))
        if message:
            yield message


def sessions(file: str, limit: int = -1) -> list[tuple[Session, str]]:
    """Each with its folder, newest first. A subagent's is read as part of its parent's."""
    sql = """SELECT id, directory FROM session WHERE parent_id IS NULL
             ORDER BY time_updated DESC LIMIT ?"""
    return [(Session(file, session_id), folder) for session_id, folder in _rows(file, sql, limit)]
