"""claude-mem's database, of any version."""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from somtum.agents.claude_code import paths
from somtum.agents.claude_code.discovery import TRANSCRIPTS
from somtum.core.config import loader
from somtum.core.errors import InputError
from somtum.core.ids import stable_id
from somtum.core.project import Project, below, locate
from somtum.core.records.turn import without_blocks
from somtum.core.text import strings
from somtum.transfer.json_reader import Found

Row = dict[str, Any]

_FOLDER_KEY = "CLAUDE_MEM_DATA_DIR"
_KINDS = {
    "bugfix": "bugfix",
    "decision": "decision",
    "discovery": "learning",
    "security_note": "learning",
}
_BLOCKS = tuple((f"<{tag}>", f"</{tag}>") for tag in ("claude-mem-context", "system-reminder"))
_SUMMARY_PARTS = ("request", "learned", "completed", "investigated", "next_steps", "notes")


def default_path(_project: Project) -> Path:
    settings = loader.read_object(os.path.expanduser("~/.claude-mem/settings.json"))
    settings = settings["env"] if isinstance(settings.get("env"), dict) else settings
    folder = os.environ.get(_FOLDER_KEY) or settings.get(_FOLDER_KEY) or "~/.claude-mem"
    return Path(str(folder), "claude-mem.db").expanduser()


def _rows(db: sqlite3.Connection, table: str) -> Iterator[Row]:
    if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", (table,)).fetchone():
        for found in db.execute(f"SELECT * FROM {table}"):
            row = dict(found)
            yield {**row, "session": row.get("memory_session_id") or row.get("sdk_session_id")}


def _texts(row: Row, *columns: str) -> list[str]:
    """The items of JSON arrays, or a bare value in place of one."""
    found = []
    for value in filter(None, map(row.get, columns)):
        with suppress(ValueError, TypeError):
            value = json.loads(value)
        found += value if isinstance(value, list) else [value]
    return [item for item in found if isinstance(item, str) and item]


def _clean(value: object) -> str:
    return without_blocks(str(value or ""), *_BLOCKS).strip()


class _Owner:
    """Whose a row is. Its label is only a folder's name, so better evidence comes first."""

    def __init__(self, project: Project, label: str | None, sessions: dict[str, str]) -> None:
        self.project, self.label, self.sessions = project, label, sessions
        self.ours = {Path(path).stem for path in TRANSCRIPTS.of_project(project)}
        self.all = {path.stem for path in Path(paths.config_folder(), "projects").glob("*/*.jsonl")}
        self.passed_over: set[str] = set()

    def _is_elsewhere(self, file: str, label: str) -> bool:
        root, found, _ = file.partition(f"/{label}/")
        return bool(
            found
            and os.path.isabs(file)
            and os.path.isdir(root + found)
            and locate(root + found).id != self.project.id
        )

    def is_us(self, row: Row, files: list[str]) -> bool:
        label = str(row.get("merged_into_project") or row.get("project") or "")
        session = self.sessions.get(row["session"])
        if label == "observer-sessions":
            return False
        if self.label:
            ours = self.label in (label, label.partition("/")[0])
        elif session in self.all:
            ours = session in self.ours
        elif any(below(self.project.main_root, file) for file in files):
            ours = True
        else:
            ours = label.partition("/")[0] == self.project.name and not any(
                self._is_elsewhere(file, label) for file in files
            )
        if not ours:
            self.passed_over.add(label)
        return ours


def _observation(row: Row) -> Row:
    subtitle = "" if row.get("subtitle") == "Manual memory" else row.get("subtitle")
    facts = "\n".join(f"- {fact}" for fact in _texts(row, "facts"))
    parts = map(_clean, (subtitle, row.get("narrative") or row.get("text"), facts))
    kind = _KINDS.get(str(row.get("type")), "other")
    return {
        "kind": kind,
        "title": _clean(row.get("title")),
        "body": "\n\n".join(filter(None, parts)),
    }


def _summary(row: Row) -> Row:
    parts = {name.replace("_", " ").capitalize(): _clean(row.get(name)) for name in _SUMMARY_PARTS}
    body = "\n".join(f"{name}: {part}" for name, part in parts.items() if part)
    return {
        "kind": "learning" if parts["Learned"] else "other",
        "title": strings.shorten(parts["Request"], 80),
        "body": body,
    }


def _relative(project: Project, file: str, label: str) -> str:
    return (
        below(project.main_root, file)
        or (os.path.isabs(file) and file.partition(f"/{label}/")[2])
        or file
    )


def _read(db: sqlite3.Connection, project: Project, label: str | None) -> Iterator[Found]:
    db.execute("SELECT 1 FROM observations LIMIT 1")
    sessions = {
        row["session"]: row.get("content_session_id") or row.get("claude_session_id") or ""
        for row in _rows(db, "sdk_sessions")
    }
    owner, taken = _Owner(project, label, sessions), 0
    for table, wording in (("observations", _observation), ("session_summaries", _summary)):
        for row in _rows(db, table):
            files = _texts(row, "files_modified", "files_edited") or _texts(row, "files_read")
            if not owner.is_us(row, files):
                continue
            record, taken = wording(row), taken + 1
            if row.get("type") == "sensitive" or not (record["title"] or record["body"]):
                continue
            created = row.get("created_at_epoch") or row.get("created_at")
            moment = created if isinstance(created, int) and 0 < created < 2**47 else 0
            record |= {
                "id": stable_id(moment, table, row["session"], created, record),
                "session_id": sessions.get(row["session"]) or "import",
                "files": [_relative(project, file, str(row.get("project"))) for file in files[:50]],
                "tags": _texts(row, "concepts"),
                "created_at": created,
                "source": "claude-mem",
            }
            yield Found(f"{table}, row {row.get('id')}", record)
    if not taken and owner.passed_over:
        labels = ", ".join(sorted(owner.passed_over)[:30])
        raise InputError(
            f"Nothing there is known to be this project's. Choose with --project from: {labels}"
        )


def read(project: Project, path: Path, label: str | None = None) -> Iterator[Found]:
    path = path / "claude-mem.db" if path.is_dir() else path
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda content: content.decode("utf-8", "replace")
            db.execute("BEGIN")  # Its worker may be writing.
            yield from _read(db, project, label)
    except sqlite3.Error as error:
        raise InputError(f"{path} cannot be read as claude-mem's database: {error}.") from None
