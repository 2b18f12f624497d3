"""Combining edits to a memory's wording, and saying how two wordings differ."""

from collections.abc import Mapping, Sequence
from typing import Any

from somtum.core.errors import ConflictError
from somtum.core.records.memory import TITLE_UNITS, Memory, title_from
from somtum.core.text import strings

Wording = Mapping[str, Any]

_LISTS = ("files", "tags")


def _label(field: str) -> str:
    return "text" if field == "body" else field


class EditConflictError(ConflictError):
    """Two edits changed the same `fields`. `current` is the memory as the other edit left it."""

    def __init__(self, current: Memory, fields: Sequence[str]) -> None:
        names = " and ".join(map(_label, fields))
        super().__init__(
            f"Not saved: the {names} of {current.short_id} changed while you were editing."
        )
        self.current, self.fields = current, fields


def is_title_derived(title: str, body: str) -> bool:
    """Whether the title only repeats the text's first line or first sentence."""
    line = strings.one_line(body.strip().split("\n")[0])
    if title == title_from(body) or (title.endswith("…") and line.startswith(title[:-1])):
        return True
    return line.startswith(title) and line[len(title) : len(title) + 2].strip() in (".", "!", "?")


def long_title_note(title: str | None) -> str:
    """What to tell someone whose title does not fit; "" if it does."""
    if strings.units(strings.one_line(title or "")) <= TITLE_UNITS:
        return ""
    return f"The title was shortened to {TITLE_UNITS} characters. All of it is kept in the text."


def _merged_list(base: Sequence[str], mine: Sequence[str], theirs: Sequence[str]) -> list[str]:
    kept = [item for item in theirs if item in mine or item not in base]
    return kept + [item for item in mine if item not in base and item not in kept]


def merge(base: Memory, asked: Wording, current: Memory) -> Memory:
    """Apply to `current` what `asked` changes of `base`. Files and tags merge item by item."""
    changes: dict[str, Any] = {}
    conflicts = []
    for field, mine in asked.items():
        before, theirs = getattr(base, field), getattr(current, field)
        if field in _LISTS:
            is_untouched = list(before) == list(theirs)
            changes[field] = list(mine) if is_untouched else _merged_list(before, mine, theirs)
        elif mine not in (before, theirs):
            # A title that only followed the other edit's text was nobody's choice.
            followed = (
                field == "title"
                and base.body != current.body
                and is_title_derived(current.title, current.body)
            )
            if theirs != before and not followed:
                conflicts.append(field)
            changes[field] = mine
    if conflicts:
        raise EditConflictError(current, conflicts)
    body = changes.get("body", "")
    if (
        body.strip()
        and "title" not in changes
        and is_title_derived(current.title, current.body)
        and not is_title_derived(current.title, body)
    ):
        changes["title"] = ""  # It is derived again when the memory is sanitized.
    return current.replace(**changes)


def differences(old: Wording, new: Wording) -> list[str]:
    found = [f"{_label(field)} changed" for field in ("title", "body") if old[field] != new[field]]
    if old["kind"] != new["kind"]:
        found.append(f"kind changed from {old['kind']} to {new['kind']}")
    for field in _LISTS:
        added = [item for item in new[field] if item not in old[field]]
        removed = [item for item in old[field] if item not in new[field]]
        for verb, items in (("added", added), ("removed", removed)):
            if items:
                found.append(f"{field} {verb}: {', '.join(items)}")
        if not added and not removed and list(old[field]) != list(new[field]):
            found.append(f"{field} reordered")
    return found
