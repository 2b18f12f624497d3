"""Giving what a start would, where the agent has no start event that can be relied on."""

from somtum.core.records.hook_event import Reply
from somtum.hooks.call import Call
from somtum.recall.conversation_state import STARTED, ConversationState


def notice_compaction(call: Call) -> None:
    with call.conversation() as conversation:
        is_new = call.event.compacted_at > conversation.compacted_at
    if is_new:
        from somtum.hooks.session_end import begin_compaction

        begin_compaction(call)


def if_due(call: Call, conversation: ConversationState) -> Reply:
    if conversation.has_seen(STARTED):
        return Reply(outcome="")
    from somtum.hooks.session_start import start

    return start(call, conversation, "compact" if conversation.compacted_at else call.event.source)


def added_to(reply: Reply, call: Call) -> Reply:
    """A subagent has no prompt, and after a compaction a turn may go on for long without one."""
    if reply.denial:
        return reply
    if call.event.subagent_id:
        from somtum.hooks.session_start import subagent_start

        return reply.after(subagent_start(call).context)
    with call.conversation() as conversation:
        return reply.after(if_due(call, conversation).context)
