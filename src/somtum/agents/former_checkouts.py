"""Whether a folder that is gone was a checkout of this project, where no transcript names the remote.

A wrong yes would tell one project of another's conversations, so a name alone is not enough.
"""

import os
from collections import Counter
from collections.abc import Iterable
from itertools import islice

from somtum.agents.protocol import Transcript
from somtum.core import anchors
from somtum.core.git.repository import Repository
from somtum.core.project import Project, below
from somtum.core.records.turn import Step

_TRANSCRIPTS_READ, _TURNS_READ = 5, 20
_BRANCHES_OF_ANY_PROJECT = ("main", "master", "trunk", "dev", "develop", "staging", "gh-pages")
# Two projects may well share a stock file or two.
_FILES_OF_PROOF = 3


def _written(step: Step) -> set[int]:
    return step.wrote.union(*(anchors.of_text(new) for _, new in step.fragments))


def was_checkout(project: Project, folder: str, transcripts: Iterable[Transcript | None]) -> bool:
    """`transcripts` are those that were started in `folder`."""
    if not (folder and project.git_dir) or os.path.isdir(folder):
        return False
    repository = Repository(project)
    if any(below(root, os.path.join(folder, ".")) for root in repository.worktrees()):
        return True
    has_branch, written, still_there = False, 0, Counter[str]()
    for transcript in islice(filter(None, transcripts), _TRANSCRIPTS_READ):
        for turn in islice(transcript.turns(0, {}), _TURNS_READ):
            if turn.branch and turn.branch not in _BRANCHES_OF_ANY_PROJECT:
                has_branch |= bool(repository.tip(turn.branch))
            for step in turn.steps:
                if (lines := _written(step)) and (file := below(folder, step.target)):
                    present = anchors.in_file(os.path.join(project.root, file)) or ()
                    written += len(lines)
                    still_there += Counter({file: len(lines.intersection(present))})
    has_its_work = 2 * still_there.total() >= written > 0
    # A sibling such as `shop-task`, or `shop` before it became `shop-api`.
    name = project.name.lower()
    is_akin = name in folder.lower() or os.path.basename(folder).lower() in name
    is_proved = has_its_work and len(still_there) >= _FILES_OF_PROOF
    return is_proved or is_akin + has_branch + has_its_work >= 2
