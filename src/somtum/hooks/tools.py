"""The agent is about to read or edit a file, or has run a command."""

from __future__ import annotations

from somtum.hooks.event import Reply
from somtum.hooks.telling import reply_with, window_of
from somtum.recall import actions

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.workspace import Workspace


def pre_read(workspace: Workspace, event: Event) -> Reply:
    path = event.text("tool_input", "file_path") or event.text("tool_input", "notebook_path")
    file = path and workspace.project.relative(path)
    if not file or not workspace.settings["injection.enabled"]:
        return Reply(outcome="no file of this project, or injection is off")
    if not (candidates := actions.about_file(workspace, file)):
        return Reply(outcome="told 0: file")
    with window_of(workspace, event) as window:
        return reply_with(workspace, event, "file", actions.for_file(workspace, window, candidates))


def post_tool(workspace: Workspace, event: Event) -> Reply:
    if event.value("is_interrupt") in (True, "true") or not workspace.settings["injection.enabled"]:
        return Reply(outcome="interrupted, or injection is off")
    output = event.text("error") or actions.hidden_failure(
        event.text("tool_input", "command"),
        event.text("tool_response") or event.text("tool_response", "stdout"),
    )
    if not (candidates := actions.about_error(workspace, output)):
        return Reply(outcome="told 0: error")
    with window_of(workspace, event) as window:
        return reply_with(
            workspace, event, "error", actions.for_error(workspace, window, candidates)
        )
