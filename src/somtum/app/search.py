"""Searching and listing memories."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from somtum.app import embeddings, memories
from somtum.core import dates
from somtum.core.errors import InputError
from somtum.core.memory import Memory, checked_kind
from somtum.core.project import Project
from somtum.recall.search import Results, search
from somtum.store import activity_log, memory_reader
from somtum.store.database import Store
from somtum.store.memory_reader import STATES, Filter
from somtum.store.workspace import Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

MeaningSource = Callable[[Workspace], "Meaning | None"]


@dataclass(frozen=True)
class Criteria:
    """What narrows a search or a list, as a user types it. Empty values narrow nothing."""

    state: str = "kept"
    kind: str | None = None
    file: str | None = None
    tag: str | None = None
    branch: str | None = None
    conversation: str | None = None
    since: str | int | None = None
    until: str | int | None = None
    # Text that must occur letter for letter.
    containing: str | None = None

    def as_filter(self, project: Project) -> Filter:
        if self.state not in STATES:
            raise InputError(f"The states are {', '.join(STATES)}.")
        return Filter(
            self.state,
            kind=checked_kind(self.kind) if self.kind else None,
            file=memories.project_paths(project, [self.file])[0] if self.file else None,
            tag=self.tag or None,
            branch=self.branch or None,
            session_id=self.conversation or None,
            containing=self.containing or None,
            since=dates.parse_typed(self.since),
            until=dates.parse_typed(self.until, end_of_day=True),
        )


def find(
    workspace: Workspace,
    words: str,
    criteria: Criteria,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Results:
    """The best matches among the project's and the global memories."""
    wanted = criteria.as_filter(workspace.project)
    by_words = (strategy or workspace.settings.retrieval_strategy) == "bm25"
    meaning = None if by_words else meaning_source(workspace)
    results = search(
        workspace, words, limit=limit, strategy=strategy, wanted=wanted, meaning=meaning
    )
    activity_log.record(workspace.project.path(), "search", "", strategy=results.strategy)
    return results


def newest(
    workspace: Workspace,
    criteria: Criteria,
    limit: int = -1,
    offset: int = 0,
    *,
    everywhere: bool = False,
) -> list[Memory]:
    """The project's memories, or with `everywhere` the global ones. Global rules count as pinned here too."""
    wanted = criteria.as_filter(workspace.project)
    stores = _stores_listed(workspace, criteria, everywhere)
    if len(stores) == 1:
        return list(memory_reader.newest(stores[0], wanted, limit, offset))
    found = [memory for store in stores for memory in memory_reader.newest(store, wanted)]
    return found[offset:][: None if limit < 0 else limit]


def count(workspace: Workspace, criteria: Criteria, *, everywhere: bool = False) -> int:
    wanted = criteria.as_filter(workspace.project)
    return sum(
        memory_reader.count(store, wanted)
        for store in _stores_listed(workspace, criteria, everywhere)
    )


def _stores_listed(workspace: Workspace, criteria: Criteria, everywhere: bool) -> list[Store]:
    if everywhere:
        return [workspace.global_store]
    return list(workspace.stores) if criteria.state == "pinned" else [workspace.store]
