"""Replacing a wrong memory, passage or thread. The old one is superseded, and can be restored."""

from collections.abc import Iterable

from somtum.app import memories
from somtum.app.browsing import journal
from somtum.app.correcting import forgetting
from somtum.core.errors import InputError
from somtum.core.records.journal import Conversation, Passage, Thread
from somtum.core.records.memory import GLOBAL_ID, Memory
from somtum.core.records.memory_parts import CORRECTION
from somtum.store import cached_answers, memory_reader, memory_writer
from somtum.store.journal import derived, journal_writer, passages, turns
from somtum.store.workspace import Workspace

Replaceable = Memory | Passage | Thread


def _replaceable(workspace: Workspace, wanted: str) -> Replaceable:
    old = journal.find(workspace, wanted)
    if isinstance(old, Conversation):
        raise InputError(f"{old.id} is a conversation. Give one of its memories or passages.")
    if isinstance(old, Thread):
        if not _wrong_passages(workspace, old):
            raise InputError(
                f"{old.short_id} is forgotten or replaced already, so it is not recalled."
            )
        return old
    if old.deleted_at or (isinstance(old, Passage) and journal.is_hidden(workspace, old)):
        raise InputError(f"{old.short_id} is forgotten or taken back, so it is not recalled.")
    if old.superseded_by:
        raise InputError(
            f"{old.short_id} is already superseded by {old.superseded_by}. "
            f"Replace that one, or first: somtum restore {old.short_id}"
        )
    return old


def _check_successor(old: Replaceable, new: Memory) -> None:
    if new.id == old.id:
        raise InputError(f"{old.short_id} cannot replace itself.")
    # A circle can only be closed through a memory that is superseded already.
    if not new.live:
        state = "forgotten" if new.deleted_at else f"itself superseded, by {new.superseded_by}"
        raise InputError(f"{new.short_id} is {state}. First: somtum restore {new.short_id}")
    if isinstance(old, Memory) and old.project_id == GLOBAL_ID != new.project_id:
        raise InputError(
            f"{old.short_id} holds in every project, so only a global memory can replace it."
        )


def _wrong_passages(workspace: Workspace, old: Replaceable) -> list[Passage]:
    if isinstance(old, Thread):
        return [
            each
            for at, each in enumerate(passages.of_turns(workspace.store, old.turns))
            # The opening question stays, or the correction would have no subject.
            if not (
                each.superseded_by
                or (at == 0 and each.kind == "prompt" and each.text.endswith(("?", "？")))
            )
        ]
    return [old] if isinstance(old, Passage) else []


def _wrong_memories(workspace: Workspace, old: Replaceable) -> list[Memory]:
    """Of a passage, those that quote it. They are made again without it."""
    if isinstance(old, Memory):
        return [old]
    if isinstance(old, Thread):
        return [each for each in forgetting.memories_of(workspace.store, old) if each.live]
    quoting = derived.changed_by(workspace.store, [derived.Said(old.doc, old.turn.key, old.text)])
    return [each for each, _ in quoting if each.live]


def _mark(workspace: Workspace, old: Replaceable, wrong: list[Memory], new: Memory) -> Memory:
    store = workspace.store
    with derived.following(store, forgetting.conversation_of(old)):
        for memory in [] if isinstance(old, Passage) else wrong:
            memories.change(workspace, memory, superseded_by=new.id)
        for passage in (said := _wrong_passages(workspace, old)):
            journal_writer.set_passage_superseded(store, passage, new.id)
        said_in = [each.turn for each in said] or turns.of_memory(store, old.id)
        # The cache would otherwise go on giving the wrong answer.
        for entry_id in (*(each.id for each in wrong), *(turn.id for turn in said_in)):
            cached_answers.retire(store, entry_id)
        # A standing rule that is corrected stays a standing rule.
        return memories.pin(workspace, new) if any(each.pinned for each in wrong) else new


def supersede(workspace: Workspace, old_id: str, new_id: str) -> tuple[Replaceable, Memory]:
    """Let a stored memory take the place of a memory or a passage. Returns both."""
    with workspace.store.writing():
        old, new = _replaceable(workspace, old_id), journal.find(workspace, new_id)
        if not isinstance(new, Memory):
            raise InputError(
                "Only a memory can replace something. Store the right text with `somtum remember`."
            )
        _check_successor(old, new)
        wrong = [each for each in _wrong_memories(workspace, old) if each.id != new.id]
        return old, _mark(workspace, old, wrong, new)


def _place_like(workspace: Workspace, new: Memory, old: Replaceable) -> Memory:
    """A correction holds wherever the mistake did, whichever branch or folder it is made in."""
    if isinstance(old, Memory):
        folder, branch, commit = old.folder, old.git_branch, old.git_commit
    else:
        turn = old.turn if isinstance(old, Passage) else old.turns[-1]
        folder, branch, commit = turn.folder, turn.branch, None
    place = {"folder": folder}
    if branch != new.git_branch:
        place |= {"git_branch": branch, "git_commit": commit}
    return memory_writer.update(workspace.store_of(new), new, keep_history=False, **place)


def replace(
    workspace: Workspace,
    old_id: str,
    body: str,
    *,
    title: str | None = None,
    files: Iterable[str] | None = None,
    source: str = "manual",
) -> tuple[Replaceable, Memory]:
    """Store the right text, and let it supersede a memory or a passage. Returns both."""
    with workspace.store.writing():
        old = _replaceable(workspace, old_id)
        wrong = _wrong_memories(workspace, old)
        like = wrong[0] if wrong else None
        new = memories.remember(
            workspace,
            body,
            title=title,
            kind=like.kind if like else "learning",
            files=files if files is not None else like.files if like else (),
            tags=[CORRECTION],
            scope=like.scope if like else "project",
            source=source,
        )
        if new.project_id != GLOBAL_ID:
            new = _place_like(workspace, new, old)
        if like and like.shared:
            new = memories.share(workspace, new)
        return old, _mark(workspace, old, wrong, new)


def passages_corrected_by(workspace: Workspace, memory: Memory) -> list[Passage]:
    return passages.corrected_by(workspace.store, memory.id)


def undo(workspace: Workspace, correction: Memory) -> None:
    """Restore all that it replaced. It is forgotten itself if it was written only as a correction."""
    store = workspace.store
    with store.writing():
        for passage in passages.corrected_by(store, correction.id):
            forgetting.restore(workspace, passage)
        for memory in memory_reader.superseded_by(workspace.store_of(correction), correction.id):
            memories.change(workspace, memory, superseded_by=None)
        if CORRECTION in correction.tags:
            forgetting.forget(workspace, correction)
