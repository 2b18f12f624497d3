"""A tool call's arguments and result, which hooks and transcripts give alike."""

import json
from typing import Any

from somtum.agents.fields import text_at

SHELLS = ("bash", "powershell")
# They bring the rest of the output of a command that was still running.
SHELL_READERS = ("read_bash", "read_powershell")
EDITORS = ("edit", "create", "apply_patch")
_EXIT_CODE = " with exit code "


def arguments(given: object) -> dict[str, Any]:
    """Older clients give them as JSON in a string. A patch is plain text, and becomes `input`."""
    if isinstance(given, str):
        try:
            given = json.loads(given)
        except (ValueError, RecursionError):
            return {"input": given}
    return given if isinstance(given, dict) else {}


def patch_in(given: dict[str, Any]) -> str:
    return text_at(given, "input") or text_at(given, "patch")


def split_status(result: str) -> tuple[str, bool | None]:
    """A command's output, and whether it succeeded, which is None while it runs.

    To the client a failed command is a successful call. Only the result's last line tells.
    """
    output, opening, status = result.rstrip().rpartition("<")
    _, found, code = status.removesuffix(">").rpartition(_EXIT_CODE)
    if opening and found and status.endswith(">") and code.lstrip("-").isdecimal():
        return output.rstrip(), code == "0"
    return result, None
