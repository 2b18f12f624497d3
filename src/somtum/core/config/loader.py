"""Reading settings: defaults, then the global file, the repository's, and the user's own."""

from __future__ import annotations

import json
import os

from somtum.core import home
from somtum.core.config.keys import KEYS, Values, attribute_of
from somtum.core.errors import SettingsError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from somtum.core.project import Project


def global_file() -> str:
    return home.path("config.json")


def repository_file(project: Project) -> str:
    return os.path.join(project.root, ".somtum", "config.json")


def personal_file(project: Project) -> str:
    return project.path("config.json")


def read_object(file: str) -> dict[str, Any]:
    """A JSON file that people edit. Given bytes, `json` accepts a byte-order mark and UTF-16."""
    if not os.path.isfile(file):
        return {}
    try:
        with open(file, "rb") as stream:
            content = stream.read()
        values = json.loads(content) if content.strip() else {}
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


def _mentions_privacy(file: str) -> bool:
    with open(file, "rb") as stream:
        content = stream.read()
    return b"capture" in content or b"redact" in content


class Settings(Values):
    """The merged settings. A bad value costs that key alone, and a warning."""

    def __init__(self, project: Project) -> None:
        self.origins: dict[str, str] = {}
        self.warnings: list[str] = []
        # Why a file that seems to restrict capture could not be read, if one could not.
        self.privacy_problem = ""
        self._merge(global_file(), trusted=True)
        for folder in dict.fromkeys((project.root, project.folder)):
            file = os.path.join(folder, ".somtum", "config.json")
            if file != global_file():
                self._merge(file, trusted=False)
        self._merge(personal_file(project), trusted=True)

    def by_key(self) -> dict[str, object]:
        return {name: getattr(self, attribute_of(name)) for name in KEYS}

    def _merge(self, file: str, trusted: bool) -> None:
        try:
            given = flattened(read_object(file))
        except SettingsError as error:
            self.warnings.append(f"{error} Until then it is ignored.")
            if trusted and _mentions_privacy(file):
                self.privacy_problem = f"{error} Until then, capture waits."
            return
        for name, value in given.items():
            key = KEYS.get(name)
            if key is None:
                if any(known.startswith(name + ".") for known in KEYS):
                    self.warnings.append(f"{name} in {file} must be an object; it is ignored.")
            elif expected := key.problem(value):
                self.warnings.append(f"{name} in {file} must be {expected}; it is ignored.")
            elif trusted or not key.personal:
                setattr(self, attribute_of(name), value)
                self.origins[name] = file
            elif value != getattr(self, attribute_of(name)):
                self.warnings.append(
                    f"{name} in {file} is ignored: a repository may not set it. "
                    f"To set it for yourself: somtum config set {name} VALUE"
                )

    def redact_patterns(self) -> list[str]:
        """The user's patterns that compile. One that does not costs the others nothing."""
        usable = []
        for pattern in self.privacy_redact_patterns:
            if problem := bad_pattern(pattern):
                self.warnings.append(f"privacy.redact_patterns: {problem}; it is skipped.")
            else:
                usable.append(pattern)
        return usable
