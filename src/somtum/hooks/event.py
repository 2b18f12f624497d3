"""What the client sends a hook, and what a hook may send back."""

from __future__ import annotations

import json
import os

from somtum.core.errors import SomtumError
from somtum.core.light_dataclass import Record
from somtum.core.project import is_id, locate
from somtum.core.text.strings import well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.core.project import Project
    from somtum.recall.embedding.vector_index import Meaning

PAYLOAD_BYTES = 32 * 2**20


class Event:
    """A hook's payload. A field that is absent, or of the wrong type, reads as empty."""

    def __init__(self, payload: object) -> None:
        if not isinstance(payload, dict):
            raise SomtumError("the payload is not a JSON object")
        self.payload: dict[str, Any] = payload
        # Set where the transport has a model loaded.
        self.meaning: Meaning | None = None
        self.name = self.text("hook_event_name")
        self.session_id = self.text("session_id")
        self.prompt = self.text("prompt") or self.text("user_prompt")

    def value(self, *keys: str) -> Any:
        found: Any = self.payload
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return found

    def text(self, *keys: str) -> str:
        found = self.value(*keys)
        return well_formed(found) if isinstance(found, str) else ""

    def project(self) -> Project:
        """`cwd` follows the agent's `cd`, which may leave the project that it was started in."""
        started_in = os.environ.get("CLAUDE_PROJECT_DIR")
        project = locate(self.text("cwd") or started_in or ".")
        if started_in and started_in != project.root:
            launched = locate(started_in)
            project = project if launched.id == project.id else launched
        if chosen := self.text("project_id"):
            if not is_id(chosen):
                raise SomtumError("project_id may hold only letters, digits, - and _")
            project.id = chosen
        return project


class Reply(Record):
    # For the log: never the user's words.
    outcome: str
    # For the model.
    context: str = ""
    # For the user.
    message: str = ""
    # Only ever set by features that the user turned on.
    answer: str = ""
    denial: str = ""

    def after(self, context: str) -> Reply:
        return self.replace(context="\n".join(filter(None, [context, self.context])))

    def as_output(self, event_name: str) -> str:
        specific: dict[str, Any] = {}
        output: dict[str, Any] = {}
        if self.context:
            specific["additionalContext"] = self.context
        if self.denial:
            specific |= {"permissionDecision": "deny", "permissionDecisionReason": self.denial}
        if self.answer:
            output |= {"decision": "block", "reason": self.answer}
        if specific:
            output["hookSpecificOutput"] = {"hookEventName": event_name, **specific}
        if self.message:
            output["systemMessage"] = self.message
        # ASCII alone, so that the console's encoding cannot matter.
        return json.dumps(output, separators=(",", ":")) if output else ""
