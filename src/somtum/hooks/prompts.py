"""The user sent a prompt."""

from __future__ import annotations

from somtum.hooks.event import Reply
from somtum.hooks.telling import reply_with, window_of
from somtum.project import id_of
from somtum.recall import choosing
from somtum.text import well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.workspace import Workspace

_NOT_TYPED = ("<task-notification", "<teammate-message", "<local-command-", "<bash-")


def pre_prompt(workspace: Workspace, event: Event) -> Reply:
    prompt = well_formed(event.prompt).strip()
    if not prompt or prompt.startswith(_NOT_TYPED):
        return Reply(outcome="not a typed prompt")
    with window_of(workspace, event) as window:
        turn = event.text("prompt_id") or event.text("turn_id")
        if turn and not window.first_to_handle(id_of(well_formed(turn) + prompt)):
            return Reply(outcome="another install's hook answered")
        if not workspace.settings["injection.enabled"]:
            return Reply(outcome="injection is off")
        return reply_with(
            workspace,
            event,
            "prompt",
            choosing.for_prompt(workspace, window, prompt, event.meaning),
        )
