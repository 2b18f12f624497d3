"""Changing another program's JSON settings, and nothing else about them."""

import copy
import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.core import home
from somtum.core.config import loader
from somtum.core.errors import ConflictError, SettingsError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import Project


class SettingsFile:
    """Change `values`, then save. Nothing is written unless something changed."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))
        self._bytes = self._read()
        self.values = loader.read_object(path)
        self._original = copy.deepcopy(self.values)

    def _read(self) -> bytes:
        return self._real.read_bytes() if self._real.exists() else b""

    def section(self, *keys: str) -> dict[str, Any]:
        """The object at `keys`, made if need be."""
        found = self.values
        for key in keys:
            if found.get(key) is None:
                found[key] = {}
            found = found[key]
            if not isinstance(found, dict):
                raise self.invalid(f"{key!r} must be an object")
        return found

    def invalid(self, problem: str) -> SettingsError:
        return SettingsError(f"In {self.path}, {problem}. Fix it and try again; it is untouched.")

    def save(self) -> bool:
        if self.values == self._original:
            return False
        if self._read() != self._bytes:
            raise ConflictError(f"{self.path} was changed by another program just now. Try again.")
        indent = re.search(rb'\n([ \t]+)"', self._bytes)
        content = json.dumps(
            self.values, indent=indent[1].decode() if indent else 2, ensure_ascii=False
        )
        # JavaScript can leave half of a surrogate pair in a string, which only an escape can hold.
        content = content.encode("utf-8", "backslashreplace").decode()
        content += "" if self._bytes.endswith(b"}") else "\n"
        if b"\r\n" in self._bytes:
            content = content.replace("\n", "\r\n")
        mode = stat.S_IMODE(self._real.stat().st_mode) if self._real.exists() else 0o600
        if not mode & stat.S_IWUSR:
            raise SettingsError(f"{self.path} is read-only. Make it writable and try again.")
        home.write(str(self._real), content, mode)
        self._real.chmod(mode)
        return True


def keep_out_of_git(project: Project | None, name: str) -> None:
    """Our entries name this machine's paths. The exclusion is this clone's own, too."""
    if not (project and project.common_dir):
        return
    excludes = Path(project.common_dir, "info", "exclude")
    with suppress(OSError):
        excludes.parent.mkdir(exist_ok=True)
        if not excludes.exists() or name.encode() not in excludes.read_bytes():
            with excludes.open("a", encoding="utf-8") as stream:
                stream.write(f"\n/{name}\n")


def is_committed(project: Project, file: str) -> bool:
    with suppress(GitUnavailableError):
        return bool(project.git_dir and Repository(project).run("ls-files", "--", file))
    return True
