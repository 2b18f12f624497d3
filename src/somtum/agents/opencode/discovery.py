"""Finding OpenCode's conversations."""

from collections.abc import Iterator
from functools import cache, partial

from somtum.agents import folders
from somtum.agents.opencode import database, layouts, paths
from somtum.agents.opencode.database import Session
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home
from somtum.core.project import Project

_RECENT = 20


def _sessions(project: Project, file: str, limit: int = -1) -> list[str] | None:
    """None if the store cannot be read."""
    belongs = cache(partial(folders.belongs, project))
    try:
        found = database.sessions(file, limit)
    except OSError:
        return None
    return [session.location for session, folder in found if belongs(folder)]


def _is_known(file: str) -> bool:
    try:
        return layouts.are_known(database.tables(file))
    except OSError:
        return False


def _exists(session: Session) -> bool:
    try:
        return session.details() is not None
    except OSError:
        return False


class OpenCodeTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        for file in paths.databases():
            found = _sessions(project, file)
            yield from found or ()
            # A store that cannot be read in full may hold this project's, and is reported.
            if found is None or not _is_known(file):
                yield file

    def of_conversation(self, session_id: str) -> str | None:
        candidates = (Session(file, session_id) for file in paths.databases())
        return next((each.location for each in candidates if _exists(each)), None)

    def open(self, location: str) -> Transcript | None:
        if not (session := Session.at(location)) or (details := session.details()) is None:
            return None
        from somtum.agents.opencode.transcript import OpenCodeTranscript

        return OpenCodeTranscript(session, details)

    def size(self, location: str) -> int | None:
        if not (session := Session.at(location)):
            return super().size(location)
        return None if session.details() is None else session.end()

    def age(self, location: str) -> float:
        session = Session.at(location)
        return (home.now() - session.end()) / 1000 if session else super().age(location)

    def resume_command(self, session_id: str) -> list[str]:
        return ["opencode", "--session", session_id]

    def recent(self, project: Project, current: str) -> list[str]:
        return [
            location
            for file in paths.databases()
            for location in _sessions(project, file, _RECENT) or ()
        ]

    def ends_with_answer(self, location: str, start: int) -> bool:
        last = session.last_message() if (session := Session.at(location)) else None
        return last is not None and last.ended >= start and last.info.get("finish") == "stop"


TRANSCRIPTS = OpenCodeTranscripts()
