"""The user sent a prompt."""

from somtum.core.hook_event import Reply
from somtum.core.project import id_of
from somtum.core.text.strings import units
from somtum.hooks import cache_reply
from somtum.hooks.call import Call
from somtum.journal import past_work
from somtum.recall import prompt_recall
from somtum.recall.context_block import CLIENT_CAP


def pre_prompt(call: Call) -> Reply:
    event, prompt = call.event, call.event.prompt
    if not prompt:
        return Reply(outcome="not a typed prompt")
    with call.conversation() as conversation:
        if event.turn_id and not conversation.claim(id_of(event.turn_id + prompt)):
            return Reply(outcome="another install's hook answered")
        if call.settings.file_gating_enabled:
            from somtum.recall.file_summaries import summaries

            conversation.is_changing_files = summaries.asks_for_a_change(prompt)
        warm_start = call.take_warm_start(conversation)
        room = min(CLIENT_CAP - units(warm_start) - 1, call.settings.injection_max_chars)
        is_on = call.settings.injection_enabled
        if (
            is_on
            and (past := past_work.for_prompt(call.view, conversation, prompt, room)) is not None
        ):
            return call.reply_with_past_work(past).after(warm_start)
        # A prompt that is answered from the cache never reaches the model, nor would the warm start.
        if not warm_start and (hit := cache_reply.reply_to(call, conversation)):
            return hit
        if not is_on:
            return Reply(outcome="injection is off", context=warm_start)
        recalled = prompt_recall.for_prompt(call.view, conversation, prompt, call.meaning, room)
        return call.reply_with("prompt", recalled).after(warm_start)
