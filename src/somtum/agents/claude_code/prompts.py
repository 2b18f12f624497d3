"""What a record with the user's role holds, and who really wrote it."""

import re
from dataclasses import dataclass
from typing import Any

from somtum.agents.claude_code.hook_format import NOT_TYPED, OWN_COMMANDS
from somtum.agents.fields import object_at, text_at
from somtum.core.records.turn import AUTOMATIC, SCRIPT
from somtum.core.text import pastes

# What `claude -p` and the Python SDK record. Editors that people type into use the TypeScript one.
_HEADLESS = ("sdk-cli", "sdk-py")
# The client shows these, and they wake no agent.
_LOCAL = ("<local-command-", "<bash-", "Caveat: The messages below")
_PLAN_START, _PLAN_END = "Implement the following plan:", "\nIf you need specific details from"
_FEEDBACK = "User feedback on this plan:"
_PASTE = re.compile(r"(?s)<pasted_content[^<>]*>\n?(.*?)\n?(?:</pasted_content[^<>]*>|\Z)")
_ENVELOPE = re.compile(r"</?(?:channel|[\w-]+-message)\b[^<>]*>")


@dataclass
class Prompt:
    text: str
    author: str = ""
    secondhand: bool = False
    is_own_command: bool = False
    # The agent's own plan, which the client sends back once the user has approved it.
    plan: str = ""


def tagged(text: str, tag: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()


def without_envelope(text: str) -> str:
    return _ENVELOPE.sub("", text).strip()


def with_pastes_quoted(text: str) -> str:
    return _PASTE.sub(lambda paste: pastes.quoted(paste[1]), text).strip()


def is_local(text: str) -> bool:
    return text.startswith(_LOCAL)


def is_from_a_channel(text: str) -> bool:
    return text.startswith("<channel ")


def is_automatic(record: dict[str, Any], text: str) -> bool:
    """A schedule, a background task, a hook or another agent speaks."""
    return bool(
        text.startswith(NOT_TYPED)
        or record.get("isMeta")
        or record.get("promptSource") == "system"
        or record.get("turnOrigin") in ("scheduled", "peer", "task_notification")
    )


def _is_a_scripts(record: dict[str, Any], text: str) -> bool:
    if text_at(object_at(record, "origin"), "kind") == "human":
        return False
    if not (entry := text_at(record, "entrypoint")):
        return record.get("promptSource") == "sdk"
    return entry in _HEADLESS or (entry.startswith("sdk") and pastes.quotes_a_conversation(text))


def _command(text: str) -> Prompt:
    name = "/" + tagged(text, "command-name").lstrip("/")
    typed = tagged(text, "command-args") or name
    return Prompt(typed, secondhand=True, is_own_command=name.startswith(OWN_COMMANDS))


def _approved_plan(text: str) -> Prompt:
    text, _, feedback = text.removeprefix(_PLAN_START).partition(_FEEDBACK)
    plan = text.partition(_PLAN_END)[0].strip()
    title = plan.partition("\n")[0].strip("# ").removeprefix("Plan: ")
    request = f"Implement the plan: {title[:200]}\n\n{feedback.strip()}"
    return Prompt(request.strip(), plan=plan)


def of(record: dict[str, Any], text: str) -> Prompt:
    """For a record that opens a turn."""
    if is_from_a_channel(text):
        return Prompt(without_envelope(text), "a channel", secondhand=True)
    if text.startswith("<command-"):
        prompt = _command(text)
    elif text.startswith(_PLAN_START):
        prompt = _approved_plan(text)
    elif "<task-notification" in text[:1_000] and is_automatic(record, text):
        prompt = Prompt(tagged(text, "summary") or "A background task reported.")
    else:
        prompt = Prompt(with_pastes_quoted(without_envelope(text) if text[:1] == "<" else text))
    if is_automatic(record, text):
        prompt.author, prompt.secondhand = AUTOMATIC, True
    elif _is_a_scripts(record, text):
        prompt.author = SCRIPT
    return prompt
