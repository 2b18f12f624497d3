"""Capturing one transcript, reading on from where the last capture stopped."""

import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from somtum.agents.transcripts import Transcript
from somtum.app.ingest import consumers
from somtum.capture import extractor, turn_groups
from somtum.capture.turn_context import Setting
from somtum.capture.writer import Captured, as_memory, keep
from somtum.core import home, notices
from somtum.core.errors import NotATranscriptError
from somtum.core.memory import Memory
from somtum.core.text import strings
from somtum.core.turn import Turn
from somtum.store import transcript_cursors
from somtum.store.transcript_cursors import Cursor
from somtum.store.workspace import Workspace

Batch = list[tuple[Turn, list[Memory]]]

_BATCH = 200
_SURELY_A_CONVERSATION = 100_000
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
        os.path.getsize(path)
        - transcript_cursors.get(workspace.store, os.path.realpath(path)).read_to,
        0,
    )


def _save(setting: Setting, batch: Batch, tally: Captured) -> None:
    store = setting.workspace.store
    with store.writing():
        for turn, captured in batch:
            for memory in captured:
                keep(store, memory, setting.default_branch, tally)
            consumers.follow(setting.workspace, turn, captured)
    batch.clear()


def _is_understood(setting: Setting, transcript: Transcript, has_turns: bool) -> bool:
    """For a file that was read from its start."""
    if not transcript.records.parsed and transcript.records.end > 2:
        raise NotATranscriptError(transcript.path)
    if has_turns:
        notices.withdraw(setting.project, "unreadable")
    elif transcript.records.end > _SURELY_A_CONVERSATION:
        notices.post(
            setting.project,
            "unreadable",
            f"No turn could be read in {transcript.path}; its format may be new.",
        )
        return False
    return True


def capture_file(
    setting: Setting, path: str, *, last_answer: str = "", session_id: str = ""
) -> Captured:
    """The place in the file is saved after the memories, so a crash loses nothing."""
    store, tally, path = setting.workspace.store, Captured(), os.path.realpath(path)
    with open(path, "rb", buffering=2**20) as stream:
        status = os.fstat(stream.fileno())
        cursor = transcript_cursors.get(store, path)
        if cursor.mark != _mark(stream, cursor.read_to):
            cursor = Cursor()
        if cursor.read_to == status.st_size and not last_answer:
            return tally
        transcript = Transcript(stream, cursor.resume_at, cursor.context)
        batch: Batch = []
        turn, in_focus = None, transcript.context.setdefault("in_focus", [])
        undated = int(status.st_mtime * 1000)
        for turn in turn_groups.joined(_with_last_answer(transcript, last_answer)):
            if not setting.is_off_the_record(turn):
                setting.localise(turn)
                turn.session_id = session_id or turn.session_id
                found = extractor.of(turn, in_focus)
                batch.append((turn, [as_memory(note, turn, setting, undated) for note in found]))
            if len(batch) >= _BATCH:
                _save(setting, batch, tally)
        if broken := transcript.records.broken:
            home.log(
                "capture", f"WARN: passed over {strings.count(broken, 'broken line')} in {path}"
            )
        # One that is not understood stays unread, so that a later version can read it.
        if cursor.read_to or _is_understood(setting, transcript, turn is not None):
            end = transcript.records.end
            may_grow = turn and (not turn.answer or end - turn.offset < _REREAD_BYTES)
            resume_at = turn.offset if turn and may_grow else end
            with store.writing():
                _save(setting, batch, tally)
                transcript_cursors.save(
                    store, path, Cursor(resume_at, end, _mark(stream, end), transcript.context)
                )
    return tally


def pass_over(workspace: Workspace, path: str, end: int) -> None:
    """Count a transcript as read up to `end`, keeping nothing that was said off the record."""
    path, setting = os.path.realpath(path), Setting(workspace)
    cursor = transcript_cursors.get(workspace.store, path)
    if end <= cursor.read_to:
        return
    with open(path, "rb") as stream:
        # Where its times show which turns were in a pause, the earlier ones need not be lost.
        if any(map(setting.was_paused, Transcript(stream, cursor.resume_at, cursor.context))):
            capture_file(setting, path)
        else:
            transcript_cursors.save(
                workspace.store, path, Cursor(end, end, _mark(stream, end), cursor.context)
            )
