"""Moving everything in one store into another."""

from somtum.store import conflicts, markers, memory_reader, memory_writer, metadata, purge
from somtum.store.database import Store
from somtum.store.journal import entries, turns
from somtum.store.tables import TABLES, Merge, Table


def absorb(target: Store, source: Store, with_counts: bool = True) -> None:
    """One transaction. Repeating it, after a crash that left the source behind, adds nothing.

    Two backups of one store share their statistics, so only one is taken `with_counts`.
    """
    was_merged = metadata.was_merged(metadata.IDENTITY.get(source))
    target.run("ATTACH ? AS other", source.path)
    try:
        with target.writing():
            _merge_memories(target, source)
            for turn in turns.changed_after(source, 0):
                entries.merge(target, entries.of_turn(source, turn))
            counts = with_counts and not was_merged.get(target)
            for table in TABLES:
                if table.merge is Merge.ADD or (
                    counts and table.merge in (Merge.RENUMBER, Merge.SUM)
                ):
                    _copy_rows(target, table)
            was_merged.set(target, 1)
            # Last, so that it also reaches the rows that were just copied.
            if purged := markers.all_in(source) + markers.all_in(target):
                purge.purge(target, purged, is_news=False)
    finally:
        target.run("DETACH other")


def _merge_memories(target: Store, source: Store) -> None:
    for memory in memory_reader.newest(source, memory_reader.Filter("all")):
        conflicts.reconcile(target, memory, memory_writer.history(source, memory.id))
    target.run(
        """UPDATE main.observations AS kept SET embedding = old.embedding
        FROM other.observations AS old WHERE old.id = kept.id AND old.body = kept.body
        AND old.embedding IS NOT NULL"""
    )


def _copy_rows(target: Store, table: Table) -> None:
    columns = target.rows("SELECT name, pk FROM pragma_table_info(?, 'main')", table.name)
    names = [name for name, _ in (columns[1:] if table.merge is Merge.RENUMBER else columns)]
    values = ", ".join("?" if name == "project_id" else name for name in names)
    on_conflict = "DO NOTHING"
    if table.merge is Merge.SUM:
        key = ", ".join(name for name, is_key in columns if is_key)
        sums = ", ".join(f"{name} = {name} + excluded.{name}" for name in table.counters)
        on_conflict = f"({key}) DO UPDATE SET {sums}"
    target.run(
        f"INSERT INTO main.{table.name} ({', '.join(names)})"
        f" SELECT {values} FROM other.{table.name} WHERE 1 ON CONFLICT {on_conflict}",
        *([target.project_id] if "project_id" in names else []),
    )
