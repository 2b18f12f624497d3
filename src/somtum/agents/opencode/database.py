"""Reading OpenCode's SQLite store, read-only. It also holds logins, whose tables are never read.

A conversation's location is `DATABASE#SESSION`. A position in it is a time in milliseconds:
undo deletes messages, so no count of them would keep growing.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from functools import cached_property
from itertools import groupby
from typing import Any

from somtum.agents.fields import object_at, total_at
from somtum.agents.opencode import layouts, version2
from somtum.agents.opencode.layouts import Layout
from somtum.core.json_lines import object_in

_LOCK_TIMEOUT = 2.0
_URI_ESCAPES = str.maketrans({"%": "%25", "?": "%3F", "#": "%23", os.sep: "/"})


def _rows(file: str, sql: str, *parameters: object) -> Iterator[tuple[Any, ...]]:
    """Raises OSError, as an unreadable transcript file does."""
    uri = f"file:///{file.translate(_URI_ESCAPES).removeprefix('/')}?mode=ro"
    try:
        with closing(sqlite3.connect(uri, _LOCK_TIMEOUT, uri=True)) as connection:
            connection.text_factory = lambda content: content.decode("utf-8", "replace")
            yield from connection.execute(sql, parameters)
    except sqlite3.Error as error:
        raise OSError(f"{file} cannot be read as OpenCode's store ({error}).") from None


class Message:
    def __init__(
        self,
        message_id: str,
        created: int,
        kind: str,
        info: dict[str, Any],
        parts: list[dict[str, Any]],
    ) -> None:
        self.is_version_2 = bool(kind)
        if self.is_version_2:
            info, parts = version2.info_of(kind, info), version2.parts_of(kind, info, parts)
        self.id, self.created, self.info, self.parts = message_id, created, info, parts
        self.ended = max(total_at(object_at(info, "time"), "completed"), created)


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

    @cached_property
    def _layout(self) -> Layout:
        """Version 2 copies version 1's conversations, and either may then continue one."""
        if not (found := layouts.among(tables(self.file))):
            raise OSError(f"{self.file} has none of the tables that OpenCode is known to use.")
        return max(found, key=self._last_written) if found[1:] else found[0]

    def _last_written(self, layout: Layout) -> int:
        sql = f"""SELECT (SELECT max(time_created) FROM {layout.messages} WHERE session_id = s.id)
                  FROM {layout.sessions} s WHERE id = ?"""
        return max((at or 0 for (at,) in _rows(self.file, sql, self.id)), default=-1)

    def details(self) -> dict[str, Any] | None:
        """None if the conversation has been deleted."""
        sql = (
            f"SELECT directory, title, parent_id, revert FROM {self._layout.sessions} WHERE id = ?"
        )
        for folder, title, parent, revert in _rows(self.file, sql, self.id):
            return {
                "folder": folder,
                "title": title,
                "parent": parent,
                "revert": object_in(revert or ""),
            }
        return None

    def last_message(self) -> Message | None:
        """Its parts may be missing."""
        sql = f"""SELECT id, time_created, kind, data FROM {self._layout.messages}
                  WHERE session_id = ? ORDER BY time_created DESC, seq DESC LIMIT 1"""
        for message_id, created, kind, data in _rows(self.file, sql, self.id):
            return Message(message_id, created, kind, object_in(data or ""), [])
        return None

    def end(self) -> int:
        last = self.last_message()
        return last.ended + 1 if last else 0

    def message_times(self) -> dict[str, int]:
        sql = f"SELECT id, time_created FROM {self._layout.messages} WHERE session_id = ?"
        return dict(_rows(self.file, sql, self.id))

    def _after(self, position: int, columns: str, order: str = "") -> Iterator[tuple[Any, ...]]:
        sql = f"""SELECT {columns} FROM {self._layout.messages} m
                  LEFT JOIN {self._layout.parts} p ON p.message_id = m.id
                  WHERE m.session_id = ? AND m.time_created >= ? {order}"""
        return _rows(self.file, sql, self.id, position)

    def bytes_after(self, position: int) -> int:
        rows = self._after(position, "total(length(coalesce(p.data, m.data)))")
        return int(sum(size for (size,) in rows))

    def messages(self, start: int = 0) -> Iterator[Message]:
        """One statement, so that they are all of one moment while the client writes on."""
        columns = "m.id, m.time_created, m.kind, m.data, p.data"
        order = f"ORDER BY m.time_created, m.seq, p.{self._layout.part_order}"
        rows = self._after(start, columns, order)
        for (message_id, created, kind, data), group in groupby(rows, lambda row: row[:4]):
            parts = [object_in(part) for *_, part in group if part is not None]
            yield Message(message_id, created, kind, object_in(data or ""), parts)


def tables(file: str) -> set[str]:
    return {name for (name,) in _rows(file, "SELECT name FROM sqlite_master WHERE type = 'table'")}


def sessions(file: str, limit: int = -1) -> list[tuple[Session, str]]:
    """Each with its folder, newest first. A subagent's is read as part of its parent's."""
    every = " UNION ALL ".join(
        f"SELECT id, directory, time_updated FROM {layout.sessions} WHERE parent_id IS NULL"
        for layout in layouts.among(tables(file))
    )
    sql = f"SELECT id, directory, max(time_updated) FROM ({every}) GROUP BY id ORDER BY 3 DESC LIMIT ?"
    rows = _rows(file, sql, limit) if every else ()
    return [(Session(file, session_id), folder) for session_id, folder, _ in rows]
