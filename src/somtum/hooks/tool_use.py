"""The agent is about to read or edit a file, or has run a command."""

from __future__ import annotations

from somtum.core.text import strings
from somtum.hooks.event import Reply
from somtum.hooks.recall_reply import reply_with, window_of
from somtum.recall import context_block, tool_triggers
from somtum.store import activity_log

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.store.workspace import Workspace

_SUMMARY_UNITS = 4_000


def _gate(workspace: Workspace, event: Event, file: str) -> Reply | None:
    from somtum.recall.file_summaries import summaries

    is_partial = any(
        event.value("tool_input", name) is not None for name in ("offset", "limit", "pages")
    )
    is_read = event.text("tool_name") == "Read"
    summarised = event.session_id and not is_partial and summaries.summary_of(workspace, file)
    if not summarised:
        return None
    summary, tokens = summarised
    folder, call = workspace.project.path(), f"call:{event.text('tool_use_id')}"
    with window_of(workspace, event) as window:
        if event.text("tool_use_id") and window.knows(call):
            return None  # Another install's hook has answered this very call.
        if window.knows(f"gated:{file}") and is_read and not window.knows(f"read:{file}"):
            activity_log.record(
                folder, "gate", event.session_id, ledger={"file_gate_reread": tokens}
            )
        if (
            not is_read
            or window.is_changing_files
            or window.knows(f"gated:{file}")
            or window.knows(f"read:{file}")
        ):
            window.learn([f"read:{file}", call])
            return None
        window.learn([f"gated:{file}", call])
    introduction = "Somtum's file gating gave this summary. Reading the file again succeeds."
    denial = context_block.around(
        introduction, context_block.indented(strings.shorten(summary, _SUMMARY_UNITS))
    )
    ledger = {"file_gate_denied": tokens, "file_gate_summary": strings.estimate_tokens(denial)}
    activity_log.record(folder, "gate", event.session_id, ledger=ledger)
    return Reply(outcome="gated", denial=denial)


def pre_read(workspace: Workspace, event: Event) -> Reply:
    path = event.text("tool_input", "file_path") or event.text("tool_input", "notebook_path")
    # Codex names its files inside a patch.
    path = (
        path
        or event.text("tool_input", "command").partition("*** Update File: ")[2].partition("\n")[0]
    )
    if not (file := path and workspace.project.relative(path)):
        return Reply(outcome="no file of this project")
    if workspace.settings["file_gating.enabled"] and (gated := _gate(workspace, event, file)):
        return gated
    if not workspace.settings["injection.enabled"] or not (
        candidates := tool_triggers.about_file(workspace, file)
    ):
        return Reply(outcome="told 0: file")
    with window_of(workspace, event) as window:
        return reply_with(
            workspace, event, "file", tool_triggers.for_file(workspace, window, candidates)
        )


def post_tool(workspace: Workspace, event: Event) -> Reply:
    if event.value("is_interrupt") in (True, "true") or not workspace.settings["injection.enabled"]:
        return Reply(outcome="interrupted, or injection is off")
    output = event.text("error") or tool_triggers.hidden_failure(
        event.text("tool_input", "command"),
        event.text("tool_response") or event.text("tool_response", "stdout"),
    )
    if not (candidates := tool_triggers.about_error(workspace, output)):
        return Reply(outcome="told 0: error")
    with window_of(workspace, event) as window:
        return reply_with(
            workspace, event, "error", tool_triggers.for_error(workspace, window, candidates)
        )
