"""Messages for the user about background work. Each topic holds one.

They are files, because the message may be that the database cannot be opened.
"""

from somtum.core import home
from somtum.core.light_dataclass import Record
from somtum.core.project import Project
from somtum.core.state import state_files


class _Notice(Record):
    message: str = ""


def post(project: Project, topic: str, message: str) -> None:
    state_files.write(project.path("notices", f"{topic}.json"), _Notice(message=message))


def withdraw(project: Project, topic: str) -> None:
    home.remove(project.path("notices", f"{topic}.json"))


def current(project: Project) -> dict[str, str]:
    """Each topic's message."""
    return {
        name.removesuffix(".json"): message
        for name in home.names_in(project.path("notices"))
        if (message := state_files.read(project.path("notices", name), _Notice).message)
    }
