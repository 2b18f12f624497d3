"""Things that the user must hear about work done out of sight. Each topic holds one message.

They are files, because the news may be that the database cannot be opened.
"""

from __future__ import annotations

from somtum.core import home

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project


def post(project: Project, topic: str, message: str) -> None:
    home.write_state(project.path("notices", f"{topic}.json"), {"message": message})


def withdraw(project: Project, topic: str) -> None:
    home.remove(project.path("notices", f"{topic}.json"))


def standing(project: Project) -> dict[str, str]:
    return {
        name.removesuffix(".json"): message
        for name in home.names_in(project.path("notices"))
        if (message := home.read_state(project.path("notices", name)).get("message"))
    }
