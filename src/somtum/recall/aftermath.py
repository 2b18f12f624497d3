"""What became of a thread's statements, by facts alone: undone, refuted, or corrected by the user."""

from collections.abc import Collection, Iterable, Sequence

from somtum.core.records.journal import JournalTurn, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.records.memory_parts import DEAD_END, TRANSIENT
from somtum.recall.freshness import Freshness, Standing
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.journal import turns

_LONGEST_CHAIN = 20


def _latest(store: Store, memory_id: str) -> Memory | None:
    """The memory, or the last of those that replaced it in turn."""
    for _ in range(_LONGEST_CHAIN):
        memory = memory_reader.get(store, memory_id)
        if not (memory and memory.superseded_by):
            return memory if memory and memory.live else None
        memory_id = memory.superseded_by
    return None


def _was_corrected(store: Store, memory: Memory) -> bool:
    if not memory.edited_at:
        return False
    # Few memories are edited, so a hook seldom pays for this import.
    from somtum.store import memory_writer

    return memory_writer.was_corrected(store, memory)


class Aftermath:
    def __init__(self, store: Store, thread: Thread) -> None:
        self._store, self._thread = store, thread
        links = memory_reader.of_turns(store, [turn.key for turn in thread.turns])
        self._links = list(links)
        self.memories = list({memory.id: memory for _, memory in links}.values())
        self.corrections: list[Memory] = []
        self._overtaken: set[int] = set()
        for key, memory in links:
            if memory.deleted_at or turns.went_with_a_correction(store, memory):
                continue
            own = {each.id for its_key, each in links if its_key == key}
            # A distilled note supersedes its own turn's plain memory, and takes nothing back.
            if memory.superseded_by and memory.superseded_by not in own:
                self._overtake(key, _latest(store, memory.superseded_by))
            elif memory.live and _was_corrected(store, memory):
                self._overtake(key, memory, is_told=True)
            elif TRANSIENT in memory.tags:
                self._overtaken.add(key)

    def _overtake(self, key: int | None, successor: Memory | None, is_told: bool = False) -> None:
        """A successor that a later turn of the thread made need not be told, since that turn is."""
        is_own = successor in self.memories and not is_told
        if key is not None and successor and is_own and DEAD_END in successor.tags:
            self._links.append((key, successor))  # What was tried is still told, with that label.
        elif key is not None:
            self._overtaken.add(key)
        if successor and not is_own and successor not in self.corrections:
            self.corrections.append(successor)

    def note_superseded(self, said: Iterable[Passage]) -> None:
        for memory_id in dict.fromkeys(each.superseded_by for each in said):
            if memory_id:
                self._overtake(None, _latest(self._store, memory_id), is_told=True)

    def summary(self) -> Memory | None:
        """A model's note on all of the thread, unless something of that has been corrected since."""
        keys = {key for key, _ in self._links}
        for memory in reversed(self.memories if not self.corrections else []):
            if memory.source == "distilled" and memory.live:
                return (
                    memory
                    if keys == {key for key, each in self._links if each.id == memory.id}
                    else None
                )
        return None

    def stands(self, passage: Passage) -> bool:
        """An overtaken turn keeps only its question, without which the correction has no subject."""
        if passage.superseded_by or passage.is_ruled_out:
            return False
        is_question = passage.kind == "prompt" and passage.text.endswith(("?", "？"))
        return is_question or passage.turn.key not in self._overtaken

    def _live_of(self, turn_keys: Collection[int]) -> list[Memory]:
        return [each for key, each in self._links if key in turn_keys and each.live]

    def label(self, turn_keys: Collection[int]) -> str:
        """For those of its turns that are told."""
        worked = [each for each in self._live_of(turn_keys) if each.files]
        undone = [DEAD_END in each.tags for each in worked]
        if not any(undone):
            return ""
        return "dead end: its edits were undone" if all(undone) else "some of its edits were undone"

    def standing(self, freshness: Freshness, told: Sequence[JournalTurn], said: str) -> Standing:
        """What git and the files say of its latest work."""
        keys = [turn.key for turn in told]
        if self.label(keys) or self.corrections:
            return Standing()
        last = self._thread.turns[-1]
        worked = [each for each in self._live_of(keys) if each.files]
        bare = Memory(
            id=last.id,
            project_id=self._store.project_id,
            title="",
            created_at=0,
            git_branch=last.branch,
        )
        return freshness.of(worked[-1] if worked else bare, said, told)
