"""Reading one of OpenCode's conversations into turns."""

from collections.abc import Iterator
from typing import Any

from somtum.agents.fields import object_at, text_at, total_at
from somtum.agents.opencode import tools
from somtum.agents.opencode.database import Message, Session
from somtum.agents.opencode.prompts import as_typed
from somtum.agents.protocol import Transcript
from somtum.core.records.transcript_cursor import Cursor
from somtum.core.records.turn import AGENT, IMAGE_ONLY, Ask, Turn, bounded

_USER_RAN = "The following tool was executed by the user"
_UNTITLED = ("New session - ", "Child session - ")
# How many turns back an undo is noticed.
_ASKS_REMEMBERED = 200


def _ask(created: int, typed: str = "") -> Ask:
    """A fork copies messages under new ids, but keeps their times."""
    return Ask.of(f"opencode {created}", created, typed)


def _texts(message: Message) -> list[str]:
    """What the client or a plugin added is `synthetic`."""
    return [
        text_at(part, "text")
        for part in message.parts
        if part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))
    ]


def _parts(message: Message, kind: str) -> list[dict[str, Any]]:
    return [part for part in message.parts if part.get("type") == kind]


def _tokens(info: dict[str, Any]) -> int:
    used, cached = object_at(info, "tokens"), object_at(info, "tokens", "cache")
    return total_at(used, "input", "output", "reasoning") + total_at(cached, *cached)


class _Reader:
    def __init__(self, session: Session, details: dict[str, Any]) -> None:
        self._session, self._details = session, details
        self.turn: Turn | None = None
        # When the last request ended, if it called a tool and so left the turn unfinished.
        self._busy_until: float = 0
        self._is_users_command = self._expects_repeat = False

    def feed(self, message: Message) -> None:
        if message.info.get("role") == "user":
            self._user(message)
        elif message.info.get("role") == "idle":
            self._busy_until = 0
        elif self.turn and not self._is_users_command:
            self._agent(self.turn, message)

    def _user(self, message: Message) -> None:
        # A command typed after "!" is stored as a call of the agent's.
        self._is_users_command = any(
            part.get("synthetic") and text_at(part, "text").startswith(_USER_RAN)
            for part in message.parts
        )
        # After a request that was too large, the client compacts and sends the prompt again.
        may_repeat = self._expects_repeat
        self._expects_repeat = any(part.get("overflow") for part in _parts(message, "compaction"))
        has_attachments = any(
            not text_at(part, "mime").startswith(("text/", "application/x-directory"))
            for part in _parts(message, "file")
        )
        delegated = "\n".join(text_at(part, "prompt") for part in _parts(message, "subtask"))
        typed = as_typed("\n".join(_texts(message))) or delegated
        if not (typed or has_attachments):
            return
        ask = _ask(message.created, typed or IMAGE_ONLY)
        if self.turn and may_repeat and ask.text == self.turn.asks[-1].text:
            return
        if self.turn and message.created < self._busy_until:
            self.turn.add_ask(ask)
            return
        self.turn = Turn(
            asks=[ask],
            agent=OpenCodeTranscript.agent,
            session_id=self._session.id,
            offset=message.created,
            folder=text_at(self._details, "folder"),
            secondhand=bool(delegated or self._details["parent"]),
            author=AGENT if self._details["parent"] else "",
            has_attachments=has_attachments,
        )

    def _agent(self, turn: Turn, message: Message) -> None:
        info = message.info
        turn.ended_at, turn.model = message.ended, text_at(info, "modelID") or turn.model
        turn.usage[message.id] = _tokens(info)
        if info.get("summary") is True:
            turn.note("summary", "\n".join(_texts(message)))
            return
        is_aborted = object_at(info, "error").get("name") == "MessageAbortedError"
        turn.interrupted = is_aborted
        # Version 2 dates a prompt by its delivery, between requests, and records going idle.
        until = float("inf") if message.is_version_2 else message.ended
        self._busy_until = until if info.get("finish") == "tool-calls" and not is_aborted else 0
        for part in message.parts:
            if part.get("type") == "text" and not part.get("synthetic"):
                turn.say(text_at(part, "text"))
            elif part.get("type") == "tool":
                tools.add_call(turn, part)
                if subagent := tools.subagent_of(part):
                    self._add_subagent(turn, Session(self._session.file, subagent), message)

    def _add_subagent(self, turn: Turn, subagent: Session, caller: Message) -> None:
        """What it changed and ran for this call. A later call may take it up again."""
        own = Turn([_ask(caller.created)], turn.agent, subagent.id, 0)
        for message in subagent.messages(caller.created):
            if message.created <= caller.ended:
                for part in _parts(message, "tool"):
                    tools.add_call(own, part)
        turn.steps += [step for step in own.steps if step.action in ("edit", "command")]


class OpenCodeTranscript(Transcript):
    agent = "opencode"

    def __init__(self, session: Session, details: dict[str, Any]) -> None:
        self.location, self._session, self._details = session.location, session, details
        self._end = 0
        self._undone: list[int] = []

    def size(self) -> int:
        return self._session.end()

    def bytes_after(self, position: int) -> int:
        return max(self._session.bytes_after(position), 1) if position < self.size() else 0

    def modified_at(self) -> int:
        return self.size()

    def checksum(self, position: int) -> str:
        """The past is never rewritten, only deleted, and `turns` notices that."""
        return ""

    def turns(self, start: int, context: dict[str, Any]) -> Iterator[Turn]:
        self._end = start
        # Undo marks a message, and the next prompt deletes it with all that follow.
        times = self._session.message_times()
        marked_at = times.get(text_at(self._details["revert"], "messageID"), float("inf"))
        kept = {at for at in times.values() if at < marked_at}
        asked: list[int] = list(context.get("asked", ()))
        self._undone = [at for at in {*context.get("undone", ()), *asked} if at not in kept]
        self.saw_rewind = bool(self._undone or context.get("undone"))
        title = text_at(self._details, "title")
        previous = max((at for at in asked if at < start and at in kept), default=0)
        for turn in self._read(start, marked_at):
            turn.follows_rewind = any(previous < at < turn.offset for at in self._undone)
            if not previous and not title.startswith(_UNTITLED):
                turn.title = bounded(title)
            asked.append(previous := turn.offset)
            yield turn
        context["asked"] = sorted(set(asked))[-_ASKS_REMEMBERED:]
        context["undone"] = sorted(self._undone)

    def _read(self, start: int, stop: float) -> Iterator[Turn]:
        reader, turn = _Reader(self._session, self._details), None
        for message in self._session.messages(start):
            self._end = message.ended + 1
            if message.created < stop:
                reader.feed(message)
            if turn is not reader.turn:
                if turn:
                    yield turn
                turn = reader.turn
        if turn:
            yield turn

    def rewound(self) -> list[list[Ask]]:
        return [[_ask(at)] for at in self._undone]

    def cursor(self, last: Turn | None, context: dict[str, Any]) -> Cursor:
        return Cursor(
            resume_at=last.offset if last else self._end, read_to=self._end, context=context
        )
