"""The commit that explains a file."""

import os
from collections.abc import Sequence

from somtum.core import anchors
from somtum.core.records.journal import JournalTurn, Thread
from somtum.recall.conversation_state import ConversationState
from somtum.store.database import Store
from somtum.store.journal import commits, edits
from somtum.store.workspace import ProjectView

_COMMITS_READ = 40
# A commit to more files than this is about none of them in particular.
_FEW_FILES = 2
_FEW_COMMITS, _MUCH_OF_IT = 5, 0.4
# A conversation opens many files. Unless a commit matched its prompt, it is told of so many.
_UNASKED, _TOLD = 2, "explained:"


def candidates(store: Store, names: Sequence[str]) -> list[JournalTurn]:
    """Newest first. There are none unless one of them gives a reason."""
    found = commits.of_file(store, names, _COMMITS_READ)[::-1]
    return found if any(not each.facts.muted for each in found) else []


def _wrote_much(view: ProjectView, store: Store, file: str, commit: JournalTurn) -> bool:
    present = anchors.in_file(os.path.join(view.project.root, file)) or set()
    wrote = {line for edit in edits.of_turn(store, commit) for line in edit.wrote}
    return len(wrote & present) > _MUCH_OF_IT * len(present)


def explaining(
    view: ProjectView, conversation: ConversationState, file: str, found: list[JournalTurn]
) -> Thread | None:
    """One that matched a prompt. Or else one about this file, which has had few others or is mostly its work."""
    store = view.ready_stores()[0]
    reasoned = [
        Thread(turns=[each])
        for each in found
        if not (each.facts.muted or commits.origin(store, each))
    ]
    if matched := [each for each in reasoned if each.id in conversation.near_misses]:
        return matched[0]
    if conversation.count_seen(_TOLD) >= _UNASKED:
        return None
    for thread in reasoned:
        (commit,) = thread.turns
        if len(commit.files) <= _FEW_FILES and (
            len(found) <= _FEW_COMMITS or _wrote_much(view, store, file, commit)
        ):
            conversation.mark_seen(_TOLD + thread.id)
            return thread
    return None
