"""Reading Codex's rollouts into turns."""

import json
import os
import re
from typing import Any

from somtum.agents import patches
from somtum.agents.fields import joined_text, object_at, objects_at, text_at
from somtum.agents.jsonl import Reader, time_of
from somtum.core.turn import IMAGE_ONLY, Action, Ask, Step, Turn, bounded, without_injected

_CLIENT_MADE = re.compile(
    r"# AGENTS\.md instructions|Another language model started|<([a-z_ ]+)\b[^>]*>.*</\1[^>]*>$",
    re.DOTALL,
)
_SUMMARY_PREFACE = re.compile(r"^Another language model started[^\n]*\n")
_TYPED_ANSWER = "user_note: "
_SHELLS = ("exec_command", "shell", "shell_command", "local_shell")
_ACTIONS: dict[str, Action] = {
    "update_plan": "plan",
    "write_stdin": "other",
    "web_search": "web",
    "spawn_agent": "delegate",
    "wait_agent": "delegate",
}
_EXIT_CODE = re.compile(
    r'(?:^Exit code: |^Process exited with code |"exit_code": ?)(-?\d+)', re.MULTILINE
)
# Newer clients wrap their calls in a script.
_SCRIPTED = re.compile(
    r'tools\.(exec_command|apply_patch)\((?:\{\s*"?cmd"?:\s*)?("(?:[^"\\]|\\.)*")'
)


def _decoded(value: object) -> Any:
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        return None


def _command(given: dict[str, Any]) -> str:
    command = given.get("cmd") or given.get("command")
    if isinstance(command, list):
        words = list(map(str, command))
        return words[-1] if words[1:2] in (["-lc"], ["-c"]) else " ".join(words)
    return command if isinstance(command, str) else ""


def _steps(name: str, content: str) -> list[Step]:
    if name == "exec" and (calls := _SCRIPTED.findall(content)):
        return [step for inner, quoted in calls for step in _steps(inner, _decoded(quoted) or "")]
    if name in (*_SHELLS, "apply_patch") and "*** Begin Patch" in content:
        return patches.edits(content)
    return [
        Step("command", bounded(content)) if name in _SHELLS else Step(_ACTIONS.get(name, "other"))
    ]


