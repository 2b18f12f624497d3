"""Making memories and to-dos again without the passages that a purge has selected.

A memory gets a new id, so that the marker of its old one erases each earlier wording: in its
history, in the backups, on remotes and on other devices.
"""

from collections.abc import Collection

from somtum.core.ids import derived_id
from somtum.core.records.memory import Memory
from somtum.core.records.withheld import Withheld
from somtum.store import brief_sources, memory_reader, memory_writer
from somtum.store.database import Store
from somtum.store.journal import derived, journal_writer, turns
from somtum.store.journal.derived import Said, Tracer

_OWN_TURNS = f"""SELECT turn FROM turn_memories JOIN {turns.FROM}
    WHERE turns.key = turn AND memory = ? AND conversations.id = ?"""


def _reissue(store: Store, old: Memory, rest: Memory, turn_keys: Collection[int]) -> str:
    """It belongs to the first turn that is left, which may be of a conversation that repeated it."""
    left = sorted(turns.by_key(store, list(turn_keys)).values(), key=lambda turn: turn.created_at)
    if left and all(turn.conversation != old.session_id for turn in left):
        rest = rest.replace(session_id=left[0].conversation, created_at=left[0].created_at)
    new = rest.replace(id=derived_id(rest.created_at, f"{old.id} {rest.title} {rest.body}"))
    memory_writer.insert(store, new)
    for turn in left:
        journal_writer.link(store, turn, [new.id])
    store.run("UPDATE repeats SET of = ? WHERE of = ?", new.id, old.id)
    return new.id


def beside(memory: Memory, named: Collection[str]) -> Memory:
    """A rule that a purged memory only quoted stays, since all that it says would be taken."""
    return Withheld(named).quotations_only().remade(memory) or memory


def _without(store: Store, memory: Memory, tracer: Tracer, going: set[int]) -> Memory | None:
    """The very same object if neither it nor an earlier wording owes them anything."""
    keys = derived.turns_of(store, memory)
    if keys and going.issuperset(keys):
        # It was not named, so another memory of the same turn was. It loses what it quotes of that.
        named = store.column("SELECT body FROM observations WHERE id IN temp.purging")
        return beside(memory, named)
    earlier = (
        memory.replace(title=each["title"], body=each["body"])
        for each in memory_writer.history(store, memory.id)
    )
    is_only_repeated = going.issuperset(store.column(_OWN_TURNS, memory.id, memory.session_id))
    rest = tracer.remade(memory)
    if rest is memory and (
        (is_only_repeated and not going.issuperset(keys))
        or any(tracer.remade(each) is not each for each in earlier)
    ):
        return memory.replace()
    return rest


def _follow_forgotten(store: Store, memory: Memory, going: set[int]) -> None:
    """It may have been kept for the sake of a turn that now goes."""
    times = [
        turn.deleted_at or 0 for turn in turns.of_memory(store, memory.id) if turn.key not in going
    ]
    if times and all(times) and not memory.deleted_at:
        memory.deleted_at = memory_writer.update(store, memory, deleted_at=max(times)).deleted_at


def _remove_open_items(store: Store, tracer: Tracer, turn_keys: Collection[int]) -> None:
    for key in turn_keys:
        withheld = tracer.given([key])
        for number, text in store.rows("SELECT number, text FROM open_items WHERE turn = ?", key):
            if withheld.is_in(text):
                store.run("DELETE FROM open_items WHERE turn = ? AND number = ?", key, number)


def remake_selected(store: Store, is_backup: bool) -> list[str]:
    """Returns the ids of the memories that must go. A backup gets nothing in their place."""
    sql = "SELECT doc, turn, text FROM passages WHERE doc IN temp.purging_passages"
    gone = [Said(*row) for row in store.rows(sql)]
    going, named = (
        set(store.column(f"SELECT * FROM temp.{each}")) for each in ("purging_turns", "purging")
    )
    tracer = Tracer(store, gone)
    _remove_open_items(store, tracer, {each.turn for each in gone} - going)
    near = [each for each in derived.memories_near(store, gone) if each.id not in named]
    reworded = brief_sources.with_a_purged_history(store, gone)
    lines = [each.id for each in (*brief_sources.going_with(store, gone), *reworded)]
    if is_backup:
        return lines + [
            each.id for each in near if _without(store, each, tracer, going) is not each
        ]
    for line in reworded:
        _reissue(store, line, line, ())
    for memory in near:
        _follow_forgotten(store, memory, going)
    changed = [
        (each, rest) for each in near if (rest := _without(store, each, tracer, going)) is not each
    ]
    successors = {
        old.id: rest and _reissue(store, old, rest, set(derived.turns_of(store, old)) - going)
        for old, rest in changed
    }
    for old, _ in changed:
        # What it had replaced stays replaced, unless it was only a model's rewording of that.
        if successors[old.id] or old.source == "distilled":
            for replaced in memory_reader.superseded_by(store, old.id):
                memory_writer.update(store, replaced, superseded_by=successors[old.id])
    return [*successors, *lines]
