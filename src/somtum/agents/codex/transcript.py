"""Reading one of Codex's rollouts into turns."""

import os
import re
from dataclasses import dataclass
from typing import Any

from somtum.agents.codex import messages, origin, rollouts
from somtum.agents.codex.messages import UserMessage
from somtum.agents.codex.position import Position
from somtum.agents.codex.timeline import Timeline
from somtum.agents.codex.tools import Calls, note_reports
from somtum.agents.fields import joined_text, object_at, objects_at, text_at
from somtum.agents.jsonl import Reader, time_of
from somtum.core.project import id_of
from somtum.core.records.turn import AGENT, AUTOMATIC, Ask, Turn, bounded

_SUMMARY_PREFACE = re.compile(r"^Another language model started[^\n]*\n")


@dataclass
class _WakeUp:
    """The client has set the agent going. That becomes a turn if the agent acts with nothing typed."""

    record: dict[str, Any]
    offset: int
    ask: str = messages.NOTICE


def _is_unanswered(turn: Turn) -> bool:
    return not (turn.steps or turn.answer or turn.interrupted)


class CodexReader(Reader):
    agent = "codex"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._timeline = Timeline(context)
        self._position = Position(context, self._timeline)
        self._calls = Calls(self._position)
        self._wake_up: _WakeUp | None = None
        self._goal_turn: Turn | None = None
        self._is_working = False
        self._asks: list[list[list[Ask]]] = []
        self._has_just_rewound = False

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and record.get("type") in (
            "session_meta",
            "response_item",
            "event_msg",
        )

    def feed(self, record: dict[str, Any], offset: int) -> None:
        self._timeline.move_to(offset)
        payload, kind = object_at(record, "payload"), record.get("type")
        if kind == "session_meta":
            self._header(payload)
        elif kind == "turn_context":
            self._position.follow_settings(payload)
            # Older clients write it after the prompt.
            if self.turn and self._is_working and _is_unanswered(self.turn):
                self._place(self.turn)
        elif kind == "response_item" and payload.get("role") == "user":
            self._user(record, UserMessage(payload), offset)
        elif kind == "response_item":
            self._agent(record, payload)
        elif kind == "compacted" and self.turn:
            self.turn.note("summary", _SUMMARY_PREFACE.sub("", text_at(payload, "message")))
        elif kind == "event_msg":
            self._event(record, payload, offset)

    def _header(self, header: dict[str, Any]) -> None:
        if self.context.setdefault("session", text_at(header, "id")) != text_at(header, "id"):
            # A fork goes on with a copy of its parent's records.
            self._timeline.put("copy of", "helper" if origin.is_helper(header) else "user")
            if "has_original" not in self.context:
                # A subagent's parent is captured by itself, wherever its file lies.
                is_there = self.context.get("subagent") or rollouts.beside(
                    self.path, text_at(header, "id")
                )
                self.context["has_original"] = bool(is_there)
            return
        self.context.update(
            version=text_at(header, "cli_version"),
            folder=text_at(header, "cwd"),
            branch=text_at(object_at(header, "git"), "branch"),
            subagent=origin.is_helper(header),
            reviewer=origin.is_internal(header),
            author=origin.author(header),
        )

    def _event(self, record: dict[str, Any], payload: dict[str, Any], offset: int) -> None:
        kind, turn = text_at(payload, "type"), None if self._wake_up else self.turn
        if kind == "task_started":
            self._is_working = True
            self._wake_up = None if turn and _is_unanswered(turn) else _WakeUp(record, offset)
            # Ids grow with time, so a later one than the conversation's is its own turn's.
            is_own = text_at(payload, "turn_id") > text_at(self.context, "session")
            if is_own and self._timeline.get("copy of"):
                self._timeline.put("copy of", "")
        elif kind in ("task_complete", "turn_aborted"):
            self._is_working = False
            if turn and kind == "turn_aborted":
                turn.interrupted = True
        elif kind == "thread_goal_updated":
            objective = text_at(object_at(payload, "goal"), "objective")
            # While it works, the agent may set itself a goal.
            self._goal(record, objective, offset, is_the_users=not self._is_working)
        elif kind == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"))
        elif turn and kind == "token_count":
            used = object_at(payload, "info", "last_token_usage").get("total_tokens")
            turn.usage[str(used)] = used if type(used) is int else 0

    def _roll_back(self, count: object) -> None:
        if type(count) is int and count > 0:
            self._rewound += [asks for turns in self._asks[-count:] for asks in turns]
            del self._asks[-count:]
            self.saw_rewind = self._has_just_rewound = True

    def _user(self, record: dict[str, Any], message: UserMessage, offset: int) -> None:
        if errand := message.errand:
            turn = self._open(record, message.name, errand, offset)
            turn.secondhand, turn.author = True, AUTOMATIC
        elif message.objective or message.continues_goal:
            self._goal(record, message.objective, offset, is_the_users=True)
            if self._wake_up and message.continues_goal:
                self._wake_up.ask = messages.GOAL
                if self.turn and self.turn is self._goal_turn:
                    self._wake_up, self.turn.interrupted = None, False
        elif typed := message.typed:
            turn = self._open(record, message.name, typed, offset)
            turn.has_attachments = message.has_image or "<image" in typed
            self._is_working = True
        elif replies := message.data_in("send_user_message_question_reply"):
            if woken := self._woken():
                for reply in objects_at({"replies": replies}, "replies"):
                    woken.note_choice(text_at(reply, "question"), text_at(reply, "answer"))
        elif self.turn:
            note_reports(self.turn, message.data_in("subagent_notification"))

    def _goal(
        self, record: dict[str, Any], objective: str, offset: int, is_the_users: bool
    ) -> None:
        """Several records repeat an objective. The cursor may hold no text, so it gets a digest."""
        digest = id_of(objective := objective.strip())
        if objective and digest != self._timeline.get("goal"):
            self._timeline.put("goal", digest)
            if is_the_users:
                self._open(record, bounded(objective), objective, offset)
            self._goal_turn = self.turn

    def _open(
        self, record: dict[str, Any], name: str, text: str, offset: int, is_prompt: bool = True
    ) -> Turn:
        is_a_parents = (
            bool(self.context.get("subagent")) and self._timeline.get("copy of") != "user"
        )
        author = AGENT if is_a_parents else text_at(self.context, "author")
        self.turn = Turn(
            asks=[Ask.of(text_at(record, "timestamp") + name, time_of(record), text)],
            agent=self.agent,
            session_id=self.context.get("session") or os.path.basename(self.path),
            offset=offset,
            secondhand=not is_prompt or is_a_parents,
            author=author if is_prompt else AUTOMATIC,
            is_own_command=bool(self.context.get("reviewer")),
            may_be_a_copy=True,
            is_a_copy=bool(self._timeline.get("copy of") and self.context.get("has_original")),
            follows_rewind=self._has_just_rewound,
        )
        self._place(self.turn)
        self._calls, self._wake_up, self._has_just_rewound = Calls(self._position), None, False
        # A rollback counts prompts, and takes along what followed each.
        if is_prompt or not self._asks:
            self._asks.append([])
        self._asks[-1].append(self.turn.asks)
        return self.turn

    def _place(self, turn: Turn) -> None:
        turn.folder, turn.branch = self._position.folder, self._position.branch

    def _woken(self) -> Turn | None:
        """The turn that the agent is acting in."""
        if wake_up := self._wake_up:
            self._open(wake_up.record, wake_up.ask, wake_up.ask, wake_up.offset, is_prompt=False)
            if wake_up.ask == messages.GOAL:
                self._goal_turn = self.turn
        return self.turn

    def _agent(self, record: dict[str, Any], payload: dict[str, Any]) -> None:
        kind = text_at(payload, "type")
        acts = payload.get("role") == "assistant" or kind.endswith("_call")
        if (self._wake_up and not acts) or not (turn := self._woken()):
            return
        turn.ended_at = time_of(record) or turn.ended_at
        if payload.get("role") == "assistant":
            said = joined_text(payload, "content")
            turn.say(messages.prose_of(said))
            if "<proposed_plan>" in said and turn.messages and turn.messages[-1].kind == "prose":
                turn.messages[-1].kind = "plan"
        elif kind.endswith("_call"):
            self._calls.start(turn, text_at(payload, "name") or kind.removesuffix("_call"), payload)
        elif kind.endswith("_call_output"):
            self._calls.finish(turn, payload)
            self._place(turn)
