"""The reference MCP memory server's graph: one memory for each observation and each relation."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somtum.agents.claude_code import paths
from somtum.core.config import loader
from somtum.core.ids import stable_id
from somtum.core.project import Project
from somtum.core.text import strings
from somtum.transfer import json_reader
from somtum.transfer.json_reader import Found

_PATH_KEY = "MEMORY_FILE_PATH"


def default_path(project: Project) -> Path | None:
    """Only where a server's entry gives an absolute path."""
    state = loader.read_object(paths.state_file())
    scopes = (
        state.get("projects", {}).get(project.main_root, {}),
        loader.read_object(os.path.join(project.root, ".mcp.json")),
        state,
    )
    entries = (
        entry
        for scope in scopes
        for entry in (scope.get("mcpServers") or {}).values()
        if isinstance(entry, dict)
    )
    named = (str((entry.get("env") or {}).get(_PATH_KEY, "")) for entry in entries)
    return next(
        (Path(path) for path in (os.environ.get(_PATH_KEY, ""), *named) if os.path.isabs(path)),
        None,
    )


def _statements(item: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What an item says, and its tags. Raises KeyError or TypeError if it is incomplete."""
    if item.get("type") == "relation":
        return [" ".join([item["from"], item["relationType"].replace("_", " "), item["to"]])], [
            "relation"
        ]
    if item.get("type") != "entity":
        return [], []
    kind, observations = item.get("entityType") or "entity", item.get("observations") or []
    if not isinstance(observations, list):
        raise TypeError
    return [item["name"] + ": " + each for each in observations or [kind]], [kind]


def read(_project: Project, path: Path, _label: str | None = None) -> Iterator[Found]:
    with path.open("rb") as source:
        for found in json_reader.read(source):
            if found.problem:
                yield found
                continue
            try:
                statements, tags = _statements(
                    found.record if isinstance(found.record, dict) else {}
                )
            except (KeyError, TypeError, AttributeError):
                yield Found(
                    found.place,
                    problem="an entity needs a name and a list of texts; a relation needs from, to and relationType",
                )
                continue
            for statement in map(strings.well_formed, statements):
                record = {
                    "kind": "learning",
                    "title": "",
                    "body": statement,
                    "tags": tags,
                    "source": "mcp-memory",
                }
                yield Found(found.place, {**record, "id": stable_id(0, "mcp-memory", statement)})
