"""The charts, the graph and a file's page."""

from somtum.app.browsing.files import Files
from somtum.app.reports import figures
from somtum.core.errors import InputError
from somtum.server.web.replies import memory_row
from somtum.server.web.request import WebCall, route

_GRAPH_FILES, _GRAPH_MEMORIES_EACH = 12, 3
_FILE_PAGE = 40


@route("GET", "/api/charts")
def charts(call: WebCall) -> object:
    """The figures of `somtum stats` for each local day, explained. Takes `days`."""
    starts = figures.day_starts(call.number("days", 30, 7, 365))
    tallies = figures.tallies(call.store, starts)
    series = {each.name: list(map(each.of, tallies)) for each in figures.FIGURES}
    # Everything else is counted in the project where it happened.
    shown = [figures.NEW_MEMORIES] if call.is_global else figures.FIGURES
    return {
        "start": starts[0],
        "series": series,
        "figures": [
            {"name": each.name, "title": each.title, "explanation": each.explanation}
            for each in shown
        ],
    }


@route("GET", "/api/graph")
def graph(call: WebCall) -> object:
    """A page of the most named files, and the newest few memories of each. Takes `q` and `offset`."""
    known = Files(call.project, call.store)
    matching = known.most_named(call.given.get("q", "").strip())
    files = matching[call.offset : call.offset + _GRAPH_FILES]
    paths = {file.path for file in files}
    memories = {
        memory.id: memory
        for file in files
        for memory in known.memories_of(file, _GRAPH_MEMORIES_EACH)
    }
    return {
        "total": len(matching),
        "page_size": _GRAPH_FILES,
        "files": [{"path": file.path, "count": file.count} for file in files],
        "memories": [
            memory_row(memory)
            | {"files": sorted(paths.intersection(map(known.path_of, memory.files)))}
            for memory in memories.values()
        ],
    }


@route("GET", "/api/file")
def one_file(call: WebCall) -> object:
    """A page of the live memories of exactly one file, across renames. Takes `path` and `offset`."""
    if not (path := call.given.get("path")):
        raise InputError("Give the file's `path`, from the project's root.")
    known = Files(call.project, call.store)
    file = known.get(path)
    memories = known.memories_of(file, _FILE_PAGE, call.offset)
    return {
        "path": file.path,
        "former_paths": [name for name in file.names if name != file.path],
        "total": file.count,
        "page_size": _FILE_PAGE,
        "memories": [memory_row(memory) for memory in memories],
    }
