"""The user sent a prompt."""

from __future__ import annotations

from somtum.hooks import cached
from somtum.hooks.event import Reply
from somtum.hooks.telling import reply_with, warm_start, window_of
from somtum.project import id_of
from somtum.recall import choosing
from somtum.recall.frame import CLIENT_CAP
from somtum.text import units

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.workspace import Workspace

_NOT_TYPED = ("<task-notification", "<teammate-message", "<local-command-", "<bash-")


def pre_prompt(workspace: Workspace, event: Event) -> Reply:
    prompt = event.prompt.strip()
    if not prompt or prompt.startswith(_NOT_TYPED):
        return Reply(outcome="not a typed prompt")
    with window_of(workspace, event) as window:
        turn = event.text("prompt_id") or event.text("turn_id")
        if turn and not window.first_to_handle(id_of(turn + prompt)):
            return Reply(outcome="another install's hook answered")
        if workspace.settings["file_gating.enabled"]:
            from somtum import gating

            window.is_changing_files = gating.asks_for_a_change(prompt)
        warm = warm_start(workspace, event, window)
        # A prompt that is answered from the cache never reaches the model, nor would the warm start.
        if not warm and (hit := cached.reply_to(workspace, event, window, prompt)):
            return hit
        if not workspace.settings["injection.enabled"]:
            return Reply(outcome="injection is off", context=warm)
        recalled = choosing.for_prompt(
            workspace, window, prompt, event.meaning, CLIENT_CAP - units(warm) - 1
        )
        return reply_with(workspace, event, "prompt", recalled).after(warm)
