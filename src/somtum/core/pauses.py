"""When the user paused Somtum. Past pauses are kept, so that a backfill skips those turns too."""

from __future__ import annotations

from somtum.core import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project

_NEVER = 2**62


def _file(project: Project | None) -> str:
    return project.path("pauses.json") if project else home.path("pauses.json")


def _spans(project: Project | None) -> list[list[int]]:
    return list(home.read_state(_file(project)).get("spans", []))


def spans(project: Project) -> list[list[int]]:
    """The start and end of each pause of this project or of all projects."""
    return _spans(project) + _spans(None)


def is_paused(project: Project) -> bool:
    return any(end == _NEVER for _, end in spans(project))


def set_paused(project: Project | None, paused: bool) -> None:
    """Pause or resume one project, or with None all of them."""
    past = _spans(project)
    running = not past or past[-1][1] != _NEVER
    if paused and running:
        past.append([home.now(), _NEVER])
    elif not paused and not running:
        past = [[start, home.now() if end == _NEVER else end] for start, end in past]
    else:
        return
    home.write_state(_file(project), {"spans": past})


def inherit(project: Project, former: Project) -> None:
    if theirs := _spans(former):
        both = sorted(_spans(project) + theirs, key=lambda span: span[1])
        home.write_state(_file(project), {"spans": both})
