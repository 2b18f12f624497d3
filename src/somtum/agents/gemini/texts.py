"""Telling the user's words and a command's output from what the client adds to them."""

# The client puts these words in the model's mouth after each compaction's summary.
SUMMARY_ACKNOWLEDGED = "Got it. Thanks for the additional context!"
SESSION_CONTEXT = "<session_context>"
ATTACHED_FILES = "--- Content from referenced files ---"
_NOT_TYPED = (
    SESSION_CONTEXT,
    "System: Potential loop detected",
    "[System: You ",
    "Background execution update:\n",
    "Here is the user's editor context",
    "Here is a summary of changes in the user's editor context",
    "I ran the following shell command:\n",
)
_RESULT_FIELDS = ("Exit Code: ", "Signal: ", "Background PIDs: ", "Process Group PGID: ")


def without_hook_context(text: str) -> str:
    """The client escapes what hooks add, so such a block has no tag inside it."""
    first, *rest = text.split("<hook_context>")
    kept = [first]
    for part in rest:
        _, closed, after = part.partition("</hook_context>")
        kept.append(after if closed else f"<hook_context>{part}")
    return "".join(kept)


def typed(message: str) -> str:
    """What the user typed of a message, without the files that `@name` attached."""
    text = without_hook_context(message.partition(ATTACHED_FILES)[0]).strip()
    return "" if text.startswith(_NOT_TYPED) or text == "Please continue." else text


def command_result(result: str) -> tuple[bool | None, str]:
    """Whether a shell command succeeded, and its output. None if it was not seen to end."""
    text = without_hook_context(result).strip()
    text = text.replace("<untrusted_context>\n", "", 1).removesuffix("</untrusted_context>")
    lines, fields = text.rstrip().split("\n"), []
    while lines and lines[-1].startswith(_RESULT_FIELDS):
        fields.append(lines.pop())
    output = "\n".join(lines)
    if not fields and not output.startswith("Output: "):
        return None, output
    output = output.removeprefix("Output: ").removeprefix("(empty)")
    if any(field.startswith("Signal: ") for field in fields):
        return None, output
    has_failed = any(field.startswith("Exit Code: ") and field[11:] != "0" for field in fields)
    return not has_failed, output
