"""Edits that are not saved yet. They lie beside the store, redacted, and a purge removes them."""

from contextlib import suppress
from pathlib import Path

from pydantic import BaseModel, ValidationError

from somtum.core import home
from somtum.core.project import id_of
from somtum.core.records.memory import Memory
from somtum.core.schemas import Wording
from somtum.store.workspace import Workspace

# A folder of its own, since `somtum edit` clears the files of the one above.
_FORM_FILE = "form/draft.json"


class Draft(BaseModel):
    """What was typed into the dashboard's form, and the wording that the form was opened with."""

    typed: Wording
    base: Wording | None = None


def folder_of(workspace: Workspace, memory: Memory) -> Path:
    return Path(workspace.store_of(memory).folder, "drafts", id_of(memory.id))


def form_file(workspace: Workspace, memory: Memory | None, is_global: bool = False) -> Path:
    """Without a memory, the file for a new one."""
    if memory:
        return folder_of(workspace, memory) / _FORM_FILE
    name = "new-global" if is_global else "new"
    return Path(workspace.store.folder, "drafts", name, _FORM_FILE)


def read(file: Path) -> Draft | None:
    try:
        return Draft.model_validate_json(file.read_bytes())
    except (FileNotFoundError, ValidationError):
        return None


def _redacted(workspace: Workspace, wording: Wording) -> Wording:
    return Wording(
        kind=wording.kind,
        title=workspace.redact(wording.title),
        body=workspace.redact(wording.body),
        files=list(map(workspace.redact, wording.files)),
        tags=list(map(workspace.redact, wording.tags)),
    )


def keep(workspace: Workspace, file: Path, draft: Draft) -> None:
    base = draft.base and _redacted(workspace, draft.base)
    home.write(
        str(file), Draft(typed=_redacted(workspace, draft.typed), base=base).model_dump_json()
    )


def discard(file: Path) -> None:
    """Remove a draft's file, and the folders that held nothing else."""
    file.unlink(missing_ok=True)
    with suppress(OSError):
        for folder in file.parents:
            if folder.name == "drafts":
                break
            folder.rmdir()
