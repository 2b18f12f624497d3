"""Values that change in the course of a rollout."""

from typing import Any

from somtum.agents.fields import object_at


class Timeline:
    """A read resumes before the place where the last one ended, so each change is kept with its offset."""

    def __init__(self, context: dict[str, Any]) -> None:
        self._context = context
        self._offset: int | None = None

    def move_to(self, offset: int) -> None:
        """At a read's first record, what an earlier read learnt from there on is dropped."""
        if self._offset is None:
            self._context["timeline"] = {
                name: [change for change in changes if change[0] < offset]
                for name, changes in object_at(self._context, "timeline").items()
            }
        self._offset = offset

    def values(self, name: str) -> list[str]:
        return [value for _, value in self._context["timeline"].get(name, ())]

    def get(self, name: str, default: str = "") -> str:
        return next(reversed(self.values(name)), default)

    def put(self, name: str, value: str) -> None:
        if self.values(name)[-1:] != [value]:
            self._context["timeline"].setdefault(name, []).append([self._offset, value])
