"""The real capture and recall, on a small made-up conversation, in a temporary home."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, timedelta
from importlib import resources
from pathlib import Path
from typing import Any

from somtum.app import search
from somtum.app.browsing import journal
from somtum.app.ingest import backfill, git_history
from somtum.app.runtime.lifecycle import open_for_writing, project_at
from somtum.cli.demo import history
from somtum.core.records.journal import Passage
from somtum.core.records.memory import Memory
from somtum.hooks.dispatcher import handle
from somtum.journal.timeline import Entry
from somtum.recall.ranking import Hit

_PROMPTS = (
    "The invoice PDF shows a VAT total that is one satang off. Is rounding to blame?",
    "Should we cache the stock counts in Redis?",
    "Does the carrier have an API for return labels?",
    "Card payments fail when the gateway times out. Should we retry them?",
    "Suggest a name for our team's football club",
)
SEARCHED = "carrier label"


@dataclass(frozen=True)
class Demo:
    memories: list[Memory]
    passages: list[Hit[Passage]]
    timeline: list[Entry]
    open_work: list[dict[str, Any]]
    injections: dict[str, str]
    """What each later prompt is given."""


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


def _recent_transcript(folder: Path) -> Path:
    """A copy that is a few days old, since old work is no longer listed as unfinished."""
    day = date.today() - timedelta(days=3)
    copy = folder / "conversation.jsonl"
    text = transcript().read_text(encoding="utf-8")
    copy.write_text(re.sub(r'(?<="timestamp": ")[\d-]+', str(day), text), encoding="utf-8")
    return copy


def _injected(prompt: str, project: Path) -> str:
    output = handle("pre_prompt", lambda: {"prompt": prompt, "cwd": str(project)})
    return json.loads(output)["hookSpecificOutput"]["additionalContext"] if output else ""


def run() -> Demo:
    with tempfile.TemporaryDirectory() as folder, _in_home(Path(folder, "home")):
        project = Path(folder, "shop")
        history.make(project)
        with open_for_writing(project_at(project)) as workspace:
            backfill.one_file(workspace, _recent_transcript(Path(folder)))
            memories = search.newest(workspace, search.Criteria("live"))[::-1]
            passages = search.find_passages(workspace, SEARCHED, search.Criteria(), limit=1).hits
            timeline = journal.days(workspace, None, None, None, 1)
            open_work = journal.open_work(workspace)
            git_history.follow(workspace, most=10)
        injections = {prompt: _injected(prompt, project) for prompt in _PROMPTS}
        return Demo(memories, passages, timeline, open_work, injections)
