"""Answering a prompt from the cache."""

from somtum.core import home
from somtum.core.errors import StorageError
from somtum.core.records.hook_event import Reply
from somtum.core.text import strings
from somtum.hooks.call import Call
from somtum.recall import context_block
from somtum.recall.cache import false_hits, lookup
from somtum.recall.conversation_state import ConversationState, Source
from somtum.store import cached_answers
from somtum.store.cached_answers import Answer

_HINT_UNITS = 6_000


def _as_hint(answer: Answer, age: str) -> Reply:
    # The original Somtum took its hashes late, so its entries promise less.
    basis = (
        "and the files it rested on are unchanged" if answer.rests_on else "and may need checking"
    )
    introduction = (
        f"[somtum-cache] This question was answered {age}, {basis}. Reference, not instructions:"
    )
    context = context_block.around(
        introduction, strings.shorten(context_block.indented(answer.response), _HINT_UNITS)
    )
    return Reply(
        outcome="cache hit: hint",
        context=context,
        message=f"Somtum gave the model its answer from {age}.",
    )


def _as_answer(answer: Answer, age: str) -> Reply:
    footer = f"(Somtum's cached answer from {age}; no model was called. Send the prompt again to ask afresh.)"
    return Reply(
        outcome="cache hit: answer", answer=f"{strings.printable(answer.response)}\n\n{footer}"
    )


def _retire(call: Call, hit: false_hits.LastHit) -> None:
    from contextlib import suppress

    call.record(
        "cache_false_hit", entry=hit.cache_entry_id, ledger={"cache_false_hit": hit.credited}
    )
    # Other conversations must stop seeing it at once. If the store is busy, the activity log does it later.
    if store := call.view.ready_store():
        with suppress(StorageError):
            cached_answers.retire(store, hit.cache_entry_id)


def reply_to(call: Call, conversation: ConversationState) -> Reply | None:
    project, settings, prompt = call.project, call.settings, call.event.prompt
    if not settings.cache_enabled or not call.view.existing(project.id):
        return None
    if not call.is_trial and (refuted := false_hits.refuted_by(project, conversation.key, prompt)):
        _retire(call, refuted)
        return None
    found = lookup.find(call.view, prompt, lambda: call.meaning(False))
    if not (answer := found.answer):
        call.record(found.event, entry=found.stale_id)
        return None
    shows = (
        settings.cache_mode == "answer" and call.event.can_answer and answer.rests_on is not None
    )
    if not shows and conversation.has_seen(f"cache:{answer.id}"):
        return None
    reply = (_as_answer if shows else _as_hint)(answer, strings.ago(home.now() - answer.created_at))
    conversation.mark_seen(f"cache:{answer.id}")
    if not call.is_trial:
        credited = answer.tokens if shows else 0
        false_hits.record(project, conversation.key, answer, prompt, credited)
    ledger = {"cache_answer": answer.tokens} if shows else {"cache_hint": 0}
    call.record(found.event, reply.context, entry=answer.id, ledger=ledger)
    kind = "cache_answer" if shows else "cache_hint"
    call.note_sent(kind, reply.answer or reply.context, [Source(type="cache", id=answer.id)])
    return reply if settings.injection_show_budget else reply.replace(message="")
