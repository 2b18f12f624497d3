"""The reference MCP memory server's graph: one memory for each observation and each relation."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somtum.agents.claude_code import paths
from somtum.agents.fields import object_at
from somtum.core.config import loader
from somtum.core.ids import stable_id
from somtum.core.project import Project
from somtum.core.text import strings
from somtum.transfer import json_reader
from somtum.transfer.json_reader import Found

_PATH_KEY = "MEMORY_FILE_PATH"
_INCOMPLETE = (
    "an entity needs a name and a list of texts; a relation needs from, to and relationType"
)


def default_path(project: Project) -> Path | None:
    """Only where a server's entry gives an absolute path."""
    state = loader.read_object(paths.state_file())
    scopes = (
        object_at(object_at(state, "projects"), project.main_root),
        loader.read_object(os.path.join(project.root, ".mcp.json")),
        state,
    )
    named = [os.environ.get(_PATH_KEY, "")]
    for scope in scopes:
        servers = object_at(scope, "mcpServers")
        for name in servers:
            named.append(str(object_at(object_at(servers, name), "env").get(_PATH_KEY, "")))
    return next((Path(path) for path in named if os.path.isabs(path)), None)


def _statements(item: dict[str, Any]) -> tuple[list[str], list[str]]:
    """What an item says, and its tags. Raises KeyError or TypeError if it is incomplete."""
    if item.get("type") == "relation":
        relation = item["relationType"].replace("_", " ")
        return [" ".join([item["from"], relation, item["to"]])], ["relation"]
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
            item = found.record if isinstance(found.record, dict) else {}
            try:
                statements, tags = _statements(item)
            except (KeyError, TypeError, AttributeError):
                yield Found(found.place, problem=_INCOMPLETE)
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
