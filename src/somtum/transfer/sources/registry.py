"""Moving in from another memory tool."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from somtum.core.errors import InputError, SomtumError
from somtum.core.project import Project
from somtum.store.workspace import Workspace
from somtum.transfer import importer
from somtum.transfer.json_reader import Found
from somtum.transfer.sources import auto_memory, claude_mem, mcp_memory

SOURCES = {"claude-mem": claude_mem, "auto-memory": auto_memory, "mcp-memory": mcp_memory}


def records_of(
    project: Project, name: str, given: str | None = None, label: str | None = None
) -> Iterator[Found]:
    if name not in SOURCES:
        raise InputError(f"{name!r} is not a source. Choose from: {', '.join(SOURCES)}, entire.")
    path = Path(given).expanduser() if given else SOURCES[name].default_path(project)
    if not path or not path.exists():
        raise InputError(
            f"No {name} data was found{f' at {path}' if path else ''}. Give its path: somtum import --from {name} PATH"
        )
    found: Iterator[Found] = SOURCES[name].read(project, path, label)
    return found


def count_new(workspace: Workspace) -> dict[str, int]:
    """How many new memories each tool on this machine has for the project."""
    counts = {}
    for name in SOURCES:
        with suppress(SomtumError, OSError):
            counts[name] = importer.import_records(
                workspace, records_of(workspace.project, name), dry_run=True
            ).imported
    return {name: count for name, count in counts.items() if count}
