"""Whether a folder that is gone was a checkout of this project, where no transcript names the remote.

A wrong yes would tell one project of another's conversations, so a name alone is not enough.
"""

import os
from collections.abc import Iterable
from itertools import islice

from somtum.agents.protocol import Transcript
from somtum.core import anchors
from somtum.core.git.repository import Repository
from somtum.core.project import Project, below
from somtum.core.turn import Step

_TRANSCRIPTS_READ, _TURNS_READ = 5, 20
_BRANCHES_OF_ANY_PROJECT = (None, "main", "master", "trunk", "dev", "develop", "staging")
# Fewer lines could be common to any two projects.
_LINES_OF_PROOF = 5


def _written(step: Step) -> set[int]:
    return step.wrote.union(*(anchors.of_text(new) for _, new in step.fragments))


def was_checkout(project: Project, folder: str, transcripts: Iterable[Transcript | None]) -> bool:
    """`transcripts` are those that were started in `folder`."""
    if not (folder and project.git_dir) or os.path.isdir(folder):
        return False
    repository = Repository(project)
    if any(below(root, os.path.join(folder, ".")) for root in repository.worktrees()):
        return True
    is_named = project.name.lower() in folder.lower()
    has_branch = has_file = False
    lines: set[int] = set()
    for transcript in islice(filter(None, transcripts), _TRANSCRIPTS_READ):
        for turn in islice(transcript.turns(0, {}), _TURNS_READ):
            is_telling = turn.branch not in _BRANCHES_OF_ANY_PROJECT
            has_branch |= is_telling and bool(repository.tip(turn.branch or ""))
            for step in turn.steps:
                if step.action in ("read", "edit") and (file := below(folder, step.target)):
                    present = anchors.in_file(os.path.join(project.root, file))
                    has_file |= present is not None
                    lines |= _written(step).intersection(present or ())
    # A sibling such as `shop-task`, or `shop` before it became `shop-api`.
    is_akin = is_named or os.path.basename(folder).lower() in project.name.lower()
    return (
        len(lines) >= _LINES_OF_PROOF
        or (is_akin and bool(lines))
        or (has_branch and (is_named or has_file))
    )
