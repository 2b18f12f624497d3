"""Changing another program's JSON settings, and nothing else about them."""

import copy
import json
import os
import re
import stat
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.agents import json_text
from somtum.agents.fields import object_at
from somtum.core import home
from somtum.core.config import loader
from somtum.core.errors import ConflictError, SettingsError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.light_dataclass import Record
from somtum.core.project import Project, id_of
from somtum.core.state import state_files

_OUR_EXCLUSION = "# Somtum"


class _Before(Record):
    """What a file was before Somtum added to it, where taking our entries out cannot tell."""

    was_absent: bool = False
    lacked_folder: bool = False
    # The text of a file that held no object: nothing, white space or comments.
    blank: str | None = None
    # Its members that were empty or null, within the objects that lead to them.
    empty: dict[str, object] = {}


def _filled(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    """The empty members of `old` that have content in `new`."""
    found = {}
    for key, value in old.items():
        if value in ({}, [], None) and new.get(key):
            found[key] = value
        elif isinstance(value, dict) and (inner := _filled(value, object_at(new, key))):
            found[key] = inner
    return found


def _restore(empty: dict[str, Any], old: dict[str, Any], new: dict[str, Any]) -> None:
    """Put back those of `empty` that went with our entries."""
    for key, value in empty.items():
        if key in old and key not in new:
            new[key] = value
        elif value and isinstance(new.get(key), dict):
            _restore(value, object_at(old, key), new[key])


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    return first | {
        key: _merged(object_at(first, key), value) if isinstance(value, dict) else value
        for key, value in second.items()
    }


def _with_object(blank: str) -> str:
    return blank + ("\n" if "/" in blank else "") + "{}\n"


def _decoded(content: bytes, errors: str = "strict") -> str:
    """A UTF-8 byte-order mark stays in the text."""
    return content.decode(json.detect_encoding(content).removesuffix("-sig"), errors)


def _read_with_comments(path: str, content: bytes) -> dict[str, Any]:
    try:
        plain = json_text.without_comments(_decoded(content)).lstrip("\ufeff")
        values = json.loads(plain) if plain.strip() else {}
    except (ValueError, RecursionError) as error:
        raise SettingsError(f"{path} is not valid JSON ({error}). Fix it and try again.") from None
    if not isinstance(values, dict):
        raise SettingsError(f"{path} must hold a JSON object. Fix it and try again.")
    return values


class ForeignFile:
    """Another program's file, as it was when it was opened."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._real = Path(os.path.realpath(path))
        self._record = home.path("installs", f"{id_of(str(self._real))}.json")
        self._bytes = self._read()

    def _read(self) -> bytes:
        return self._real.read_bytes() if self._real.exists() else b""

    def _mode_if_writable(self) -> int:
        if self._read() != self._bytes:
            raise ConflictError(f"{self.path} was changed by another program just now. Try again.")
        mode = stat.S_IMODE(self._real.stat().st_mode) if self._real.exists() else 0o600
        if not mode & stat.S_IWUSR:
            raise SettingsError(f"{self.path} is read-only. Make it writable and try again.")
        return mode


class SettingsFile(ForeignFile):
    """Change `values`, then save. Nothing is written unless something changed.

    `comments` is for a program that allows them in its JSON.
    """

    def __init__(self, path: str, comments: bool = False) -> None:
        super().__init__(path)
        self.values = (
            _read_with_comments(path, self._bytes) if comments else loader.read_object(path)
        )
        self._original = copy.deepcopy(self.values)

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

    def discard(self, *keys: str) -> None:
        """Take out the member at `keys`, and the objects that held nothing else."""
        *outer, name = keys
        if name in (holder := object_at(self.values, *outer)):
            del holder[name]
            if outer and not holder:
                self.discard(*outer)

    def began_blank(self) -> bool:
        """Whether the file was absent, or held no object, until Somtum wrote to it."""
        return state_files.read(self._record, _Before).blank is not None

    def invalid(self, problem: str) -> SettingsError:
        return SettingsError(f"In {self.path}, {problem}. Fix it and try again; it is untouched.")

    def save(self) -> bool:
        """A file that Somtum made is deleted once it holds nothing."""
        if self.values == self._original:
            return False
        mode = self._mode_if_writable()
        text = _decoded(self._bytes)
        is_blank = not json_text.without_comments(text).lstrip("\ufeff").strip()
        before = self._remember(text if is_blank else None)
        _restore(before.empty, self._original, self.values)
        content = json_text.edited(_with_object(text) if is_blank else text, self.values)
        if before.blank is not None and content == _with_object(before.blank):
            content = before.blank
        if before.was_absent and not content:
            self._real.unlink()
            if before.lacked_folder:
                with suppress(OSError):
                    self._real.parent.rmdir()
        else:
            home.write(str(self._real), content, mode)
            self._real.chmod(mode)
        return True

    def _remember(self, blank: str | None) -> _Before:
        known = before = state_files.read(self._record, _Before)
        if blank is not None:
            before = _Before(
                was_absent=not self._real.exists(),
                lacked_folder=not self._real.parent.exists(),
                blank=blank,
            )
        if filled := _filled(self._original, self.values):
            before = before.replace(empty=_merged(before.empty, filled))
        if before is not known:
            state_files.write(self._record, before)
        return before


def keep_out_of_git(project: Project | None, name: str) -> None:
    """Our entries name this machine's paths. The exclusion is this clone's own, too."""
    if not (project and project.common_dir):
        return
    excludes = Path(project.common_dir, "info", "exclude")
    with suppress(OSError):
        excludes.parent.mkdir(exist_ok=True)
        if not excludes.exists() or name.encode() not in excludes.read_bytes():
            with excludes.open("a", encoding="utf-8") as stream:
                stream.write(f"\n{_OUR_EXCLUSION}\n/{name}\n")


def stop_excluding_what_is_gone(project: Project) -> None:
    """Or git would ignore a file of that name that the team adds later."""
    excludes = Path(project.common_dir or "", "info", "exclude")

    def unless_gone(found: re.Match[bytes]) -> bytes:
        return found[0] if Path(project.root, os.fsdecode(found[1])).exists() else b""

    with suppress(OSError):
        before = excludes.read_bytes()
        after = re.sub(rf"\r?\n{_OUR_EXCLUSION}\r?\n/(\S+)\r?\n".encode(), unless_gone, before)
        # The list serves every worktree, and another may still have the file.
        if after != before and not Repository(project).worktrees():
            excludes.write_bytes(after)


def _may_be_in_index(project: Project, file: str) -> bool:
    """For a machine without git. Only an unsplit index of version 2 or 3 spells each path out."""
    folder, path = Path(project.git_dir or ""), project.relative(file)
    try:
        index = (folder / "index").read_bytes()
    except OSError as error:
        return not isinstance(error, FileNotFoundError)
    if not path or index[7:8] not in (b"\2", b"\3") or any(folder.glob("sharedindex.*")):
        return True
    return os.fsencode(path).lower() in index.lower()


def is_committed(project: Project, file: str) -> bool:
    with suppress(GitUnavailableError):
        return bool(project.git_dir and Repository(project).run("ls-files", "--", file))
    return _may_be_in_index(project, file)


def is_shared(project: Project | None, file: str | Path) -> bool:
    """Whether the team has the file through git, which makes it no place for this machine's paths."""
    return project is not None and os.path.exists(file) and is_committed(project, str(file))


def refuse_shared(project: Project | None, file: str | Path, agent: str) -> None:
    if is_shared(project, file):
        raise SettingsError(
            f"{file} is in git, which is no place for this machine's paths. "
            f"Take it out of git, or run `somtum init --agent {agent} --global`."
        )


def open_if_it_names(name: str, file: str | Path) -> SettingsFile | None:
    """Any other file is no concern of ours, even if it is broken."""
    if not os.path.isfile(file) or name not in _decoded(Path(file).read_bytes(), "replace"):
        return None
    return SettingsFile(str(file), comments=True)
