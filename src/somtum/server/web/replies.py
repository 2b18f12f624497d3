"""The parts that several routes answer with. `static/replies.d.ts` declares them for the page."""

from typing import Any

from somtum.app.browsing import conversations, threads
from somtum.app.service import Workspace
from somtum.core.records.journal import COMMIT, Passage, Thread
from somtum.core.records.memory import Memory
from somtum.core.text import strings
from somtum.core.text.redaction.values import MARK
from somtum.recall.highlights import Highlighter
from somtum.server.web import markdown

_CONCLUSION_UNITS, _CORRECTION_UNITS = 900, 2_000
_REDACTED = f"What looked like a secret was replaced by {MARK}."


def memory_row(memory: Memory, label: str = "") -> dict[str, Any]:
    state = "forgotten" if memory.deleted_at else "superseded" if memory.superseded_by else ""
    names = ("id", "kind", "title", "created_at", "pinned", "scope")
    return {
        **{name: getattr(memory, name) for name in names},
        "gist": markdown.gist(memory.body),
        "label": label or state,
    }


def save_note(workspace: Workspace, saved: Memory, *typed: str) -> str:
    """What the user should hear besides "Saved."."""
    notes = [_REDACTED] * any(workspace.redact(each) != each for each in typed)
    if not saved.live:
        state = "forgotten" if saved.deleted_at else "superseded"
        notes.append(
            f"This memory was {state} meanwhile, so the agent is not told it until you restore it."
        )
    return " ".join(notes)


def tree_of(said: Passage, text: str = "") -> list[Any]:
    """What the user typed, a commit's message and what the shell printed are shown as they are."""
    is_markdown = said.speaker in ("agent", "subagent") and said.kind != "commit"
    return markdown.tree(text or said.text) if is_markdown else [text or said.text]


def correction(memory: Memory | None, highlighter: Highlighter) -> dict[str, Any] | None:
    if not memory:
        return None
    text = strings.shorten(memory.body or memory.title, _CORRECTION_UNITS)
    return memory_row(memory) | {"rendered": markdown.marked(markdown.tree(text), highlighter)}


def conclusion(workspace: Workspace, thread: Thread) -> dict[str, Any] | None:
    if not (told := threads.conclusion(workspace, thread, _CONCLUSION_UNITS)):
        return None
    return {
        "id": thread.id,
        "conversation": thread.conversation,
        "created_at": thread.created_at,
        "branch": thread.turns[-1].branch,
        "subject": strings.shorten(markdown.plain(told.subject), 140) or "(untitled)",
        "label": " ".join(filter(None, [told.label, told.account])),
        "summary": told.summary,
        "said": [
            {
                "speaker": each.first.speaker,
                "agent": each.first.agent,
                "rendered": tree_of(each.first, each.text),
            }
            for each in told.said
        ],
        "corrections": list(map(memory_row, told.corrections)),
        "files": told.files,
    }


def commit(workspace: Workspace, summary: dict[str, Any]) -> dict[str, Any]:
    """`conversation` is where it can be read, if anywhere."""
    own = COMMIT + summary["hash"]
    return {
        **{name: summary[name] for name in ("hash", "author", "created_at", "subject")},
        "reason": strings.shorten(summary["reason"], 160),
        "conversation": summary["conversation"]
        or (own if conversations.is_stored(workspace, own) else None),
    }
