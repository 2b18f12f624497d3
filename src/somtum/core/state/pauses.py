"""When the user paused Somtum. Past pauses are kept, so that a backfill skips those turns too."""

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.project import Project
from somtum.core.state import state_files

_STILL_PAUSED = 2**62


class _Pauses(Record):
    spans: list[object] = []


def _file(project: Project | None) -> str:
    return project.path("pauses.json") if project else home.path("pauses.json")


def _spans(project: Project | None) -> list[tuple[int, int]]:
    """One mistyped span must not cost the others."""
    return [
        (span[0], span[1])
        for span in state_files.read(_file(project), _Pauses).spans
        if isinstance(span, list) and list(map(type, span)) == [int, int]
    ]


def _save(project: Project | None, spans: list[tuple[int, int]]) -> None:
    state_files.write(_file(project), _Pauses(spans=list(spans)))


def spans(project: Project) -> list[tuple[int, int]]:
    """The start and end of each pause of this project or of all projects."""
    return _spans(project) + _spans(None)


def is_paused(project: Project) -> bool:
    return any(end == _STILL_PAUSED for _, end in spans(project))


def set_paused(project: Project | None, paused: bool) -> None:
    """Pause or resume one project, or with None all of them."""
    past, now = _spans(project), home.now()
    if paused == any(end == _STILL_PAUSED for _, end in past):
        return
    ended = [(start, now if end == _STILL_PAUSED else end) for start, end in past]
    _save(project, [*past, (now, _STILL_PAUSED)] if paused else ended)


def inherit(project: Project, former: Project) -> None:
    if theirs := _spans(former):
        _save(project, sorted(_spans(project) + theirs, key=lambda span: span[1]))
