"""The projects on this machine, and the log that they share."""

from somtum.app import log_reader, stores
from somtum.core.memory import GLOBAL_ID
from somtum.server.web.request import Call, Handler


def projects(call: Call) -> object:
    """Every project's id and name, and which one is current."""
    known = [{"id": store.id, "name": store.name or store.id} for store in stores.all_stores()]
    return {
        "current": call.workspace.project.id,
        "projects": [*known, {"id": GLOBAL_ID, "name": "Global memories"}],
    }


def log(call: Call) -> object:
    """The hook log's latest lines. Takes `errors`."""
    return [
        entry.line for entry in log_reader.tail(300, errors_only=bool(call.given.get("errors")))
    ][::-1]


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/projects", projects),
    ("GET", "/api/log", log),
]
