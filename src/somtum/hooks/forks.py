"""Telling which conversation a new one was forked from, and so what it knows already."""

from somtum.hooks.call import Call
from somtum.recall.conversation_state import ConversationState
from somtum.store.database import Store
from somtum.store.journal import turns

# The client gives the time of the last answer in whole seconds, and the hook takes a while to start.
_SAME_ANSWER_MS = 4_000


def _by_first_turn(call: Call, store: Store) -> str:
    """A fork's transcript opens with copies of its parent's records."""
    from somtum.core.ids import derived_id

    transcript = call.agent.transcripts.open(call.transcript_location)
    for turn in transcript.turns(0, {}) if transcript else ():
        stored = turns.get(store, derived_id(turn.asks[0].at, turn.asks[0].record))
        return stored.conversation if stored else ""
    return ""


def inherit(call: Call, conversation: ConversationState) -> None:
    if not (conversation.session_id and (store := call.view.ready_store())):
        return
    parent = ""
    if call.event.answered_at:
        # Claude Code writes a fork's transcript only after its first prompt.
        last = turns.ended_nearest(store, call.event.answered_at, _SAME_ANSWER_MS)
        parent = last.conversation if last else ""
    elif call.agent.transcripts.size(location := call.transcript_location):
        parent = call.agent.transcripts.forked_from(location) or _by_first_turn(call, store)
    if parent not in ("", conversation.session_id):
        with ConversationState(call.project, parent) as its:
            conversation.inherit(its)
