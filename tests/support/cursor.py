"""Cursor's hook payloads as its documentation shows them, and a transcript as others describe it."""

import json
import re

from support.agents import ANSWER, ASK, SESSION, write_lines

TIME = "Sunday, Mar 1, 2026, 5:00 PM (UTC+7)"


def asked(text, time=TIME):
    wrapped = f"<timestamp>{time}</timestamp>\n<user_query>\n{text}\n</user_query>"
    return {"role": "user", "message": {"content": [{"type": "text", "text": wrapped}]}}


def said(text):
    return {"role": "assistant", "message": {"content": [{"type": "text", "text": text}]}}


def called(name, given):
    call = {"type": "tool_use", "name": name, "input": given}
    return {"role": "assistant", "message": {"content": [call]}}


def transcript(user, *records, session=SESSION):
    workspace = re.sub("[^A-Za-z0-9]+", "-", str(user.project)).strip("-")
    folder = user.home / ".cursor/projects" / workspace / "agent-transcripts" / session
    return write_lines(folder / f"{session}.jsonl", records)


class Cursor:
    records_output = False

    def fix_vat(self, user):
        test = called("Shell", {"command": "pytest tests/test_cart.py"})
        edit = {
            "path": str(user.project / "shop/pricing.py"),
            "old_string": "total = per_line()",
            "new_string": "total = round_once()",
        }
        ended = {"type": "turn_ended", "status": "success"}
        return transcript(
            user, asked(ASK), test, called("StrReplace", edit), test, said(ANSWER), ended
        )

    def payload(self, user, hook, session, *, prompt="", file="", error="", transcript=""):
        own = {
            "session_start": {"hook_event_name": "sessionStart", "session_id": session},
            "pre_prompt": {"hook_event_name": "beforeSubmitPrompt", "prompt": prompt},
            "pre_read": {
                "hook_event_name": "postToolUse",
                "tool_name": "Read",
                "tool_input": {"file_path": file},
            },
            "post_tool": {
                "hook_event_name": "postToolUse",
                "tool_name": "Shell",
                "tool_input": {"command": "pytest"},
                "tool_output": json.dumps({"exitCode": 1, "stdout": error}),
            },
            "post_session": {"hook_event_name": "stop", "status": "completed", "loop_count": 0},
        }
        return {
            "conversation_id": session,
            "generation_id": "1",
            "cursor_version": "3.20.17",
            "workspace_roots": [user.project],
            "transcript_path": transcript or None,
            **own.get(hook, {}),
        }

    def context_in(self, reply):
        return reply.get("additional_context", "")


SAMPLE = Cursor()
