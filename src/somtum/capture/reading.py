"""Capturing one transcript, reading on from where the last capture stopped."""

import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from somtum.agents.transcripts import Transcript
from somtum.agents.turn import Turn
from somtum.capture import exchanges, notes, sequels
from somtum.capture.keeping import Captured, as_memory, keep
from somtum.capture.setting import Setting
from somtum.errors import NotATranscriptError
from somtum.memory import Memory
from somtum.store import cursors
from somtum.store.cursors import Cursor
from somtum.workspace import Workspace

_BATCH = 200
# A finished turn longer than this is not read again for the sake of a later "yes, do it".
_REREAD_BYTES = 8 * 2**20


def _mark(stream: BinaryIO, end: int) -> str:
    stream.seek(max(end - 1024, 0))
    return str(zlib.crc32(stream.read(min(end, 1024))))


def _with_last_answer(transcript: Transcript, last_answer: str) -> Iterator[Turn]:
    """The client may report a turn's answer before it has written it down."""
    previous = None
    for turn in transcript:
        if previous:
            yield previous
        previous = turn
    if previous:
        if not previous.answer:
            previous.say(last_answer)
        yield previous


def unread_bytes(workspace: Workspace, path: str) -> int:
    return max(
        os.path.getsize(path) - cursors.get(workspace.store, os.path.realpath(path)).read_to, 0
    )


def capture_file(
    setting: Setting,
    path: str,
    *,
    last_answer: str = "",
    session_id: str = "",
) -> Captured:
    """Memories and the place in the file are saved together, so a crash loses nothing."""
    store, tally = setting.workspace.store, Captured()
    path = os.path.realpath(path)
    with open(path, "rb", buffering=2**20) as stream:
        status = os.fstat(stream.fileno())
        cursor = cursors.get(store, path)
        if cursor.mark != _mark(stream, cursor.read_to):
            cursor = Cursor()
        if cursor.read_to == status.st_size and not last_answer:
            return tally
        transcript = Transcript(stream, cursor.resume_at, cursor.context)
        found: list[tuple[Turn, list[Memory]]] = []

        def save(cursor: Cursor | None) -> None:
            with store.writing():
                for turn, captured in found:
                    for memory in captured:
                        keep(store, memory, setting.default_branch, tally)
                    sequels.follow(setting.workspace, turn, captured)
                if cursor:
                    cursors.save(store, path, cursor)
            found.clear()

        turn, in_focus = None, transcript.context.setdefault("in_focus", [])
        for turn in exchanges.joined(_with_last_answer(transcript, last_answer)):
            if not setting.is_off_the_record(turn):
                setting.localise(turn)
                turn.session_id = session_id or turn.session_id
                undated = int(status.st_mtime * 1000)
                found.append(
                    (
                        turn,
                        [
                            as_memory(note, turn, setting, undated)
                            for note in notes.of(turn, in_focus)
                        ],
                    )
                )
            if len(found) >= _BATCH:
                save(None)
        end = transcript.records.end
        if not transcript.records.parsed and not cursor.read_to and end > 2:
            raise NotATranscriptError(path)
        reread = turn and (not turn.answer or end - turn.offset < _REREAD_BYTES)
        save(
            Cursor(
                turn.offset if turn and reread else end, end, _mark(stream, end), transcript.context
            )
        )
    return tally


def pass_over(workspace: Workspace, path: str, end: int) -> None:
    """Count a transcript as read up to `end`, keeping nothing from it."""
    path = os.path.realpath(path)
    cursor = cursors.get(workspace.store, path)
    if end > cursor.read_to:
        with open(path, "rb") as stream:
            cursors.save(
                workspace.store, path, Cursor(end, end, _mark(stream, end), cursor.context)
            )
