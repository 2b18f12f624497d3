"""A conversation or a subagent begins."""

from somtum.app.ingest import missed_transcripts
from somtum.core import home
from somtum.core.project import id_of, read_git_file
from somtum.core.records.hook_event import Reply
from somtum.core.state import job_queue, jobs, notices, upgrade_notice
from somtum.core.text import strings
from somtum.hooks import forks
from somtum.hooks.call import Call
from somtum.journal import past_work
from somtum.recall import pinned
from somtum.recall.conversation_state import STARTED, ConversationState
from somtum.store import brief_lines, metadata
from somtum.store.journal import turns

_ROOM_FOR_OPEN_WORK = 1_000
_WORTH_A_BRIEF = 3


def _news_of_the_brief(call: Call) -> str:
    """Each once: that there is none yet, and that an update has changed it."""
    if not (store := call.view.ready_store()):
        return ""
    if changes := metadata.BRIEF_CHANGES.get(store):
        news = "The brief has changed. `somtum brief` shows how, and `--undo` takes it back."
    elif not brief_lines.all_in(store, "all") and turns.has_conversations(store, _WORTH_A_BRIEF):
        news = "/somtum:brief, or `somtum brief --update`, gathers your standing habits for every conversation."
    else:
        return ""
    if read_git_file(file := call.project.path("brief_told")) == id_of(changes):
        return ""
    home.write(file, id_of(changes))
    return news


def _begin(call: Call, conversation: ConversationState) -> list[str]:
    """Once for each conversation: start the background work, and gather the messages for the user."""
    if conversation.has_seen("news"):
        return []
    conversation.mark_seen("news")
    news = [*call.settings.warnings[:3], *notices.current(call.project).values()]
    missed = missed_transcripts.find(call.view, call.agent, call.event.transcript)
    if missed and call.settings.diagnostics_first_session_check:
        count = strings.count(len(missed), "recent conversation")
        news.append(
            f"{count} went uncaptured, and will be read now. `somtum doctor` finds the cause."
        )
    news += filter(None, [_news_of_the_brief(call)])
    job_queue.add(call.project, jobs.StartConversation(missed=missed))
    job_queue.start_worker()
    announcement = upgrade_notice.take() if call.settings.journal_enabled else ""
    return [*filter(None, [announcement]), *(f"Somtum: {strings.one_line(each)}" for each in news)]


def start(call: Call, conversation: ConversationState, source: str) -> Reply:
    reply, warm_start, news = Reply(outcome="injection is off"), "", []
    if source == "compact":
        warm_start = call.take_warm_start(conversation)
        conversation.end_compaction()
    else:
        if not conversation.has_seen(STARTED):
            forks.inherit(call, conversation)
        if source in ("startup", "clear") and not (conversation.has_goal or call.event.prompt):
            conversation.awaited = call.transcript_location
        conversation.note_start()
        news = _begin(call, conversation)
    conversation.mark_seen(STARTED)
    if call.settings.injection_enabled:
        recalled = pinned.rules(call.view, conversation, call.agent.name)
        if source in ("startup", "clear"):
            so_far = past_work.branch_so_far(call.view, conversation, _ROOM_FOR_OPEN_WORK)
            unfinished = past_work.open_work(call.view, conversation, _ROOM_FOR_OPEN_WORK)
            recalled.context = "\n".join(filter(None, [recalled.context, so_far, unfinished]))
        reply = call.reply_with("start", recalled, subject=source, listed=conversation.listed)
        conversation.listed = []
    return reply.after(warm_start).replace(message="\n".join(filter(None, [reply.message, *news])))


def session_start(call: Call) -> Reply:
    with call.conversation() as conversation:
        return start(call, conversation, call.event.source)


def subagent_start(call: Call) -> Reply:
    if not call.settings.injection_enabled:
        return Reply(outcome="injection is off")
    with call.conversation() as conversation:
        reply = call.reply_with("subagent", pinned.rules(call.view, conversation, call.agent.name))
    return reply.replace(message="")
