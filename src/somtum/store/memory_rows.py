"""A memory as a row of `observations`."""

import json
from collections.abc import Sequence
from typing import Any

from somtum.core.records.memory import Memory

COLUMNS = """id project_id session_id kind title body files tags created_at tokens_saved tokens_spent
    superseded_by deleted_at scope last_confirmed_at git_branch git_commit git_before_first_commit
    pinned folder source author shared edited_at extent anchors revisions""".split()
_JSON_COLUMNS = ("files", "tags", "anchors", "revisions")
_FLAG_COLUMNS = ("git_before_first_commit", "pinned", "shared")


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def to_column(name: str, value: object) -> object:
    return compact_json(value) if name in _JSON_COLUMNS and value is not None else value


def from_row(names: Sequence[str], values: Sequence[Any]) -> Memory:
    """The row may be of an earlier format, with fewer columns."""
    memory = Memory.from_row(names, values)
    fields = vars(memory)
    # One call for all the columns takes a third of the time of one for each.
    texts = [fields.get(name) or "null" for name in _JSON_COLUMNS]
    fields.update(zip(_JSON_COLUMNS, json.loads(f"[{','.join(texts)}]"), strict=True))
    for name in _FLAG_COLUMNS:
        fields[name] = bool(fields.get(name))
    return memory
