"""The real capture and recall, on a small made-up conversation, in a temporary home."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path

from somtum.app import search
from somtum.app.ingest import backfill
from somtum.app.lifecycle import open_for_writing, project_at
from somtum.core.memory import Memory
from somtum.hooks.dispatcher import handle

_PROMPTS = (
    "The invoice PDF shows a VAT total that is one satang off. Is rounding to blame?",
    "Suggest a name for our team's football club",
)


@contextmanager
def _in_home(folder: Path) -> Iterator[None]:
    before = dict(os.environ)
    os.environ["SOMTUM_HOME"] = str(folder)
    for name in ("CLAUDE_PROJECT_DIR", "SOMTUM_IN_HOOK"):
        os.environ.pop(name, None)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def transcript() -> Path:
    return Path(str(resources.files("somtum.cli.demo") / "conversation.jsonl"))


def _injected(prompt: str, project: Path) -> str:
    output = handle("pre_prompt", lambda: {"prompt": prompt, "cwd": str(project)})
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def run() -> tuple[list[Memory], list[tuple[str, str]]]:
    """What was remembered, and what each of two later prompts is given."""
    with tempfile.TemporaryDirectory() as folder, _in_home(Path(folder, "home")):
        project = Path(folder, "shop")
        (project / ".git").mkdir(parents=True)
        with open_for_writing(project_at(project)) as workspace:
            backfill.one_file(workspace, transcript())
            remembered = search.newest(workspace, search.Criteria("live"))[::-1]
        return remembered, [(prompt, _injected(prompt, project)) for prompt in _PROMPTS]
