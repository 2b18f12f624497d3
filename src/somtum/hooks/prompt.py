"""The user sent a prompt."""

from __future__ import annotations

from somtum.core.project import id_of
from somtum.core.text.strings import units
from somtum.hooks import cache_reply
from somtum.hooks.event import Reply
from somtum.hooks.recall_reply import reply_with, warm_start, window_of
from somtum.recall import selection
from somtum.recall.context_block import CLIENT_CAP

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.hooks.event import Event
    from somtum.store.workspace import Workspace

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
            from somtum.recall.file_summaries import summaries

            window.is_changing_files = summaries.asks_for_a_change(prompt)
        warm = warm_start(workspace, event, window)
        # A prompt that is answered from the cache never reaches the model, nor would the warm start.
        if not warm and (hit := cache_reply.reply_to(workspace, event, window, prompt)):
            return hit
        if not workspace.settings["injection.enabled"]:
            return Reply(outcome="injection is off", context=warm)
        recalled = selection.for_prompt(
            workspace, window, prompt, event.meaning, CLIENT_CAP - units(warm) - 1
        )
        return reply_with(workspace, event, "prompt", recalled).after(warm)
