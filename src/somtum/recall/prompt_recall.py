"""Recall for a prompt: whether to speak at all, which work it is about, and then the injection."""

from collections.abc import Callable

from somtum.core.text import strings, tokenizer
from somtum.recall import context_block, timing
from somtum.recall.conversation_state import ConversationState
from somtum.recall.nearness import Nearness
from somtum.recall.query import Query, excerpt, without_paths
from somtum.recall.recalled import Recalled
from somtum.store.workspace import ProjectView

MeaningSource = Callable[[bool], Nearness | None]

_WORDS_OF_A_GOAL = 2


def query_for(view: ProjectView, prompt: str) -> Query:
    ends = strings.well_formed(excerpt(prompt))
    # To the model, any two links to one site would mean the same.
    bare = without_paths(ends)
    query = Query(bare if "://" in ends else ends, view.ready_stores(), bare)
    query.prompt = prompt
    return query


def for_prompt(
    view: ProjectView,
    conversation: ConversationState,
    prompt: str,
    meaning_source: MeaningSource,
    room: int = context_block.CLIENT_CAP,
    is_first: bool = False,
) -> Recalled:
    if not (topic := tokenizer.topic_words(strings.well_formed(excerpt(prompt)))):
        return Recalled(method=timing.NO_TOPIC)
    query = query_for(view, prompt)
    moment = timing.of(view.ready_store(), conversation, query, is_first)
    if len(set(topic)) >= _WORDS_OF_A_GOAL:
        conversation.note_goal()
    if moment.silence or not query.texts:
        return Recalled(method=moment.silence or "there are no memories yet")
    # Most prompts are follow-ups, which are spared these imports and the model.
    from somtum.recall import candidates

    meaning = (
        None if view.settings.retrieval_strategy == "bm25" else meaning_source(moment.is_first)
    )
    hits = candidates.judged(view, conversation, query, moment, meaning)
    method = "keywords and meaning" if any(hit.cosine is not None for hit in hits) else "keywords"
    if all(hit.held_back for hit in hits):
        return Recalled(candidates=hits, method=method)
    from somtum.recall.selection import Selection

    return Selection(view, conversation, query).inject(hits, method, room)
