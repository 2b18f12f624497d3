"""OpenCode 2's messages, put in the form of version 1 so that one reader serves both."""

from typing import Any

from somtum.agents.fields import object_at, objects_at, text_at

# The others are the client's notices, and commands that the user ran.
KINDS = ("user", "assistant", "compaction", "idle")
_NOT_RUN = ("aborted", "permission.rejected")


def info_of(kind: str, data: dict[str, Any]) -> dict[str, Any]:
    info = {**data, "role": kind, "modelID": object_at(data, "model").get("id")}
    if kind == "compaction":
        info.update(role="assistant", summary=True)
    elif kind == "idle" and data.get("outcome") == "succeeded":
        info["finish"] = "stop"
    if object_at(data, "error").get("type") == "aborted":
        info["error"] = {"name": "MessageAbortedError"}
    return info


def parts_of(kind: str, data: dict[str, Any], rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    if kind == "assistant":
        # The content is in the message, unless it has been moved to rows of its own.
        content = rows or objects_at(data, "content")
        return [_call(part) if part.get("type") == "tool" else part for part in content]
    text = text_at(data, "summary" if kind == "compaction" else "text")
    files = [{**file, "type": "file"} for file in objects_at(data, "files")]
    return [{"type": "text", "text": text}, *files]


def _call(part: dict[str, Any]) -> dict[str, Any]:
    name, state = text_at(part, "name"), dict(object_at(part, "state"))
    given, error = object_at(state, "input"), object_at(state, "error")
    texts = (text_at(block, "text") for block in objects_at(state, "content"))
    output = "\n".join(text for text in texts if not text.startswith("Exited with code "))
    if "path" in given:
        state["input"] = {"filePath" if key == "path" else key: given[key] for key in given}
    if name == "subagent":
        name = "task"
        state["metadata"] = {"sessionId": object_at(state, "metadata").get("sessionID")}
        output = output.partition(">\n")[2].removesuffix("</subagent>")
    state["output"] = output
    # Without an error, a call that is not complete counts as not run.
    state["error"] = "" if error.get("type") in _NOT_RUN else text_at(error, "message")
    return {"type": "tool", "tool": name, "callID": part.get("id"), "state": state}
