"""A transcript that is a file of JSON lines, which may still be growing."""

import json
import os
import re
import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import islice
from typing import Any, BinaryIO, Self

from somtum.agents.fields import text_at
from somtum.agents.folders import open_bytes
from somtum.agents.protocol import Transcript
from somtum.core import dates, log
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.records.turn import Ask, Turn
from somtum.core.text import strings

LINE_BYTES = 32 * 2**20
# A finished turn longer than this is not read again for the sake of a later "yes, do it".
_REREAD_BYTES = 8 * 2**20
_RECORDS_SEARCHED = 200
_AGENTS_TALK = re.compile(r'"(?:type|role)": "(?:assistant|agent_?[mM]essage|gemini)')
_YEAR_9000 = 221_845_392_000_000


class Records:
    """Yields each JSON object with its offset. `end` is where the next read should start."""

    def __init__(self, stream: BinaryIO, start: int = 0) -> None:
        self.stream, self.end = stream, start
        self.broken = 0
        # Where lines past the limit start.
        self.skipped_at: list[int] = []

    def __iter__(self) -> Iterator[tuple[dict[str, Any], int]]:
        self.stream.seek(self.end)
        while line := self.stream.readline(LINE_BYTES + 1):
            start, complete = self.end, line.endswith(b"\n")
            if len(line) > LINE_BYTES and not complete:
                self._skip_rest_of_line()
                continue
            try:
                record = json.loads(line.decode("utf-8-sig", "replace"))
            except (ValueError, RecursionError):
                if not complete:
                    return  # Still being written.
                record = None
                self.broken += bool(line.strip())
            self.end += len(line)
            del line
            if isinstance(record, dict):
                yield record, start

    def _skip_rest_of_line(self) -> None:
        while (piece := self.stream.readline(2**20)) and not piece.endswith(b"\n"):
            pass
        self.skipped_at.append(self.end)
        self.end = self.stream.tell()


def time_of(record: dict[str, Any]) -> int:
    """0 where the record has no usable time."""
    try:
        time = dates.parse_iso(text_at(record, "timestamp"))
    except (ValueError, OverflowError):
        return 0
    return time if 365 * dates.DAY <= time < _YEAR_9000 else 0


def first_text(path: str, key: str) -> str:
    """The first text at `key` among a file's first records."""
    try:
        with open_bytes(path) as stream:
            records = islice(Records(stream), _RECORDS_SEARCHED)
            return next(filter(None, (text_at(record, key) for record, _ in records)), "")
    except OSError:
        return ""


class Reader(ABC):
    """Builds turns from one agent's records."""

    agent: str

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        self.path, self.context = path, context
        self.turn: Turn | None = None
        self.saw_rewind = False
        self._rewound: list[list[Ask]] = []

    @classmethod
    def of_whole(cls, path: str) -> Self:
        """One that has been fed every record of a file."""
        reader = cls(path, {})
        with open_bytes(path) as stream:
            for record, offset in Records(stream):
                reader.feed(record, offset)
        return reader

    def rewound(self) -> list[list[Ask]]:
        """Once every record has been fed: the asks of each turn that the user went back on."""
        return self._rewound

    @staticmethod
    @abstractmethod
    def recognises(record: dict[str, Any]) -> bool:
        """Whether only this agent writes such a record."""

    @abstractmethod
    def feed(self, record: dict[str, Any], offset: int) -> None:
        """Add a record to `turn`, or replace `turn` with the one that it opens."""


class JsonlTranscript(Transcript):
    def __init__(self, path: str, reader: type[Reader]) -> None:
        self.agent, self.location, self._reader = reader.agent, os.path.realpath(path), reader
        self._end = 0
        self._rewound: list[list[Ask]] | None = None

    @classmethod
    def open(cls, path: str, reader: type[Reader]) -> "JsonlTranscript | None":
        if not os.path.isfile(path):
            return None
        with open_bytes(path) as stream:
            records = islice(Records(stream), _RECORDS_SEARCHED)
            is_recognised = any(reader.recognises(record) for record, _ in records)
        return cls(path, reader) if is_recognised else None

    def size(self) -> int:
        with open_bytes(self.location) as stream:
            return stream.seek(0, os.SEEK_END)

    def modified_at(self) -> int:
        return int(os.path.getmtime(self.location) * 1000)

    def checksum(self, position: int) -> str:
        with open_bytes(self.location) as stream:
            stream.seek(max(position - 1024, 0))
            return str(zlib.crc32(stream.read(min(position, 1024))))

    def turns(self, start: int, context: dict[str, Any]) -> Iterator[Turn]:
        reader, turn = self._reader(self.location, context), None
        with open_bytes(self.location) as stream:
            records = Records(stream, start)
            for record, offset in records:
                reader.feed(record, offset)
                if not (reader.turn or self.has_unread_talk):
                    self.has_unread_talk = bool(_AGENTS_TALK.search(json.dumps(record)))
                if turn is not reader.turn:
                    if turn:
                        yield turn
                    turn = reader.turn
        self._end, self.saw_rewind = records.end, reader.saw_rewind
        self._rewound = None if start else reader.rewound()
        if records.skipped_at:
            message = f"skipped a line of over 32 MB at byte {records.skipped_at[0]}"
            log.write("warning", "capture", message)
        if records.broken:
            broken = strings.count(records.broken, "broken line")
            log.write("warning", "capture", f"skipped {broken} in {self.location}")
        if turn:
            yield turn

    def rewound(self) -> list[list[Ask]]:
        if self._rewound is None:
            self._rewound = self._reader.of_whole(self.location).rewound()
        return self._rewound

    def cursor(self, last: Turn | None, context: dict[str, Any]) -> Cursor:
        end = resume_at = self._end
        if last and (not last.answer or end - last.offset < _REREAD_BYTES):
            resume_at = last.offset
        return Cursor(resume_at=resume_at, read_to=end, mark=self.checksum(end), context=context)
