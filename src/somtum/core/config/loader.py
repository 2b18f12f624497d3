"""Reading settings: defaults, then the global file, the repository's, and the user's own."""

import json
import os
from typing import Any

from somtum.core import home
from somtum.core.config.keys import KEYS, Values, attribute_of
from somtum.core.errors import SettingsError
from somtum.core.project import Project

# Lists that protect. Each file adds to them, and none can take from another's.
ADDING_LISTS = ("capture.exclude", "privacy.redact_patterns", "file_gating.exclude_globs")


def global_file() -> str:
    return home.path("config.json")


def repository_file(project: Project) -> str:
    return os.path.join(project.root, ".somtum", "config.json")


def personal_file(project: Project) -> str:
    return project.path("config.json")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A section or a list that is written twice adds up; `json` would drop the first."""
    values: dict[str, Any] = {}
    for name, value in pairs:
        earlier = values.get(name)
        if isinstance(earlier, dict) and isinstance(value, dict):
            values[name] = _without_repeats([*earlier.items(), *value.items()])
        elif isinstance(earlier, list) and isinstance(value, list):
            values[name] = earlier + value
        else:
            values[name] = value
    return values


def read_object(file: str) -> dict[str, Any]:
    """A JSON file that people edit. Given bytes, `json` accepts a byte-order mark and UTF-16."""
    if not os.path.isfile(file):
        return {}
    try:
        with open(file, "rb") as stream:
            content = stream.read()
        values = json.loads(content, object_pairs_hook=_without_repeats) if content.strip() else {}
    except (OSError, ValueError, RecursionError) as error:
        raise SettingsError(f"{file} is not valid JSON ({error}). Fix it and try again.") from None
    if not isinstance(values, dict):
        raise SettingsError(f"{file} must hold a JSON object. Fix it and try again.")
    return values


def flattened(values: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat = {}
    for name, value in values.items():
        if isinstance(value, dict) and prefix + name not in KEYS and prefix.count(".") < 3:
            flat.update(flattened(value, f"{prefix}{name}."))
        elif value is not None:
            # JavaScript, and so the original Somtum, knows no difference between 3.0 and 3.
            flat[prefix + name] = (
                int(value) if isinstance(value, float) and value.is_integer() else value
            )
    return flat


def bad_pattern(pattern: str) -> str | None:
    import re

    from somtum.core.text.redaction import compile_pattern

    try:
        compile_pattern(pattern)
    except re.error as error:
        return f"{pattern!r} is not a regular expression ({error})"
    return None


class Settings(Values):
    """The merged settings. A bad value costs that key alone, and a warning.

    If the key is a protective one, capture waits as well.
    """

    def __init__(self, project: Project) -> None:
        self.origins: dict[str, str] = {}
        self.warnings: list[str] = []
        self._reasons_to_wait: list[str] = []
        self._merge(global_file(), trusted=True)
        for folder in dict.fromkeys((project.root, project.folder)):
            file = os.path.join(folder, ".somtum", "config.json")
            if file != global_file():
                self._merge(file, trusted=False)
        self._merge(personal_file(project), trusted=True)
        if self._reasons_to_wait:
            # The value that could not be read may have been a longer one.
            self.journal_keep_days = 0

    @property
    def privacy_problem(self) -> str:
        """Why capture and sync must wait, if they must."""
        self.redact_patterns()
        return self._reasons_to_wait[0] if self._reasons_to_wait else ""

    def by_key(self) -> dict[str, object]:
        return {name: getattr(self, attribute_of(name)) for name in KEYS}

    def _wait(self, problem: str) -> None:
        if (reason := f"{problem} Until then, capture waits.") not in self._reasons_to_wait:
            # First, since a conversation's start shows only a few warnings.
            self.warnings.insert(len(self._reasons_to_wait), reason)
            self._reasons_to_wait.append(reason)

    def _reject(self, name: str, file: str, expected: str, trusted: bool) -> None:
        from somtum.core.config import protective

        if trusted and any(f"{each}.".startswith(f"{name}.") for each in protective.NAMES):
            self._wait(f"{name} in {file} must be {expected}. Correct it.")
        else:
            self.warnings.append(f"{name} in {file} must be {expected}; it is ignored.")

    def _check_unknown(self, name: str, file: str) -> None:
        from somtum.core.config import protective

        if meant := protective.meant_by(name):
            self._wait(
                f"{name} in {file} is not a setting. Did you mean {meant}? Correct or remove it."
            )

    def _take(self, name: str, value: Any, file: str) -> None:
        if name in ADDING_LISTS and name in self.origins:
            value = list(dict.fromkeys([*getattr(self, attribute_of(name)), *value]))
        setattr(self, attribute_of(name), value)
        self.origins[name] = file

    def _merge(self, file: str, trusted: bool) -> None:
        try:
            given = flattened(read_object(file))
        except SettingsError as error:
            from somtum.core.config import protective

            if trusted and protective.may_be_in(file):
                self._wait(str(error))
            else:
                self.warnings.append(f"{error} Until then it is ignored.")
            return
        for name, value in given.items():
            key = KEYS.get(name)
            if key is None:
                if any(known.startswith(name + ".") for known in KEYS):
                    self._reject(name, file, "an object", trusted)
                elif trusted:
                    self._check_unknown(name, file)
            elif expected := key.problem(value):
                self._reject(name, file, expected, trusted)
            elif trusted or not key.personal:
                self._take(name, value, file)
            elif value != getattr(self, attribute_of(name)):
                self.warnings.append(
                    f"{name} in {file} is ignored: a repository may not set it. "
                    f"To set it for yourself: somtum config set {name} VALUE"
                )

    def redact_patterns(self) -> list[str]:
        """The user's patterns that compile. One that does not makes capture wait."""
        usable = []
        for pattern in self.privacy_redact_patterns:
            if problem := bad_pattern(pattern):
                self._wait(f"privacy.redact_patterns: {problem}. Correct it.")
            else:
                usable.append(pattern)
        return usable
