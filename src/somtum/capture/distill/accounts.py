"""A thread as a model reads it. Without a journal, a single memory stands in for one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from somtum.core.records.journal import JournalTurn, Passage
from somtum.core.records.memory import Memory
from somtum.core.text import strings
from somtum.store import memory_reader
from somtum.store.journal import passages, threads, turns
from somtum.store.workspace import Workspace

_UNITS, _LEAST_OF_A_TURN = 9_000, 900
_SPEAKERS = {"user": "Developer", "shell": "Shell"}


@dataclass
class Account:
    text: str
    turns: list[JournalTurn]
    # What those turns gave, oldest first: plain memories, and any earlier note.
    memories: list[Memory]


def _of_turn(said: list[Passage], room: int) -> str:
    """What the agent said between steps matters only after a failure."""
    lines, has_failed = [], False
    for each in said:
        has_failed = has_failed or each.kind == "error"
        is_told = (
            each.speaker == "user" or each.is_answer or each.kind in ("error", "commit", "plan")
        )
        if (is_told or (has_failed and each.kind == "prose")) and not (
            each.superseded_by or each.is_ruled_out
        ):
            lines.append(f"{_SPEAKERS.get(each.speaker, 'Agent')}: {each.text}")
    # The request and the ending matter most.
    while len(lines) > 3 and sum(map(len, lines)) > room:
        del lines[len(lines) // 2]
    return "\n".join(lines)


def of_memory(workspace: Workspace, memory_id: str) -> Account | None:
    store = workspace.store
    if not (memory := memory_reader.get(store, memory_id)) or memory.deleted_at:
        return None
    own = [
        turn for turn in turns.of_memory(store, memory_id) if turn.conversation == memory.session_id
    ]
    if not (thread := threads.of_turn(store, own[0]) if own else None):
        earlier = memory_reader.with_ids(store, [memory.superseded_by or ""])
        return Account(workspace.redact(memory.body), [], [memory, *earlier])
    room = max(_UNITS // len(thread.turns), _LEAST_OF_A_TURN)
    lines = [_of_turn(passages.of_turn(store, turn), room) for turn in thread.turns]
    if files := strings.distinct(file for turn in thread.turns for file in turn.files):
        lines.append(f"Changed: {', '.join(files[:10])}")
    links = memory_reader.of_turns(store, [turn.key for turn in thread.turns])
    given = {each.id: each for _, each in links if each.session_id == memory.session_id} | {
        memory.id: memory
    }
    # Again, since a pattern may be newer than the text.
    return Account(workspace.redact("\n".join(lines)), thread.turns, list(given.values()))


def of_memories(workspace: Workspace, memory_ids: Iterable[str]) -> Iterator[Account]:
    """One for each thread."""
    seen: set[str] = set()
    for memory_id in memory_ids:
        if memory_id not in seen and (account := of_memory(workspace, memory_id)):
            seen.update(each.id for each in account.memories)
            yield account
