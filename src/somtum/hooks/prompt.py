"""The user sent a prompt."""

from somtum.core.project import id_of
from somtum.core.records.hook_event import Reply
from somtum.core.state import warm_start_files
from somtum.core.text.strings import units
from somtum.hooks import cache_reply
from somtum.hooks.call import Call
from somtum.journal import past_work
from somtum.recall import prompt_recall
from somtum.recall.context_block import CLIENT_CAP
from somtum.recall.conversation_state import ConversationState

# Of a huge prompt only the two ends are looked at, which bounds the time and the memory.
_END_READ = 50_000


def _carried_start(call: Call, conversation: ConversationState) -> Reply:
    if not call.event.carries_start:
        return Reply(outcome="")
    from somtum.hooks import late_start

    return late_start.if_due(call, conversation)


def pre_prompt(call: Call) -> Reply:
    event = call.event
    if len(event.prompt) > 2 * _END_READ:
        event.prompt = f"{event.prompt[:_END_READ]}\n{event.prompt[-_END_READ:]}"
    if not (prompt := event.prompt):
        return Reply(outcome="not a typed prompt")
    if event.compacted_at:
        from somtum.hooks import late_start

        late_start.notice_compaction(call)
    with call.conversation() as conversation:
        if event.turn_id and not conversation.claim(id_of(event.turn_id + prompt)):
            return Reply(outcome="another install's hook answered")
        if call.settings.file_gating_enabled:
            from somtum.recall.file_summaries import summaries

            conversation.is_changing_files = summaries.asks_for_a_change(prompt)
        warm_start = call.take_warm_start(conversation)
        room = min(CLIENT_CAP - units(warm_start) - 1, call.settings.injection_max_chars)
        is_on, reply = call.settings.injection_enabled, None
        if (
            is_on
            and (past := past_work.for_prompt(call.view, conversation, prompt, room)) is not None
        ):
            reply = call.reply_with_past_work(past, conversation.listed)
            conversation.listed = []
        # A prompt that is answered from the cache never reaches the model, nor would any context.
        elif (
            not warm_start and (reply := cache_reply.reply_to(call, conversation)) and reply.answer
        ):
            return reply
        start = _carried_start(call, conversation)
        if conversation.awaited is not None:
            from somtum.hooks import first_prompt

            start = start.then(first_prompt.make_up(call, conversation, room))
            conversation.awaited = None
        if not reply and is_on:
            room = min(room, CLIENT_CAP - units(warm_start + start.context) - 2)
            recalled = prompt_recall.for_prompt(call.view, conversation, prompt, call.meaning, room)
            reply = call.reply_with("prompt", recalled)
    reply = start.then(reply or Reply(outcome="injection is off")).after(warm_start)
    if event.defers_context and reply.context:
        warm_start_files.save(call.project.id, f"{conversation.key} prompt", reply.context)
    return reply