class CodexReader(Reader):
    agent = "codex"

    def __init__(self, path: str, context: dict[str, Any]) -> None:
        super().__init__(path, context)
        self._waiting: dict[str, list[Step]] = {}
        self._questions: dict[str, dict[str, str]] = {}
        self._asks: list[list[Ask]] = []
        self._rewound: list[list[Ask]] = []
        self._has_just_rewound = False

    @staticmethod
    def recognises(record: dict[str, Any]) -> bool:
        return "payload" in record and record.get("type") in (
            "session_meta",
            "response_item",
            "event_msg",
        )

    def rewound(self) -> list[list[Ask]]:
        return self._rewound

    def feed(self, record: dict[str, Any], offset: int) -> None:
        payload = object_at(record, "payload")
        kind = text_at(payload, "type")
        if record.get("type") == "session_meta":
            self.context.setdefault("session", text_at(payload, "id"))
            self.context["folder"] = text_at(payload, "cwd")
            self.context["branch"] = text_at(object_at(payload, "git"), "branch")
            self.context["subagent"] = "subagent" in object_at(payload, "source")
            self.context["reviewer"] = "guardian" in json.dumps(payload.get("source"))
        elif record.get("type") == "response_item" and payload.get("role") == "user":
            self._user(record, payload, offset)
        elif kind == "thread_rolled_back":
            self._roll_back(payload.get("num_turns"))
        elif self.turn and record.get("type") == "response_item":
            self.turn.ended_at = time_of(record) or self.turn.ended_at
            self._agent(self.turn, kind, payload)
        elif self.turn and record.get("type") == "compacted":
            self.turn.note("summary", _SUMMARY_PREFACE.sub("", text_at(payload, "message")))
        elif self.turn and kind == "turn_aborted":
            self.turn.interrupted = True
        elif self.turn and kind == "token_count":
            used = object_at(object_at(payload, "info"), "last_token_usage").get("total_tokens")
            self.turn.usage[str(used)] = used if type(used) is int else 0

    def _roll_back(self, count: object) -> None:
        if type(count) is int and count > 0:
            self._rewound += self._asks[-count:]
            del self._asks[-count:]
            self.saw_rewind = self._has_just_rewound = True

    def _user(self, record: dict[str, Any], payload: dict[str, Any], offset: int) -> None:
        written = without_injected(joined_text(payload, "content")).strip()
        has_image = any(
            block.get("type") == "input_image" for block in objects_at(payload, "content")
        )
        if self.turn and written.startswith("<subagent_notification"):
            _note_reports(self.turn, _decoded(re.sub("</?subagent_notification>", "", written)))
        # An image is wrapped in tags of the client's, which are no reason to drop the prompt.
        typed = re.sub(r"</?image\b[^>]*>", "", written).strip() if has_image else written
        if _CLIENT_MADE.match(typed) and not typed.startswith("<private"):
            return
        if not (
            typed := typed.rpartition("## My request for Codex:")[2]
            or (IMAGE_ONLY if has_image else "")
        ):
            return
        name = text_at(record, "timestamp") + (
            bounded(written.rpartition("## My request for Codex:")[2])
        )
        self._waiting.clear()
        self.turn = Turn(
            asks=[Ask.of(name, time_of(record), typed)],
            agent=self.agent,
            session_id=self.context.get("session") or os.path.basename(self.path),
            offset=offset,
            folder=self.context.get("folder", ""),
            branch=self.context.get("branch") or None,
            secondhand=bool(self.context.get("subagent")),
            has_attachments=has_image or "<image" in typed,
            is_own_command=bool(self.context.get("reviewer")),
            may_be_a_copy=True,
            follows_rewind=self._has_just_rewound,
        )
        self._asks.append(self.turn.asks)
        self._has_just_rewound = False

    def _agent(self, turn: Turn, kind: str, payload: dict[str, Any]) -> None:
        call = text_at(payload, "call_id")
        if payload.get("role") == "assistant":
            said = joined_text(payload, "content")
            turn.say(re.sub("</?proposed_plan>", "", said))
            if "<proposed_plan>" in said and turn.messages and turn.messages[-1].kind == "prose":
                turn.messages[-1].kind = "plan"
        elif kind.endswith("_call"):
            self._call(turn, text_at(payload, "name") or kind.removesuffix("_call"), payload)
        elif kind.endswith("_call_output") and call in self._questions:
            _note_choices(turn, self._questions.pop(call), call, _decoded(payload.get("output")))
        elif kind.endswith("_call_output"):
            self._result(turn, self._waiting.pop(call, []), joined_text(payload, "output"))

    def _call(self, turn: Turn, name: str, payload: dict[str, Any]) -> None:
        call, given = (
            text_at(payload, "call_id"),
            _decoded(payload.get("arguments") or payload.get("action")),
        )
        given = given if isinstance(given, dict) else {}
        steps = _steps(
            name, text_at(payload, "input") or text_at(given, "input") or _command(given)
        )
        turn.note_input(given)
        if name == "exec":
            # A script may build its patch or its command in any way.
            turn.reached.append(text_at(payload, "input").replace("\\n", " "))
        self._waiting[call] = [turn.add_step(step) for step in steps]
        if name == "update_plan":
            turn.todos = {
                text_at(item, "step"): text_at(item, "status") for item in objects_at(given, "plan")
            }
        elif name == "request_user_input":
            asked = objects_at(given, "questions")
            self._questions[call] = {
                text_at(each, "id"): text_at(each, "question") for each in asked
            }
        elif name == "write_stdin":
            # A long command's result comes with a later poll.
            self._waiting[call] = self._waiting.pop(f"process {given.get('session_id')}", [])

    def _result(self, turn: Turn, steps: list[Step], output: str) -> None:
        if running := re.search(
            r"^Process running with session ID (\d+)", output[:500], re.MULTILINE
        ):
            self._waiting[f"process {running[1]}"] = steps
            return
        code = _EXIT_CODE.search(output[:500] + output[-200:])
        succeeded = (
            code[1] == "0" if code else output.startswith(("Success", "Script completed")) or None
        )
        wrapped = _decoded(output) if output.startswith('{"output"') else None
        shown = (
            text_at(wrapped, "output") if wrapped else output.partition("Output:\n")[2] or output
        )
        for step in steps:
            if step.action == "command":
                turn.finish_command(step, succeeded, shown)
            else:
                step.succeeded = succeeded
            if step.action == "delegate":
                _note_reports(turn, _decoded(output))


def _note_reports(turn: Turn, reply: object) -> None:
    """A subagent's last message stands in its status, alone or among those of several."""
    status = object_at(reply, "status") if isinstance(reply, dict) else {}
    for each in (status, *(object_at(status, name) for name in status)):
        turn.note("report", text_at(each, "completed"))


def _note_choices(turn: Turn, questions: dict[str, str], call: str, reply: object) -> None:
    answers = object_at(reply, "answers") if isinstance(reply, dict) else {}
    for name, question in questions.items():
        chosen = object_at(answers, name).get("answers")
        for answer in map(str, chosen if isinstance(chosen, list) else ()):
            turn.note_choice(question, answer.removeprefix(_TYPED_ANSWER))
            if answer.startswith(_TYPED_ANSWER):
                turn.asks.append(
                    Ask.of(call + name, turn.ended_at, answer.removeprefix(_TYPED_ANSWER))
                )
