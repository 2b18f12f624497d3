"""One ranking of the memories and passages that might bear on a prompt."""

from __future__ import annotations

import re

from somtum.core.text import strings, tokenizer
from somtum.recall import monorepo, passage_ranking
from somtum.recall.passage_ranking import PassageRanking
from somtum.recall.query import Query, excerpt
from somtum.recall.ranking import MemoryRanking
from somtum.store.journal import passages, turns
from somtum.store.journal.passages import PassageFilter
from somtum.store.memory_reader import Filter

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.recall.conversation_state import ConversationState
    from somtum.recall.embedding.vector_index import Meaning
    from somtum.recall.ranking import Hit
    from somtum.store.database import Store
    from somtum.store.workspace import ProjectView

_PASSAGES, _SPARE_MEMORIES = 25, 7
_FOLLOW_UP_WORDS, _EARLIER_PROMPTS = 6, 2
_FILE_ENDINGS = frozenset(
    """c cc cfg cpp cs css go h html ini java js json jsx kt md php py rb rs scss sh sql swift toml
    ts tsx txt vue xml yaml yml""".split()
)


def _file_name(word: str) -> str:
    """Half of a project shares a file's folders and ending, so only its name is evidence."""
    path, dot, ending = word.rstrip(".,;:!?`'\")").partition(":")[0].rpartition(".")
    return re.split(r"[/\\]", path)[-1] if dot and ending in _FILE_ENDINGS else word


def _without_path_fragments(prompt: str) -> str:
    return "\n".join(" ".join(map(_file_name, line.split())) for line in prompt.split("\n"))


def _prompts_before(store: Store, conversation: ConversationState, prompt: str) -> list[str]:
    """What a short follow-up, such as "and for refunds?", is about."""
    if not conversation.session_id or len(tokenizer.words(prompt)) > _FOLLOW_UP_WORDS:
        return []
    own = PassageFilter(conversation=conversation.session_id)
    if not (earlier := passages.newest(store, own, _EARLIER_PROMPTS, ["prompt"])):
        return []
    from somtum.core.text import intent

    stands_alone = len(tokenizer.topic_words(prompt)) > 1 and not intent.leans_on_conversation(
        prompt
    )
    return [] if stands_alone else [each.text for each in earlier]


def query_for(
    view: ProjectView, conversation: ConversationState, prompt: str, meaning: Meaning | None = None
) -> Query | None:
    """None if the prompt names no topic. The model starts on it at once."""
    prompt = strings.well_formed(excerpt(prompt))
    if not tokenizer.has_topic(prompt):
        return None
    store = view.ready_store()
    if store and (earlier := _prompts_before(store, conversation, prompt)):
        # The words of a query's first line weigh most.
        prompt = "\n".join([strings.one_line(prompt), *earlier])
    if meaning:
        meaning.start_reading(excerpt(prompt))
    return Query(prompt, view.ready_stores(), _without_path_fragments(prompt))


def _in_context(store: Store, conversation: ConversationState) -> set[int]:
    """The passages that this conversation said itself, and still holds."""
    if not conversation.session_id or conversation.is_subagent:
        return set()
    own = PassageFilter(conversation=conversation.session_id, since=conversation.compacted_at)
    return set(passages.docs(store, own))


def _join_by_work(store: Store, memories: list[Hit], said: list[Hit]) -> None:
    """A proposal, its go-ahead and their memories are one piece of work."""
    links = turns.links(store, [hit.work for hit in said], [hit.id for hit in memories])
    work_of = dict(sorted(links, reverse=True))
    work_of_memory = {memory_id: work_of[turn_id] for turn_id, memory_id in links}
    for hit in said:
        hit.work = work_of.get(hit.work, hit.work)
    for hit in memories:
        hit.work = work_of_memory.get(hit.id, "")


def gather(
    view: ProjectView, conversation: ConversationState, query: Query, meaning: Meaning | None
) -> list[Hit]:
    """Best first."""
    wanted = min(view.settings.injection_k, 50) + _SPARE_MEMORIES
    memories = MemoryRanking(view.ready_stores(), query, Filter(), wanted, meaning)
    store = view.ready_store()
    if not (query.passages and view.settings.journal_enabled and store):
        return monorepo.own_first(view.project, memories.best())
    known = _in_context(store, conversation)
    journal = PassageRanking(store, query, PassageFilter(), _PASSAGES, meaning, without=known)
    # Only now is the model waited for.
    hits, said = memories.best(), journal.best()
    _join_by_work(store, hits, said)
    of_turns = [
        hit
        for hit in hits
        if hit.work and not conversation.did_itself(hit.memory.session_id, hit.memory.created_at)
    ]
    hits = [hit for hit in hits if not hit.work] + passage_ranking.scored_together(
        query, of_turns + said, passage_ranking.MEANING_SHARE
    )
    return monorepo.own_first(view.project, hits)
