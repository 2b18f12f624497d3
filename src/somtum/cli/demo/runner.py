"""The real capture and recall, on a small made-up conversation, in a temporary home."""

import json
import os
import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

from somtum.app import search
from somtum.app.browsing import journal
from somtum.app.ingest import backfill, git_history
from somtum.app.runtime.lifecycle import open_for_writing, project_at
from somtum.app.service import Workspace
from somtum.cli import output, past_work
from somtum.cli.demo import history
from somtum.cli.search import show_passages
from somtum.hooks.dispatcher import handle

_PROMPTS = (
    "The invoice PDF shows a VAT total that is one satang off. Is rounding to blame?",
    "Should we cache the stock counts in Redis?",
    "Does the carrier have an API for return labels?",
    "Card payments fail when the gateway times out. Should we retry them?",
    "Suggest a name for our team's football club",
)
_SEARCHED = "carrier label"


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


def _recent_transcript(folder: Path) -> Path:
    """A copy that is a few days old, since old work is no longer listed as unfinished."""
    day = date.today() - timedelta(days=3)
    copy = folder / "conversation.jsonl"
    text = Path(__file__).with_name(copy.name).read_text(encoding="utf-8")
    copy.write_text(re.sub(r'(?<="timestamp": ")[\d-]+', str(day), text), encoding="utf-8")
    return copy


def _show_what_is_kept(workspace: Workspace) -> None:
    output.say("A conversation took place. Somtum remembered:\n", bold=True)
    for memory in reversed(search.newest(workspace, search.Criteria("live"))):
        output.say(f"  [{memory.kind}] {memory.title}")

    output.say("\nThe journal keeps the words behind those notes:", bold=True)
    output.say(f"\n$ somtum search --journal {_SEARCHED}", "cyan")
    show_passages(search.find_passages(workspace, _SEARCHED, search.Criteria(), limit=1).hits)
    output.say("\n$ somtum timeline", "cyan")
    past_work.show_days(journal.days(workspace, None, None, None, 1))
    output.say("\n$ somtum work", "cyan")
    past_work.show_open_work(journal.open_work(workspace))


def _show_recall(prompt: str, project: Path) -> None:
    output.say(f"\nIn a new conversation, you type: {prompt}", bold=True)
    reply = handle("pre_prompt", lambda: {"prompt": prompt, "cwd": str(project)})
    context = json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""
    output.say(f"The model is given:\n{context}" if context else "The model is given nothing.")


def run() -> None:
    with tempfile.TemporaryDirectory() as folder, _in_home(Path(folder, "home")):
        project = Path(folder, "shop")
        history.make(project)
        with open_for_writing(project_at(project)) as workspace:
            backfill.one_file(workspace, _recent_transcript(Path(folder)))
            _show_what_is_kept(workspace)
            git_history.follow(workspace, most=10)
        for prompt in _PROMPTS:
            _show_recall(prompt, project)
    output.say("\nNothing was kept. To begin in your own project: somtum init")
