"""The projects on this machine, and the log that they share. None of this opens a store."""

from somtum.app.reports import log_reader
from somtum.app.runtime import stores
from somtum.core.records.memory import GLOBAL_ID
from somtum.server.web.request import WebCall, route

_LOG_LINES = 300
_GLOBAL = {"id": GLOBAL_ID, "name": "Global memories", "label": "Global memories", "root": None}


@route("GET", "/api/projects")
def projects(call: WebCall) -> object:
    """Every project's id, name, folder and a `label` that no other has, and which one is current."""
    known = stores.all_stores(including=call.project)
    labels = stores.labels(known)
    listed = [
        {"id": each.id, "name": each.name or each.id, "label": labels[each.id], "root": each.root}
        for each in known
    ]
    return {"current": call.project.id, "projects": [*listed, _GLOBAL]}


@route("GET", "/api/log/entries")
def log_entries(call: WebCall) -> object:
    """The hook log's latest lines. Takes `errors`, and `of` for one project's id."""
    latest = log_reader.tail(
        _LOG_LINES, bool(call.given.get("errors")), call.given.get("of") or None
    )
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
        for entry in reversed(latest)
    ]
