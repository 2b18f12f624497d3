"""Editing a memory as a text file in the user's editor."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path
from typing import Any

from somtum.app import memories
from somtum.app.service import Workspace
from somtum.core import home
from somtum.core.errors import InputError, SomtumError
from somtum.core.memory import Memory
from somtum.core.project import id_of
from somtum.core.text import front_matter

_FIELDS = ("title", "kind", "tags", "files")
_RULE = "---"


def _header(memory: Memory) -> dict[str, str]:
    lists = {name: ", ".join(getattr(memory, name)) for name in ("tags", "files")}
    return {"title": memory.title, "kind": memory.kind, **lists}


def _as_text(memory: Memory) -> str:
    fields = (f"{name}: {value}" for name, value in _header(memory).items())
    return "\n".join([_RULE, *fields, _RULE, memory.body, ""])


def _changes(content: str, memory: Memory) -> dict[str, Any]:
    if not (parts := front_matter.split_as_typed(content)):
        if content.lstrip().startswith(_RULE):
            raise InputError(f"The line {_RULE} that ends the fields is missing.")
        return {"body": content.strip()}
    changes: dict[str, Any] = {}
    if (body := parts[1].strip("\n").rstrip()) != memory.body.replace("\r\n", "\n").strip(
        "\n"
    ).rstrip():
        changes["body"] = body
    for typed_name, typed_value in parts[0].items():
        name, value = typed_name.lower(), typed_value.strip()
        if name not in _FIELDS:
            raise InputError(f"{name!r} is not a field. The fields are {', '.join(_FIELDS)}.")
        # An untouched list stays as it is, even if one of its items holds a comma.
        if value != _header(memory)[name]:
            is_list = name in ("tags", "files")
            changes[name] = [item.strip() for item in value.split(",")] if is_list else value
    return changes


def _run_editor(file: Path) -> None:
    editor = (
        os.environ.get("VISUAL")
        or os.environ.get("EDITOR")
        or ("notepad" if os.name == "nt" else "vi")
    )
    try:
        words = [editor] if os.path.isfile(editor) else shlex.split(editor, posix=os.name != "nt")
        status = subprocess.call([*(word.strip('"') for word in words), str(file)])
    except (OSError, ValueError) as error:
        raise InputError(f"Could not start the editor {editor!r} ({error}). Set $EDITOR.") from None
    if status:
        raise InputError(f"The editor {editor!r} failed with status {status}.")


def edit(workspace: Workspace, memory: Memory) -> Memory:
    """A draft that cannot be saved is kept, redacted, and the next edit starts from it."""
    # A folder of its own, so that the editor's backup and swap files go with it.
    draft = Path(workspace.store_of(memory).folder, "drafts", id_of(memory.id), "memory.md")
    original = _as_text(memory)
    if not draft.exists():
        home.write(str(draft), original)
    try:
        _run_editor(draft)
        content = draft.read_text(encoding="utf-8-sig")
        edited = (
            memories.edit(workspace, memory, **_changes(content, memory))
            if content.strip()
            else memory
        )
    except (SomtumError, UnicodeError) as error:
        problem = "The file must be saved as UTF-8." if isinstance(error, UnicodeError) else error
        typed = draft.read_bytes()
        if typed == original.encode():
            shutil.rmtree(draft.parent)
            raise
        if not isinstance(error, UnicodeError):
            shutil.rmtree(draft.parent)
            home.write(str(draft), workspace.redact(typed.decode("utf-8-sig", "replace")))
        raise InputError(
            f"{problem} Your text is kept in {draft}; `somtum edit {memory.short_id}` opens it again."
        ) from None
    shutil.rmtree(draft.parent)
    return edited
