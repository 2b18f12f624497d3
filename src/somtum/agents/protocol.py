"""What Somtum needs from a coding agent. Each agent's folder implements these three classes."""

from __future__ import annotations

import os
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from somtum.core import home
from somtum.core.project import Project
from somtum.core.records.hook_event import Event, Reply
from somtum.core.records.transcript_cursor import Cursor

if TYPE_CHECKING:
    from somtum.agents.installation import Installation, Installed, InstallOptions
    from somtum.core.records.turn import Ask, Turn


class HookFormat(ABC):
    """`hook_format.py`. It is on every hook's path, so it may import nothing costly."""

    @abstractmethod
    def parse(self, hook: str, payload: dict[str, Any]) -> Event:
        """A field that is absent, or of the wrong type, reads as empty."""

    @abstractmethod
    def render(self, hook: str, event: Event, reply: Reply) -> str:
        """What the hook prints, in ASCII, so that the console's encoding cannot matter."""


class Transcript(ABC):
    """One conversation as its agent recorded it. `location` names it, and is usually a path."""

    agent: str
    location: str
    # Set by `turns` when the user may have gone back in the conversation.
    saw_rewind = False
    # Set by `turns` when the agent seems to speak in it, and yet no turn was found.
    has_unread_talk = False

    @abstractmethod
    def size(self) -> int:
        """The position of its end."""

    def bytes_after(self, position: int) -> int:
        return max(self.size() - position, 0)

    @abstractmethod
    def modified_at(self) -> int: ...

    @abstractmethod
    def checksum(self, position: int) -> str:
        """Changes when what lies before `position` is rewritten."""

    @abstractmethod
    def turns(self, start: int, context: dict[str, Any]) -> Iterator[Turn]:
        """The turns from `start` on, of which the last may be unfinished. Updates `context`."""

    @abstractmethod
    def rewound(self) -> list[list[Ask]]:
        """The asks of each turn that the user has gone back on. It may read the whole transcript."""

    @abstractmethod
    def cursor(self, last: Turn | None, context: dict[str, Any]) -> Cursor:
        """Where the next read resumes, once `turns` has ended with the turn `last`."""


class Transcripts(ABC):
    """`discovery.py`. The start hook uses it, so it imports its reader late."""

    # The hook at a turn's end may run before the turn is written down, and brings no answer.
    is_written_late = False

    @abstractmethod
    def of_project(self, project: Project) -> Iterator[str]:
        """The locations of the project's past conversations."""

    @abstractmethod
    def of_conversation(self, session_id: str) -> str | None: ...

    @abstractmethod
    def open(self, location: str) -> Transcript | None:
        """None unless the transcript is in this agent's format."""

    @abstractmethod
    def resume_command(self, session_id: str) -> list[str]:
        """The command that continues a conversation in the agent."""

    @abstractmethod
    def recent(self, project: Project, current: str) -> list[str]:
        """The project's transcripts that are quick to list. `current` is the running one's, if known."""

    @abstractmethod
    def ends_with_answer(self, location: str, start: int) -> bool:
        """Whether a finished answer lies past `start`, with no turn under way after it."""

    def forked_from(self, location: str) -> str:
        """The conversation whose turns this one began with, where the agent names it."""
        return ""

    def size(self, location: str) -> int | None:
        """The position of its end, without opening it; None if it is not there."""
        return os.path.getsize(location) if os.path.isfile(location) else None

    def age(self, location: str) -> float:
        """Seconds since its last change."""
        return home.age(location)


class Installer(ABC):
    """`installer.py`. Where `project` is None, it acts for every project of the user."""

    @abstractmethod
    def install(self, project: Project | None, options: InstallOptions) -> Installed: ...

    @abstractmethod
    def uninstall(self, project: Project | None) -> list[str]:
        """Returns the files that changed."""

    @abstractmethod
    def installations(self, project: Project) -> list[Installation]:
        """Each place from which the agent runs our hooks in this project."""

    def obstacle(self, project: Project) -> str:
        """A setting of the agent's that keeps installed hooks from running."""
        return ""

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        """`doctor`'s test turn as this agent's hooks get it. `fields` are in Claude Code's form."""
        return fields


class Agent:
    """The parts load on first use, so that a hook pays for its own agent's format alone."""

    def __init__(self, name: str, label: str, *programs: str, major: int | None = None) -> None:
        """`major` is the newest major version that has been run."""
        self.name, self.label, self.programs, self._major = name, label, programs, major

    def is_unknown(self, version: str) -> bool:
        major = version.partition(".")[0]
        return self._major is not None and major.isdecimal() and int(major[:9]) > self._major

    def is_present(self) -> bool:
        """Whether one of its programs is on the PATH, or it has left its folder, as an editor does."""
        from somtum.core import programs

        folder = self._load("paths", "config_folder")()
        return os.path.isdir(folder) or any(map(programs.find, self.programs))

    def _load(self, module: str, attribute: str) -> Any:
        package = f"somtum.agents.{self.name.replace('-', '_')}"
        return getattr(__import__(f"{package}.{module}", fromlist=[attribute]), attribute)

    @property
    def hook_format(self) -> HookFormat:
        found: HookFormat = self._load("hook_format", "HOOK_FORMAT")
        return found

    @property
    def transcripts(self) -> Transcripts:
        found: Transcripts = self._load("discovery", "TRANSCRIPTS")
        return found

    @property
    def installer(self) -> Installer:
        found: Installer = self._load("installer", "INSTALLER")
        return found
