"""Making up for a first prompt that no hook saw, as when the server had not connected in time."""

from somtum.core.records.hook_event import Reply
from somtum.hooks.call import Call
from somtum.recall import context_block, prompt_recall
from somtum.recall.conversation_state import ConversationState
from somtum.store.journal import passages


def _in_journal(call: Call) -> str:
    if not (store := call.view.ready_store()):
        return ""
    own = passages.PassageFilter(conversation=call.event.session_id)
    said = passages.newest(store, own, 20, ["prompt"])
    return "\n".join(each.text for each in said if each.turn.id == said[-1].turn.id)


def _in_transcript(call: Call, location: str) -> str:
    transcript = (
        call.agent.transcripts.open(location) if call.agent.transcripts.size(location) else None
    )
    first = next(iter(transcript.turns(0, {})), None) if transcript else None
    return first.asks[0].text if first and not first.is_own_command else ""


def make_up(
    call: Call, conversation: ConversationState, room: int = context_block.CLIENT_CAP
) -> Reply:
    """At a later prompt, the first turn has been captured. At a tool's event, only the transcript has it."""
    if (location := conversation.awaited) is None or not call.settings.injection_enabled:
        return Reply(outcome="")
    prompt = _in_journal(call) if call.event.prompt else _in_transcript(call, location)
    if not prompt:
        return Reply(outcome="")
    conversation.awaited = None
    recalled = prompt_recall.for_prompt(
        call.view, conversation, prompt, call.meaning, room, is_first=True
    )
    return call.reply_with("prompt", recalled)
