"""Finding OpenCode's conversations."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial

from somtum.agents import folders
from somtum.agents.opencode import database, layouts, paths
from somtum.agents.opencode.database import Session
from somtum.agents.protocol import Transcript, Transcripts
from somtum.core import home
from somtum.core.project import Project

_RECENT = 20


def _sessions(project: Project, file: str, limit: int = -1) -> list[str]:
    belongs = cache(partial(folders.belongs, project))
    return [each.location for each, folder in database.sessions(file, limit) if belongs(folder)]


class OpenCodeTranscripts(Transcripts):
    def of_project(self, project: Project) -> Iterator[str]:
        for file in paths.databases():
            with suppress(OSError):
                yield from _sessions(project, file)
                if layouts.are_known(database.tables(file)):
                    continue
            # A store that cannot be read in full may hold this project's, and is reported.
            yield file

    def of_conversation(self, session_id: str) -> str | None:
        for file in paths.databases():
            with suppress(OSError):
                if (session := Session(file, session_id)).details():
                    return session.location
        return None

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
        found = []
        for file in paths.databases():
            with suppress(OSError):
                found += _sessions(project, file, _RECENT)
        return found

    def ends_with_answer(self, location: str, start: int) -> bool:
        last = session.last_message() if (session := Session.at(location)) else None
        return last is not None and last.ended >= start and last.info.get("finish") == "stop"


TRANSCRIPTS = OpenCodeTranscripts()
