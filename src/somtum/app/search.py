"""Searching and listing memories and passages."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from somtum.app import memories
from somtum.app.runtime import embeddings
from somtum.core import dates
from somtum.core.errors import InputError
from somtum.core.project import Project
from somtum.core.records.journal import Passage, Thread
from somtum.core.records.memory import Memory, checked_kind
from somtum.journal import labels
from somtum.recall.freshness import Freshness
from somtum.recall.gate import NEARLY_AS_GOOD
from somtum.recall.journal_corpus import Passages, Threads
from somtum.recall.memory_corpus import Memories
from somtum.recall.nearness import Nearness
from somtum.recall.ranking import Hit
from somtum.recall.search import Item, Results, search
from somtum.store import activity_log, memory_reader
from somtum.store.database import Store
from somtum.store.journal import passages
from somtum.store.journal.passages import PassageFilter
from somtum.store.memory_reader import STATES, Filter
from somtum.store.workspace import Workspace

MeaningSource = Callable[[Workspace], "Nearness | None"]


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

    def _file(self, project: Project) -> str | None:
        return memories.project_paths(project, [self.file])[0] if self.file else None

    def _period(self) -> tuple[int | None, int | None]:
        return dates.parse_typed(self.since), dates.parse_typed(self.until, end_of_day=True)

    def as_filter(self, project: Project) -> Filter:
        if self.state not in STATES:
            raise InputError(f"The states are {', '.join(STATES)}.")
        since, until = self._period()
        return Filter(
            self.state,
            kind=checked_kind(self.kind) if self.kind else None,
            file=self._file(project),
            tag=self.tag or None,
            branch=self.branch or None,
            session_id=self.conversation or None,
            since=since,
            until=until,
        )

    @property
    def suits_passages(self) -> bool:
        """Only memories have kinds and tags."""
        return not (self.kind or self.tag)

    def as_passage_filter(self, project: Project) -> PassageFilter:
        if not self.suits_passages:
            raise InputError("Passages have no kind or tag. Leave those out to search the journal.")
        since, until = self._period()
        return PassageFilter(
            file=self._file(project),
            branch=self.branch or None,
            conversation=self.conversation or None,
            since=since,
            until=until,
        )


def meaning_for(
    workspace: Workspace, strategy: str | None, source: MeaningSource
) -> "Nearness | None":
    is_by_keywords = (strategy or workspace.settings.retrieval_strategy) == "bm25"
    return None if is_by_keywords else source(workspace)


def find(
    workspace: Workspace,
    words: str,
    criteria: Criteria,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Results[Memory]:
    """The best matches among the project's and the global memories."""
    wanted = criteria.as_filter(workspace.project).quoting(words)
    corpus = Memories(workspace.project, workspace.stores, wanted)
    meaning = meaning_for(workspace, strategy, meaning_source)
    results = search(workspace, corpus, words, limit=limit, strategy=strategy, meaning=meaning)
    results.hits.sort(key=lambda hit: not hit.item.live)
    freshness = Freshness(workspace, timeout=5)
    for hit in results.hits:
        hit.label = freshness.of(hit.item).label
    activity_log.record(workspace.store.folder, "search", "", strategy=results.strategy)
    return results


def find_passages(
    workspace: Workspace,
    words: str,
    criteria: Criteria,
    *,
    limit: int | None = None,
    strategy: str | None = None,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Results[Passage]:
    """The best matches in the project's journal."""
    corpus = Passages(workspace.store, criteria.as_passage_filter(workspace.project).quoting(words))
    meaning = meaning_for(workspace, strategy, meaning_source)
    results = search(workspace, corpus, words, limit=limit, strategy=strategy, meaning=meaning)
    for hit in results.hits:
        hit.label = labels.of_passage(workspace.store, hit.item)
    return results


def across(
    projects: Mapping[str, Workspace], finder: Callable[[Workspace], Results[Item]], limit: int
) -> Results[Item]:
    """The best of what `finder` gives in each project."""
    each = {name: finder(workspace) for name, workspace in projects.items()}
    if list(each) == [""]:
        return each[""]
    hits = [hit.replace(project=name) for name, found in each.items() for hit in found.hits]
    hits.sort(key=lambda hit: hit.score, reverse=True)
    first = next(iter(each.values()), None) or Results([], "similar", "bm25", "bm25")
    return replace(first, hits=hits[:limit])


def find_threads(
    workspace: Workspace,
    words: str,
    criteria: Criteria,
    *,
    limit: int,
    strategy: str | None = None,
    meaning_source: MeaningSource = embeddings.load_meaning,
) -> Results[Thread]:
    """The best matches among the project's threads and commits."""
    corpus = Threads(workspace.store, criteria.as_passage_filter(workspace.project).quoting(words))
    meaning = meaning_for(workspace, strategy, meaning_source)
    return search(workspace, corpus, words, limit=limit, strategy=strategy, meaning=meaning)


def nearly_best(hits: list[Hit[Thread]]) -> list[Hit[Thread]]:
    """The best and those that are nearly as good, oldest first."""
    close = [hit for hit in hits if hit.score >= NEARLY_AS_GOOD * hits[0].score]
    return sorted(close, key=lambda hit: hit.item.created_at)


def newest_prompts(workspace: Workspace, criteria: Criteria, limit: int) -> list[Passage]:
    """What was asked, for a search that has a period but no words."""
    wanted = criteria.as_passage_filter(workspace.project)
    return passages.newest(workspace.store, wanted, limit, ["prompt"])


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
    stores = stores_listed(workspace, criteria, everywhere)
    if len(stores) == 1:
        return list(memory_reader.newest(stores[0], wanted, limit, offset))
    found = [memory for store in stores for memory in memory_reader.newest(store, wanted)]
    return found[offset:][: None if limit < 0 else limit]


def count(workspace: Workspace, criteria: Criteria, *, everywhere: bool = False) -> int:
    wanted = criteria.as_filter(workspace.project)
    stores = stores_listed(workspace, criteria, everywhere)
    return sum(memory_reader.count(store, wanted) for store in stores)


def stores_listed(workspace: Workspace, criteria: Criteria, everywhere: bool) -> list[Store]:
    if everywhere:
        return [workspace.global_store]
    return list(workspace.stores) if criteria.state == "pinned" else [workspace.store]
