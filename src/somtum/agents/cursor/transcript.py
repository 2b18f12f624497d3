"""Reading Cursor's transcripts into turns. They hold each tool call, but never its result."""

import re
from pathlib import Path
from typing import Any

from somtum.agents import patches
from somtum.agents.fields import joined_text, object_at, objects_at, text_at
from somtum.agents.jsonl import Reader
from somtum.core import dates
from somtum.core.records.turn import IMAGE_ONLY, Action, Ask, Step, Turn, bounded

_MINUTE = 60_000
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
# As in: Monday, Aug 24, 2026, 1:05 PM (UTC+5:30)
_TIME = re.compile(
    r"<timestamp>\w+, (\w{3})\w* (\d\d?), (\d{4}), (\d\d?):(\d\d)\s([AP])M "
    r"\(UTC(?:([+-])(\d\d?)(?::(\d\d))?)?\)"
)
_ACTIONS: dict[str, Action] = {
    "Read": "read",
    "ReadFile": "read",
    "Grep": "search",
    "Glob": "search",
    "SemanticSearch": "search",
    "StrReplace": "edit",
    "Write": "edit",
    "Delete": "edit",
    "WebSearch": "web",
    "WebFetch": "web",
    "Task": "delegate",
    "TodoWrite": "plan",
}


def _time_in(preface: str) -> int:
    """0 where the prompt has no usable time."""
    if not (found := _TIME.search(preface)):
        return 0
    month, day, year, hour, minute, half, sign, hours_off, minutes_off = found.groups("")
    try:
        date = f"{year}-{_MONTHS.index(month) + 1:02}-{day:0>2}"
        clock = f"{int(hour) % 12 + (12 if half == 'P' else 0):02}:{minute}:00"
        return dates.parse_iso(f"{date}T{clock}{sign or '+'}{hours_off:0>2}:{minutes_off:0>2}")
    except (ValueError, OverflowError):
        return 0


def _steps(call: dict[str, Any]) -> list[Step]:
    name, given = text_at(call, "name"), object_at(call, "input")
    if name == "ApplyPatch":
        return patches.edits(text_at(call, "input") or text_at(given, "patch"))
    if name == "Shell":
        purpose = bounded(text_at(given, "description"))
        return [Step("command", bounded(text_at(given, "command")), purpose)]
    step = Step(_ACTIONS.get(name, "other"), bounded(text_at(given, "path")))
    if name == "StrReplace":
        step.note_replacement(text_at(given, "old_string"), text_at(given, "new_string"))
    elif name == "Write":
        step.note_edit("", text_at(given, "contents"))
    return [step]


class CursorReader(Reader):
    agent = "cursor"

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        is_message = "type" not in record and record.get("role") in ("user", "assistant")
        return is_message and "content" in object_at(record, "message")

    def feed(self, record: dict[str, Any], offset: int) -> None:
        message = object_at(record, "message")
        if record.get("role") == "user":
            self._user(joined_text(message, "content"), offset)
        elif self.turn:
            for block in objects_at(message, "content") or [record]:
                _note(self.turn, block)

    def _user(self, written: str, offset: int) -> None:
        # The user's own text may hold these tags too, unescaped.
        preface, tag, rest = written.partition("<user_query>")
        if tag:
            typed = rest.rsplit("</user_query>", 1)[0].strip()
        else:
            preface, typed = "", "" if written.lstrip().startswith("<") else written.strip()
        has_image = "<image_files>" in preface
        if not (typed := typed or (IMAGE_ONLY if has_image else "")):
            return
        file, at = Path(self.path), _time_in(preface)
        ask = Ask.of(f"{file.stem} {offset} {bounded(typed)}", at, typed)
        ask.uncertainty = _MINUTE
        self.turn = Turn(
            asks=[ask],
            agent=self.agent,
            session_id=file.stem,
            offset=offset,
            secondhand=file.parent.name == "subagents",
            has_attachments=has_image,
        )


def _note(turn: Turn, block: dict[str, Any]) -> None:
    kind = block.get("type")
    if kind == "text":
        # This mark stands for the model's reasoning.
        turn.say(text_at(block, "text").rstrip().removesuffix("[REDACTED]"))
    elif kind == "turn_ended":
        turn.interrupted = block.get("status") != "success"
    elif kind == "tool_use":
        turn.note_input(object_at(block, "input"))
        for step in map(turn.add_step, _steps(block)):
            if step.action == "command":
                turn.finish_command(step, None, "")
            else:
                # Unlike commands, reads and edits seldom fail.
                step.succeeded = True
