"""The charts and the graph."""

from somtum.server.web.request import Call, Handler
from somtum.server.web.routes.memory_list import brief

_GRAPH_FILES, _GRAPH_MEMORIES_EACH = 12, 3


def charts(call: Call) -> object:
    """Daily counts. Takes `days` and `minutes_east`."""
    start, series = call.overview.daily(
        call.number("days", 30, 7, 365), call.number("minutes_east", 0, -900, 900)
    )
    return {"start": start, "series": series}


def graph(call: Call) -> object:
    """The most named files, and the newest few memories of each."""
    files = call.overview.most_named_files(_GRAPH_FILES)
    shown = {file.path for file in files}
    return {
        "files": [{"path": file.path, "count": file.count} for file in files],
        "memories": [
            {**brief(memory), "files": sorted(shown.intersection(memory.files))}
            for memory in call.overview.memories_of(files, _GRAPH_MEMORIES_EACH)
        ],
    }


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/charts", charts),
    ("GET", "/api/graph", graph),
]
