"""Keep the brief of a replayed history up to date, week by week, with any model.

Give it a copy of a home that `histories.py --home` kept. It writes the next request to
FOLDER/request-N.txt and stops. Put the model's reply in FOLDER/reply-N.txt, and run it again.
At the end, FOLDER/briefs.json has the brief as it stood from each date on.
"""

import argparse
import json
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path

from checkpoints import git

from somtum.app import brief
from somtum.app.runtime import lifecycle
from somtum.brief import digest, prompt, revision, updating
from somtum.llm.request import object_in
from somtum.store import metadata


def check_out(project, source, moment):
    """The instruction files must be those of that time."""
    commit = git(source, "rev-list", "-1", "--first-parent", f"--before={moment}", "HEAD")
    git(project, "checkout", "--force", "--detach", commit.decode().strip())


def update(workspace, until, folder):
    store = workspace.store
    # Turns after that time are hidden from the digest by passing for read.
    store.run("UPDATE turns SET briefed = 2 WHERE briefed = 0 AND created_at >= ?", until)
    store.run("UPDATE turns SET briefed = 0 WHERE briefed = 2 AND created_at < ?", until)
    while piece := digest.first_within(digest.unread(store), updating.PIECE_TOKENS):
        number = len(list(folder.glob("taken-*")))
        if not (reply := folder / f"reply-{number}.txt").exists():
            request = prompt.request(workspace, piece)
            (folder / f"request-{number}.txt").write_text(f"{request.system}\n\n{request.text}\n")
            conversations = len({each.turn.conversation for each in piece})
            sys.exit(f"Request {number}: {request.tokens:,} tokens, {conversations} conversations.")
        given = object_in(reply.read_text())
        read_to = piece[-1].turn.created_at, metadata.JOURNAL_SEQ.get(store)
        revised = revision.take(workspace, prompt.lines_in(given), given["watch"], read_to, 0)
        (folder / f"taken-{number}").write_text("\n".join(revised.refused))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("repository", "home", "folder"):
        parser.add_argument(name, type=Path)
    for name in ("--since", "--until"):
        parser.add_argument(name, type=datetime.fromisoformat, required=True)
    args = parser.parse_args()
    os.environ["SOMTUM_HOME"] = str(args.home / ".somtum")
    args.folder.mkdir(exist_ok=True)
    kept, moment = args.folder / "briefs.json", args.since
    briefs = json.loads(kept.read_text()) if kept.exists() else {}
    with lifecycle.open_for_writing(lifecycle.project_at(args.home / "project")) as opened:
        while moment <= args.until:
            if (day := str(moment.date())) not in briefs:
                check_out(args.home / "project", args.repository, moment)
                update(opened, moment.timestamp() * 1000, args.folder)
                briefs[day] = [
                    each["text"] for each in brief.of(opened)["lines"] if not each["redundant"]
                ]
                kept.write_text(json.dumps(briefs, indent=1))
            moment += timedelta(days=7)
