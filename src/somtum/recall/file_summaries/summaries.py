"""File gating, which is opt-in: a large file's first whole read gets its summary instead."""

import hashlib
import os
import re

from somtum.core.globs import matches
from somtum.store import file_summaries
from somtum.store.workspace import ProjectView

_NEVER = [".env*", "*.pem", "*.key"]
_LARGEST = 2_000_000
_CHANGING = (
    r"(?i)\b(?:fix|edit|chang|updat|add|remov|delet|renam|refactor|implement|replac|rewrit|writ|mov|modif"
    r"|mak|convert|migrat|bump|patch|insert|appl|extract|clean|improv)(?:e|y|ing|ying)?\b"
    r"|\b(?:yes|go ahead|do it|continue|proceed)\b|แก้|เพิ่ม|ลบ|เปลี่ยน|修|改|添加|删|追加|変更"
)


def asks_for_a_change(prompt: str) -> bool:
    """Then any file that is read may be about to be edited, and an edit needs the real text."""
    return bool(re.search(_CHANGING, prompt[:3000]))


def content_of(view: ProjectView, file: str) -> bytes | None:
    """None for a file that is never gated."""
    settings, path = view.settings, os.path.join(view.project.root, file)
    excluded = [*_NEVER, *settings.file_gating_exclude_globs, *settings.capture_exclude]
    real = view.project.relative(os.path.realpath(path))
    if not real or matches(file, excluded) or matches(real, excluded) or not os.path.isfile(path):
        return None
    if not 4 * settings.file_gating_min_file_size_tokens <= os.path.getsize(path) <= _LARGEST:
        return None
    with open(path, "rb") as stream:
        return stream.read()


def summary_of(view: ProjectView, file: str) -> tuple[str, int] | None:
    """The summary and the file's tokens, if the file is unchanged since it was summarised."""
    store, content = view.existing(view.project.id), content_of(view, file)
    if store is None or content is None:
        return None
    # The original Somtum recorded absolute paths.
    paths = file, os.path.join(view.project.root, file)
    return file_summaries.get(store, paths, hashlib.sha256(content).hexdigest())
