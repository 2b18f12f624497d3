"""Reading the conversations that a team keeps in its repository with the Entire tool.

Each checkpoint has a folder for each conversation, with `metadata.json` and the transcript as it
then stood. A long transcript is cut into `full.jsonl`, `full.jsonl.001` and so on.
"""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from somtum.agents import registry
from somtum.app.ingest.backfill import Backfilled, require_capturing
from somtum.app.ingest.pipeline import Pipeline
from somtum.core.errors import InputError, TranscriptError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.progress import Advance, no_progress
from somtum.core.project import Project
from somtum.core.text import strings
from somtum.store import metadata
from somtum.store.workspace import Workspace

BRANCH = "entire/checkpoints/v1"
_GIT_SECONDS = 120


@dataclass
class Checkpoint:
    folder: str
    author: str = ""
    # The ids of its transcript's parts, in order, and their size.
    blobs: list[str] = field(default_factory=list)
    size: int = 0


def branch_in(project: Project) -> str | None:
    """The remote's is preferred, since a local one holds only what was last pulled."""
    repository = Repository(project)
    references = (f"refs/remotes/origin/{BRANCH}", f"refs/heads/{BRANCH}")
    return next(filter(None, map(repository.commit_of, references)), None)


def _checkpoints(repository: Repository, commit: str) -> dict[str, Checkpoint]:
    if (listing := repository.run("ls-tree", "-r", "-l", "--end-of-options", commit)) is None:
        raise InputError(f"{commit} is not a branch or commit of this repository.")
    found: dict[str, Checkpoint] = {}
    for blob, size, folder in re.findall(r"(?m)(\w+) +(\w+)\t(.+)/full\.jsonl(?:\.\d+)?$", listing):
        checkpoint = found.setdefault(folder, Checkpoint(folder))
        checkpoint.blobs.append(blob)
        checkpoint.size += int(size) if size.isdigit() else 0
    log = ("log", "--format=%x00%aN", "--name-only", "--no-renames", "--end-of-options", commit)
    for entry in (repository.run(*log) or "").split("\0"):
        author, *files = entry.split("\n")
        for folder in found.keys() & {file.rpartition("/")[0] for file in files}:
            found[folder].author = author  # The oldest comes last.
    return found


def _conversation_of(repository: Repository, commit: str, folder: str) -> str:
    with suppress(ValueError, KeyError, TypeError):
        about = repository.output("cat-file", "blob", f"{commit}:{folder}/metadata.json")
        return str(json.loads(about or b"")["session_id"])[-36:]
    return folder


def find_unread(workspace: Workspace, given: str | None = None) -> list[Checkpoint]:
    """The longest copy of each conversation. Short ones come first, as a resumed one repeats them."""
    project = workspace.project
    if not (project.git_dir and (commit := given or branch_in(project))):
        raise InputError(
            f"This repository has no branch {BRANCH}. Fetch it, or name another: "
            "somtum import --from entire BRANCH"
        )
    repository = Repository(project, _GIT_SECONDS)
    try:
        by_size = sorted(_checkpoints(repository, commit).values(), key=lambda each: each.size)
        longest = {_conversation_of(repository, commit, each.folder): each for each in by_size}
    except GitUnavailableError as error:
        raise InputError(f"Git could not read {BRANCH}: {error}") from error
    return [
        each
        for each in sorted(longest.values(), key=lambda each: each.size)
        if not metadata.was_imported(each.blobs[-1]).get(workspace.store)
    ]


def _read(workspace: Workspace, checkpoint: Checkpoint, file: Path, result: Backfilled) -> None:
    repository = Repository(workspace.project, _GIT_SECONDS)
    parts = [repository.output("cat-file", "blob", blob) for blob in checkpoint.blobs]
    if not all(parts):
        raise TranscriptError("this clone lacks its transcript, or it is empty")
    file.write_bytes(b"\n".join(filter(None, parts)) + b"\n")
    author = strings.shorten(strings.one_line(workspace.redact(checkpoint.author)), 60)
    reading = Pipeline(workspace, author=author or "a teammate")
    result.captured.include(reading.capture(registry.open_transcript(str(file))))
    with workspace.store.writing():
        metadata.was_imported(checkpoint.blobs[-1]).set(workspace.store, 1)


def run(
    workspace: Workspace, unread: list[Checkpoint], advance: Advance = no_progress
) -> Backfilled:
    require_capturing(workspace)
    result = Backfilled()
    for checkpoint in unread:
        with TemporaryDirectory(prefix="somtum-") as folder:
            file = Path(folder, "full.jsonl")
            try:
                _read(workspace, checkpoint, file, result)
            except (TranscriptError, GitUnavailableError) as error:
                cause = str(error).replace(str(file), "it")
                result.failures.append(f"Checkpoint {checkpoint.folder}: {cause}")
        advance(checkpoint.size)
    Pipeline(workspace).finish()
    return result
