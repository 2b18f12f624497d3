"""Reading Gemini CLI's transcripts into turns.

A transcript logs changes to the model's history. What compaction or a resume takes out of that
history was still said, so only a rewind takes a turn back.
"""

import os
import re
from itertools import islice
from typing import Any

from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.folders import open_bytes
from somtum.agents.gemini import paths, texts
from somtum.agents.gemini.tools import ToolCalls
from somtum.agents.jsonl import Reader, Records, time_of
from somtum.core.records.turn import IMAGE_ONLY, Ask, Turn

_HINTS = ("User steering update:\n<user_input>", "User hints:\n<user_input>")
_RECORDS_AHEAD = 20


def _text(record: dict[str, Any], key: str = "content") -> str:
    parts = (part for part in objects_at(record, key) if not part.get("thought"))
    return "\n".join(filter(None, (text_at(part, "text") for part in parts)))


def _is_from_model(message: dict[str, Any]) -> bool:
    """A reply that the client copied or made up names no model."""
    return "model" in message


def _summary(text: str) -> str:
    """Without the thinking before it, and without its tags."""
    snapshot = text.partition("<state_snapshot>")[2].partition("</state_snapshot>")[0] or text
    lines = (re.sub(r"^</?\w+>|</\w+>$", "", line.strip()) for line in snapshot.split("\n"))
    return "\n".join(filter(None, lines))


class GeminiReader(Reader):
    agent = "gemini"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._calls: ToolCalls | None = None
        self._said: set[str] = set()
        self._asks: list[list[Ask]] = []
        # For each message, how many turns are left by a rewind to it.
        self._turns_before: dict[str, int] = {}
        # The prompts of the copy of the history that is being written: their ids and texts.
        self._copies: list[tuple[str, str]] = []
        self._has_just_rewound = False

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "projectHash" in record and "sessionId" in record

    def feed(self, record: dict[str, Any], offset: int) -> None:
        if self.recognises(record):
            self.context["session"] = text_at(record, "sessionId")
            self.context["subagent"] = record.get("kind") == "subagent"
            self.context["folder"] = paths.launch_folder(
                os.path.dirname(os.path.dirname(self.path))
            )
        elif "$rewindTo" in record:
            self._rewind(text_at(record, "$rewindTo"))
        elif "$patch" in record:
            self._patch(object_at(record, "$patch").get("removeIds"))
        elif "$set" in record and self.turn:
            self.turn.title = text_at(object_at(record, "$set"), "summary") or self.turn.title
        elif name := text_at(record, "id"):
            is_new = name not in self._turns_before
            self._turns_before.setdefault(name, len(self._asks))
            if record.get("type") == "user" and is_new:
                self._user(record, name, offset)
            elif self.turn and record.get("type") == "gemini":
                self._model(self.turn, record, name)
            elif self.turn and _text(record) == "Request cancelled.":
                self.turn.interrupted = True

    def _rewind(self, name: str) -> None:
        kept = self._turns_before.get(name)
        if self.turn and not self.turn.answer and name == self.turn.asks[0].record:
            # The client takes a cancelled turn out of the history, but its edits stay.
            self.turn.interrupted = True
        elif kept is None or kept < len(self._asks):
            self.saw_rewind = self._has_just_rewound = True
            if kept is not None:
                self._rewound += self._asks[kept:]
                del self._asks[kept:]

    def _patch(self, removed: object) -> None:
        turn = self.turn
        if turn and isinstance(removed, list) and not (turn.answer or self._copies):
            turn.interrupted |= turn.asks[0].record in removed
        # A later rewind names a copy, which stands for its original.
        place = len(self._asks)
        for name, text in reversed(self._copies):
            copied = Ask.of(name, 0, texts.typed(text)).text
            same = (at for at in reversed(range(place)) if self._asks[at][0].text == copied)
            self._turns_before[name] = place = next(same, place)
        self._copies.clear()

    def _is_copy(self, offset: int) -> bool:
        """To shorten the history, the client writes it again under new ids. Only the replies show it."""
        with open_bytes(self.path) as stream:
            for record, _ in islice(Records(stream, offset), 1, _RECORDS_AHEAD):
                if record.get("type") == "gemini":
                    return not _is_from_model(record)
                is_prompt = record.get("type") == "user" and texts.SESSION_CONTEXT not in _text(
                    record
                )
                if not is_prompt and list(object_at(record, "$set")) != ["lastUpdated"]:
                    break
        return False

    def _user(self, record: dict[str, Any], name: str, offset: int) -> None:
        parts, sent = objects_at(record, "content"), _text(record)
        if sent.startswith(_HINTS):
            hint = sent.partition("<user_input>")[2].partition("</user_input>")[0]
            if self.turn and not self._copies and not self._is_copy(offset):
                self.turn.add_ask(Ask.of(name, time_of(record), hint))
            return
        if any("functionResponse" in part for part in parts):
            return
        has_media = any("inlineData" in part or "fileData" in part for part in parts)
        typed = texts.typed(_text(record, "displayContent") or sent)
        if not (typed := typed or (IMAGE_ONLY if has_media else "")):
            return
        if self._is_copy(offset):
            self._copies.append((name, sent))
            return
        self.turn = Turn(
            asks=[Ask.of(name, time_of(record), typed)],
            agent=self.agent,
            session_id=self.context.get("session") or os.path.basename(self.path),
            offset=offset,
            folder=self.context.get("folder", ""),
            secondhand=bool(self.context.get("subagent")),
            has_attachments=has_media or texts.ATTACHED_FILES in sent,
            follows_rewind=self._has_just_rewound,
        )
        self._asks.append(self.turn.asks)
        self._calls, self._has_just_rewound = ToolCalls(self.turn), False

    def _model(self, turn: Turn, record: dict[str, Any], name: str) -> None:
        said = _text(record)
        if not _is_from_model(record):
            if said == texts.SUMMARY_ACKNOWLEDGED and self._copies:
                summary = _summary(self._copies[-1][1])
                if all(message.text != summary for message in turn.messages):
                    turn.note("summary", summary)
            return
        turn.ended_at = time_of(record) or turn.ended_at
        turn.model = text_at(record, "model")
        if type(used := object_at(record, "tokens").get("total")) is int:
            turn.usage[name] = used
        if said and name not in self._said:
            self._said.add(name)
            turn.say(said)
        for call in objects_at(record, "toolCalls"):
            if self._calls:
                self._calls.feed(call)
