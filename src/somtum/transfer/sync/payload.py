"""What is sent of a memory, and how what arrives is merged."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from somtum.core.errors import SomtumError
from somtum.core.records.memory import BRIEF, Memory
from somtum.store import change_log, conflicts, markers, memory_reader, memory_writer, purge
from somtum.store.journal import skipped_turns
from somtum.store.workspace import Workspace
from somtum.transfer import records
from somtum.transfer.sync import segments

_BATCH = 1_000


@dataclass
class Team:
    """A team gets only what was shared, with its author, and never a pin or an earlier text."""

    author: str
    kinds: list[str]

    def takes(self, memory: Memory) -> bool:
        return memory.shared or (memory.kind in self.kinds and memory.session_id != BRIEF)


def _without_pin(memory: Memory) -> Memory:
    revisions = dict(memory.revisions or {})
    revisions.pop("pinned", None)
    return memory.replace(pinned=False, revisions=revisions or None)


def _redacted(wording: dict[str, Any], workspace: Workspace) -> dict[str, Any]:
    """Again, since a pattern may be newer than the text, and the original Somtum redacted less."""
    texts = {name: workspace.redact(wording[name]) for name in ("title", "body")}
    return texts | {name: list(map(workspace.redact, wording[name])) for name in ("files", "tags")}


def _concerns(marker: str, team: Team | None) -> bool:
    """A team neither learns of the journal nor purges it by name."""
    return not (team and markers.is_of_journal(marker))


def without_purged(purged: Collection[str], line: str) -> str:
    memory_id = (record := json.loads(line))["id"]
    if memory_id not in purged or record.get("purged"):
        return line
    alone = markers.of_memory(memory_id)
    return segments.line_of({"id": alone if alone in purged else memory_id, "purged": True})


def outgoing(workspace: Workspace, memory_id: str, team: Team | None) -> dict[str, Any] | None:
    store = workspace.store
    if (memory := memory_reader.get(store, memory_id)) is None:
        is_sent = markers.is_set(store, memory_id) and _concerns(memory_id, team)
        return {"id": memory_id, "purged": True} if is_sent else None
    memory = memory.replace(**_redacted(memory_writer.wording(memory), workspace))
    if team is None:
        history = [
            version | _redacted(version, workspace)
            for version in memory_writer.history(store, memory_id)
        ]
        return records.to_record(memory, history)
    if not team.takes(memory):
        return None
    return records.to_record(
        _without_pin(memory).replace(author=memory.author or team.author, shared=True)
    )


def parsed(content: bytes) -> list[dict[str, Any]]:
    """Raises ValueError unless every line is a JSON object."""
    lines = content.decode("utf-8-sig").split("\n")
    try:
        found = [json.loads(line) for line in lines if line.strip()]
    except RecursionError:
        raise ValueError("a line is nested too deeply") from None
    if not all(isinstance(record, dict) for record in found):
        raise ValueError("a line is not a JSON object")
    return found


def _merge_one(
    workspace: Workspace, record: dict[str, Any], mailbox_id: str, team: Team | None
) -> bool:
    store = workspace.store
    incoming, history = records.to_memory(records.Incoming.checked(record), workspace.redact)
    if team:
        incoming = _without_pin(incoming).replace(
            author=incoming.author or "a teammate", shared=True
        )
    # What was kept out here may have been stored by a device that read the same transcript.
    if skipped_turns.has_any(store, [incoming.id]) and not memory_reader.get(store, incoming.id):
        return False
    if not conflicts.reconcile(store, incoming, history):
        return False
    merged = memory_reader.get(store, incoming.id)
    theirs = set(map(memory_writer.version_key, (*history, memory_writer.version_of(incoming))))
    nothing_more = team or theirs.issuperset(
        map(memory_writer.version_key, memory_writer.history(store, incoming.id))
    )
    if (
        merged
        and nothing_more
        and conflicts.same_state(_without_pin(merged) if team else merged, incoming)
    ):
        change_log.mark_origin(store, incoming.id, mailbox_id)
    return True


def merge(
    workspace: Workspace, found: list[dict[str, Any]], mailbox_id: str, team: Team | None
) -> tuple[set[str], list[str]]:
    """The ids that changed here, and what was wrong with any record."""
    store, problems = workspace.store, []
    changed: set[str] = set()
    arrived = {str(record.get("id")) for record in found if record.get("purged")}
    if purged := [
        each for each in arrived if _concerns(each, team) and not markers.is_set(store, each)
    ]:
        purge.purge(store, purged)
        changed.update(
            each for each in purged if not (markers.turn_in(each) or markers.is_of_text(each))
        )
    states = [record for record in found if not record.get("purged")]
    for start in range(0, len(states), _BATCH):
        with store.writing():
            for record in states[start : start + _BATCH]:
                try:
                    if _merge_one(workspace, record, mailbox_id, team):
                        changed.add(record.get("id", ""))
                except SomtumError as error:
                    problems.append(str(error))
    return changed, problems
