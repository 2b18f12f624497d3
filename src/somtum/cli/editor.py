"""Editing a memory as a text file in the user's editor."""

import itertools
import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from somtum.app import memories
from somtum.app.correcting import drafts
from somtum.app.service import Workspace
from somtum.cli import output
from somtum.core import home, locks
from somtum.core.errors import BusyError, InputError, NotFoundError, SomtumError
from somtum.core.records import edit_merge
from somtum.core.records.memory import Memory
from somtum.core.schemas import Wording
from somtum.core.text import front_matter

_FIELDS = ("title", "kind", "tags", "files")
_RULE = "---"
_DRAFT, _BASE, _LOCK = "memory.md", ".base.json", ".lock"
_YOURS, _BETWEEN, _THEIRS = "<<<<<<< yours", "=======", ">>>>>>> saved meanwhile"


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


@contextmanager
def _own_folder(first: Path) -> Iterator[Path]:
    """A folder that no other open editor uses. Those that hold a kept draft come first."""
    kept = sorted(file.parent for file in first.glob(f"**/{_DRAFT}"))
    with ExitStack() as held:
        for folder in itertools.chain(kept, [first], (first / str(n) for n in itertools.count(2))):
            with suppress(BusyError):
                held.enter_context(locks.Lock(str(folder / _LOCK), timeout=0))
                break
        try:
            yield folder
        finally:
            held.close()
            drafts.discard(folder / _LOCK)


def _clear(folder: Path) -> None:
    """The editor's backup and swap files go too."""
    for file in folder.glob("*"):
        if file.is_file() and file.name != _LOCK:
            file.unlink()


def _write_draft(folder: Path, content: str, base: Memory) -> None:
    _clear(folder)
    home.write(str(folder / _BASE), Wording.model_validate(base.fields()).model_dump_json())
    home.write(str(folder / _DRAFT), content)


def _base_of_draft(folder: Path, memory: Memory) -> Memory:
    """The memory as it was when the draft was begun."""
    try:
        begun = Wording.model_validate_json((folder / _BASE).read_bytes())
    except (FileNotFoundError, ValidationError):
        return memory
    return memory.replace(**begun.model_dump())


def _with_both_sides(
    mine: Memory, base: Memory, conflict: edit_merge.EditConflictError
) -> tuple[str, Memory]:
    """A draft that marks each conflict, and the base from which the choice will count."""
    theirs = {name: getattr(conflict.current, name) for name in conflict.fields}
    marked = {}
    for name, value in theirs.items():
        parts = (_YOURS, getattr(mine, name), _BETWEEN, value, _THEIRS)
        marked[name] = ("\n" if name == "body" else " ").join(parts)
    return _as_text(mine.replace(**marked)), base.replace(**theirs)


def _save(workspace: Workspace, base: Memory, content: str) -> Memory:
    changes = _changes(content, base)
    if any(_YOURS in value or _THEIRS in value for value in changes.values()):
        raise InputError(f"Choose what to keep between {_YOURS!r} and {_THEIRS!r}.")
    edited = memories.edit(workspace, base, **changes)
    if note := edit_merge.long_title_note(changes.get("title")):
        output.warn(note)
    return edited


def _edit_in(folder: Path, workspace: Workspace, memory: Memory) -> Memory:
    draft = folder / _DRAFT
    if not draft.exists():
        _write_draft(folder, _as_text(memory), memory)
    base = _base_of_draft(folder, memory)
    try:
        _run_editor(draft)
        memories.find(workspace, memory.id)  # A purge meanwhile has taken the draft too.
        content = draft.read_text(encoding="utf-8-sig")
        edited = _save(workspace, base, content) if content.strip() else memory
    except edit_merge.EditConflictError as conflict:
        marked, base = _with_both_sides(base.replace(**_changes(content, base)), base, conflict)
        _write_draft(folder, workspace.redact(marked), base)
        problem = f"{conflict} Both versions are marked, for you to choose."
    except UnicodeError:
        problem = "The file must be saved as UTF-8."
    except SomtumError as error:
        if isinstance(error, NotFoundError) or draft.read_bytes() == _as_text(memory).encode():
            _clear(folder)
            raise
        typed = draft.read_bytes().decode("utf-8-sig", "replace")
        _write_draft(folder, workspace.redact(typed), base)
        problem = str(error)
    else:
        _clear(folder)
        return edited
    raise InputError(
        f"{problem} Your text is kept in {draft}; `somtum edit {memory.short_id}` opens it again."
    )


def edit(workspace: Workspace, memory: Memory) -> Memory:
    """A draft that cannot be saved is kept, redacted, and the next edit starts from it."""
    with _own_folder(drafts.folder_of(workspace, memory)) as folder:
        return _edit_in(folder, workspace, memory)
