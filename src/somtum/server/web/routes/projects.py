"""The projects on this machine, and the log that they share. None of this opens a store."""

from somtum.app import log_reader, stores
from somtum.core.memory import GLOBAL_ID
from somtum.server.web.request import Call, Handler

_LOG_LINES = 300
_GLOBAL = {"id": GLOBAL_ID, "name": "Global memories", "label": "Global memories", "root": None}


def projects(call: Call) -> object:
    """Every project's id, name, folder and a `label` that no other has, and which one is current."""
    known = stores.all_stores(including=call.project)
    labels = stores.labels(known)
    listed = [
        {"id": each.id, "name": each.name or each.id, "label": labels[each.id], "root": each.root}
        for each in known
    ]
    return {"current": call.project.id, "projects": [*listed, _GLOBAL]}


def _latest(call: Call) -> list[log_reader.Entry]:
    errors_only, project_id = bool(call.given.get("errors")), call.given.get("of") or None
    return log_reader.tail(_LOG_LINES, errors_only, project_id)[::-1]


def log(call: Call) -> object:
    """The hook log's latest lines. Takes `errors`, and `of` for one project's id."""
    return [entry.line for entry in _latest(call)]


def log_entries(call: Call) -> object:
    """The same lines, each split into time, project, source, level and message."""
    labels = stores.labels(stores.all_stores())
    return [
        {
            "at": entry.time,
            "project_id": entry.project_id,
            "project": labels.get(entry.project_id, entry.project_id),
            "source": entry.source,
            "level": entry.level,
            "message": entry.message,
        }
        for entry in _latest(call)
    ]


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/projects", projects),
    ("GET", "/api/log", log),
    ("GET", "/api/log/entries", log_entries),
]
