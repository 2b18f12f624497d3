"""Claude Code's own auto memory: a folder of Markdown notes."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from somtum.agents.claude_code import paths
from somtum.core.config import loader
from somtum.core.ids import stable_id
from somtum.core.project import Project
from somtum.core.text import front_matter
from somtum.transfer.json_reader import Found

_KINDS = {"feedback": "decision", "project": "learning", "reference": "learning"}
_INDEX_ENTRY = re.compile(r"\s*[-*] +\**\[[^\]]*\]\([^)]*\.md\)")
_HEADING = re.compile(r"#{1,6} +(.*)")


def default_path(project: Project) -> Path:
    for file in reversed(paths.settings_files(project)):
        chosen = loader.read_object(file).get("autoMemoryDirectory")
        # A cloned repository must not point us at the user's other files.
        if isinstance(chosen, str) and (
            file != paths.shared_file(project)
            or Path(chosen).expanduser().joinpath("MEMORY.md").exists()
        ):
            return Path(chosen).expanduser()
    return Path(paths.transcripts_folder(project.main_root), "memory")


def _topic(file: Path, content: str) -> Iterator[tuple[str, dict[str, Any]]]:
    fields, body = front_matter.split(content)
    name, description = str(fields.get("name") or ""), str(fields.get("description") or "")
    heading = _HEADING.match(body)
    title = (
        name
        if " " in name
        else description or name or (heading[1] if heading else re.sub("[-_]", " ", file.stem))
    )
    if description != title and description not in body:
        body = f"{description}\n\n{body}".strip()
    if body or description:
        kind = str(fields.get("type") or "")
        record = {
            "title": title,
            "body": body,
            "kind": _KINDS.get(kind, "other"),
            "tags": [kind],
            "created_at": fields.get("modified"),
            "session_id": fields.get("originSessionId"),
        }
        yield "", record


def _in_the_index(content: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """Notes under the index's own headings exist nowhere else."""
    sections: dict[str, list[str]] = {}
    title, fenced = "", False
    for line in content.split("\n"):
        fenced ^= line.startswith("```")
        if not fenced and (heading := _HEADING.match(line)):
            title = heading[1].strip()
        elif not _INDEX_ENTRY.match(line):
            sections.setdefault(title, []).append(line)
    for title, lines in sections.items():
        if body := "\n".join(lines).strip():
            yield title, {"title": title, "body": body, "kind": "learning"}


def read(_project: Project, path: Path, _label: str | None = None) -> Iterator[Found]:
    folder = path.parent if path.name == "MEMORY.md" else path
    for file in sorted(folder.rglob("*.md")) if folder.is_dir() else [path]:
        try:
            content = file.read_text(encoding="utf-8-sig")
        except (UnicodeError, OSError) as error:
            problem = "the text is not UTF-8" if isinstance(error, UnicodeError) else str(error)
            yield Found(file.name, problem=problem)
            continue
        notes = _in_the_index(content) if file.name == "MEMORY.md" else _topic(file, content)
        for key, record in notes:
            record |= {
                # The same on every machine. Two machines may also hold different notes of one name.
                "id": stable_id(0, file.name, key, record.get("session_id") or record["body"]),
                "place_id": stable_id(0, str(file.resolve()), key),
                "created_at": record.get("created_at") or file.stat().st_mtime * 1000,
                "source": "auto-memory",
            }
            yield Found(file.name, record, revises=True)
