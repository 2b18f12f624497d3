"""Telling the user's words from what Codex writes in their name."""

import json
import re
from typing import Any

from somtum.agents.fields import joined_text, list_at, object_at, objects_at, text_at
from somtum.core.records.turn import IMAGE_ONLY, bounded, without_injected

NOTICE, GOAL = "(notice)", "(goal)"
_CLIENT_MADE = re.compile(
    r"# AGENTS\.md instructions|Another language model started|<([a-z_ -]+)\b[^>]*>.*</\1[^>]*>$",
    re.DOTALL,
)
_REQUEST, _NEWER_REQUEST = "## My request for Codex:", "## My request:"
# What sets the agent a task of its own, and the ask that stands for it.
_ERRANDS = {
    "(heartbeat)": re.compile(r"<heartbeat>.*</heartbeat>$", re.DOTALL),
    "(automation)": re.compile(r"Automation: .*\nAutomation ID: "),
    "(delegation)": re.compile(r"<codex_delegation>"),
    "(review)": re.compile(r"<user_action>"),
}
_GOAL_SET = re.compile(r'<codex_internal_context source="user_goal">\n[^"\n]*(".*")\n')
_GOAL_CONTINUED = ('<codex_internal_context source="goal"', "<goal_context>")
_OBJECTIVE = re.compile(r"<((?:untrusted_)?objective)>(.*?)</\1>", re.DOTALL)


def decoded(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _without_preface(text: str) -> str:
    """An editor puts its context first, under headings or in tags."""
    preface, _, request = text.rpartition(_REQUEST)
    if not preface and text.startswith(("# ", "<")):
        preface, _, request = request.rpartition(_NEWER_REQUEST)
    # Cutting inside a private part would make the rest of it public.
    return text if preface.count("<private") > preface.count("</private") else request


class UserMessage:
    def __init__(self, payload: dict[str, Any]) -> None:
        self._blocks = objects_at(payload, "content")
        notes = object_at(payload, "internal_chat_message_metadata_passthrough")
        kinds = list_at(notes, "content_item_kinds")
        self._kinds = kinds if len(kinds) == len(self._blocks) else []
        self.written = without_injected(joined_text(payload, "content")).strip()
        self.has_image = any(block.get("type") == "input_image" for block in self._blocks)

    @property
    def name(self) -> str:
        """Part of its turn's id, so it must stay as it is when `typed` learns more."""
        return bounded(self.written.rpartition(_REQUEST)[2])

    def _own_texts(self) -> list[str]:
        """Newer clients say whose each block is. Their tags give the rest away."""
        found = []
        for place, block in enumerate(self._blocks):
            kind = str(self._kinds[place]) if self._kinds else ""
            text = without_injected(text_at(block, "text")).strip()
            if self.has_image:
                text = re.sub(r"</?image\b[^>]*>", "", text).strip()
            is_markup = _CLIENT_MADE.match(text) and not text.startswith("<private")
            is_markup = is_markup and kind != "user.text"
            if text and not is_markup and ("." not in kind or kind.startswith("user.")):
                found.append(text)
        return found

    @property
    def typed(self) -> str:
        text = _without_preface("\n".join(self._own_texts())).strip()
        return text or (IMAGE_ONLY if self.has_image else "")

    @property
    def errand(self) -> str:
        return next((ask for ask, form in _ERRANDS.items() if form.match(self.written)), "")

    @property
    def continues_goal(self) -> bool:
        return self.written.startswith(_GOAL_CONTINUED)

    @property
    def objective(self) -> str:
        """Of a goal that the user has just set or, in older clients, of one that is carried on."""
        if found := _GOAL_SET.match(self.written):
            return text_at({"objective": decoded(found[1])}, "objective")
        if self.continues_goal and (found := _OBJECTIVE.search(self.written)):
            return found[2].replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")
        return ""

    def data_in(self, tag: str) -> Any:
        """The JSON that it holds, if it is such a tag."""
        is_tagged = self.written.startswith(f"<{tag}>")
        return decoded(re.sub(f"</?{tag}>", "", self.written)) if is_tagged else None


def prose_of(said: str) -> str:
    """An answer without the parts that are addressed to the client."""
    text = re.sub("</?proposed_plan>", "", said)
    before, _, verdict = text.rpartition("<heartbeat>")
    if "<automation_id>" in verdict and verdict.rstrip().endswith("</heartbeat>"):
        return before.strip() or verdict.partition("<message>")[2].partition("</message>")[0]
    return text
