"""Redacting what is already stored, with rules that may be newer than the text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

# The fields of a memory, a turn or a queued job that hold text. Ids and times are left alone.
_TEXT_FIELDS = frozenset(
    "title body text files tags file folder branch git_branch source author conversation_title".split()
)
_MARK_PARTS = re.compile(r"REDACTED|[\[\]]")
_PASSES = 5


class Rescanner:
    def __init__(self, redact: Callable[[str], str]) -> None:
        self._redact = redact
        # Backups hold mostly the same texts as their database.
        self.text = lru_cache(maxsize=100_000)(self._text)

    def _text(self, text: str) -> str:
        """Until nothing more is found, since taking out one secret may uncover another."""
        for _ in range(_PASSES):
            redacted = self._redact(text)
            # A rule may match an earlier mark, or one that was cut short. That is no secret.
            if redacted == text or _MARK_PARTS.sub("", redacted) == _MARK_PARTS.sub("", text):
                break
            text = redacted
        return text

    def field(self, name: str, value: Any) -> Any:
        """A value as JSON has it, with everything inside it."""
        if isinstance(value, list):
            return [self.field(name, each) for each in value]
        if isinstance(value, dict) and name == "anchors":
            return {self.text(file): anchor for file, anchor in value.items()}
        if isinstance(value, dict):
            return self.record(value)
        return self.text(value) if isinstance(value, str) and name in _TEXT_FIELDS else value

    def record(self, record: dict[str, Any]) -> dict[str, Any]:
        return {name: self.field(name, value) for name, value in record.items()}
