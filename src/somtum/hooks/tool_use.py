"""The agent is about to read or edit a file, or has run a command."""

from collections.abc import Callable

from somtum.core.project import id_of
from somtum.core.records.hook_event import Reply
from somtum.core.state import warm_start_files
from somtum.core.text import error_lines, strings
from somtum.hooks.call import Call
from somtum.recall import context_block, tool_triggers

_SUMMARY_UNITS = 4_000


def _gate(call: Call, file: str) -> Reply | None:
    """Deny a large file's first whole read, and give its summary instead."""
    from somtum.recall.file_summaries import summaries

    event = call.event
    if (
        not event.session_id
        or event.is_partial_read
        or not (found := summaries.summary_of(call.view, file))
    ):
        return None
    summary, tokens = found
    this_call, gated, read = f"call:{event.call_id}", f"gated:{id_of(file)}", f"read:{id_of(file)}"
    with call.conversation() as conversation:
        if event.call_id and conversation.has_seen(this_call):
            return None  # Another install's hook has answered this very call.
        was_gated, was_read = conversation.has_seen(gated), conversation.has_seen(read)
        if event.is_read and was_gated and not was_read:
            call.record("gate", ledger={"file_gate_reread": tokens})
        if not event.is_read or conversation.is_changing_files or was_gated or was_read:
            conversation.mark_seen(read, this_call)
            return None
        conversation.mark_seen(gated, this_call)
    introduction = "Somtum's file gating gave this summary. Reading the file again succeeds."
    denial = context_block.around(
        introduction, context_block.indented(strings.shorten(summary, _SUMMARY_UNITS))
    )
    call.record(
        "gate",
        ledger={"file_gate_denied": tokens, "file_gate_summary": strings.estimate_tokens(denial)},
    )
    call.note_sent("gate", denial, subject=file)
    return Reply(outcome="gated", denial=denial)


def _at_file(call: Call) -> Reply:
    if not (file := call.event.file and call.project.relative(call.event.file)):
        return Reply(outcome="no file of this project")
    if call.settings.file_gating_enabled and (gated := _gate(call, file)):
        return gated
    if not call.settings.injection_enabled or not any(
        candidates := tool_triggers.about_file(call.view, file)
    ):
        return Reply(outcome="injected 0: file")
    with call.conversation() as conversation:
        # Only at first, or each later read would dig deeper.
        if conversation.has_seen(opened := f"opened:{id_of(file)}"):
            return Reply(outcome="injected 0: file")
        conversation.mark_seen(opened)
        recalled = tool_triggers.for_file(call.view, conversation, file, *candidates)
        return call.reply_with("file", recalled, subject=file)


def _at_error(call: Call) -> Reply:
    event = call.event
    if event.interrupted or not call.settings.injection_enabled:
        return Reply(outcome="interrupted, or injection is off")
    output = event.error or (
        event.output if error_lines.hidden_failure(event.command, event.output) else ""
    )
    if not (candidates := tool_triggers.about_error(call.view, output)):
        return Reply(outcome="injected 0: error")
    with call.conversation() as conversation:
        recalled = tool_triggers.for_error(call.view, conversation, candidates)
        # The output itself is not redacted, but a stored memory holds these words already.
        return call.reply_with("error", recalled, subject=tool_triggers.error_words(output))


def _with_what_is_due(call: Call, handler: Callable[[Call], Reply]) -> Reply:
    """A tool's event also brings what an earlier event should have, and could not."""
    event, missed = call.event, Reply(outcome="")
    with call.conversation() as conversation:
        was_compacted = conversation.compacted_at
        if conversation.awaited:
            from somtum.hooks import first_prompt

            missed = first_prompt.make_up(call, conversation)
        if event.defers_context:
            missed = missed.after(
                warm_start_files.take(call.project.id, f"{conversation.key} prompt")
            )
    if not event.carries_start or not (event.subagent_id or event.compacted_at or was_compacted):
        return missed.then(handler(call))
    from somtum.hooks import late_start

    late_start.notice_compaction(call)
    return late_start.added_to(missed.then(handler(call)), call)


def pre_read(call: Call) -> Reply:
    return _with_what_is_due(call, _at_file)


def post_tool(call: Call) -> Reply:
    return _with_what_is_due(call, _at_error)
