"""Keeping the journal's commits in step with HEAD and the local branches."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

from somtum.app.ingest import git_position
from somtum.core import globs
from somtum.core.git import commit_log
from somtum.core.git.commit_log import Commit
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import id_of
from somtum.core.records.journal import Passage
from somtum.core.state import job_queue, jobs, pauses
from somtum.core.text import tokenizer
from somtum.journal import commit_entries, splitter
from somtum.store import markers, metadata
from somtum.store.journal import commit_writer, commits, skipped_turns
from somtum.store.workspace import Workspace

_MOST = 100_000
_BATCH = 100
_GIT_SECONDS = 120


class _Reader:
    def __init__(self, workspace: Workspace, timeout: float) -> None:
        self._workspace, self._store = workspace, workspace.store
        self.repository = Repository(workspace.project, timeout)
        self._pauses = pauses.spans(workspace.project)
        self._own_email = self.repository.run("config", "user.email") if self._pauses else None

    def _is_kept_out(self, commit: Commit) -> bool:
        excluded = self._workspace.settings.capture_exclude
        was_paused = commit.email == self._own_email and any(
            start <= commit.written_at < end + 1000 for start, end in self._pauses
        )
        return was_paused or any(globs.matches(file, excluded) for file in commit.files)

    def _was_purged(self, commit: Commit, passages: Sequence[Passage]) -> bool:
        """Under another hash, or as a passage of the turn that made it."""
        message = splitter.split(self._workspace.redact(commit.message))
        return any(
            markers.is_set(self._store, markers.of_text(text)) and tokenizer.has_topic(text)
            for text in (*(each.text for each in passages), *message)
        )

    def add(self, hashes: Sequence[str], with_patches: bool) -> None:
        store, redact = self._store, self._workspace.redact
        read = commit_log.read(
            self.repository, hashes, bool(self._workspace.settings.capture_exclude)
        )
        found = [
            replace(each, files=[]) if each.is_merge else each
            for each in read
            if not self._is_kept_out(each)
        ]
        small = [each.hash for each in found if len(each.files) <= commit_entries.MOST_FILES]
        patches = commit_log.patches(self.repository, small) if with_patches else {}
        prepared = []
        for commit in found:
            changes = patches.get(commit.hash, {})
            entry = commit_entries.entry_of(commit, changes, redact)
            prepared.append((commit, entry, commit_entries.marks_of(changes)))
        with store.writing():
            has_purged = markers.any_is_set(store)
            for commit, entry, marks in prepared:
                if has_purged and self._was_purged(commit, entry.passages):
                    continue
                skipped_as = [entry.turn.id, skipped_turns.of_commit(commit.message)]
                if not skipped_turns.has_any(store, skipped_as):
                    commit_writer.add(store, entry, commit.reverts, marks)
            for each in hashes:
                commit_writer.note_read(store, each)


def _apply_settings(workspace: Workspace, most: int) -> bool:
    """What was read under other settings goes. False if that is too much to do now."""
    store, settings = workspace.store, git_position.commit_settings(workspace)
    if metadata.COMMIT_SETTINGS.get(store) == settings:
        return True
    if commits.count(store) > 10 * most:
        return False
    with store.writing():
        if stored := commit_writer.stored_hashes(store):
            commit_writer.remove(store, stored)
            metadata.NEEDS_SCRUB.set(store, 1)
        metadata.COMMITS_READ_TO.set(store, "")
        metadata.COMMIT_SETTINGS.set(store, settings)
    return True


def _follow(workspace: Workspace, most: int, timeout: float, must_stop: Callable[[], bool]) -> bool:
    store, repository = workspace.store, Repository(workspace.project, timeout)
    tips = commit_log.tips(repository)
    # A shallow clone can be deepened under the same tips.
    state = id_of(" ".join([*tips, repository.shallow_ends()]))
    if state == metadata.COMMITS_READ_TO.get(store):
        return True
    reader, wanted = _Reader(workspace, timeout), commit_log.hashes(repository, tips, most)
    is_whole = len(wanted) < most or most == _MOST
    # Another clone of the project may have commits that this one never had.
    own_tips = metadata.Text(f"commit_tips:{id_of(repository.common_dir)}")
    dropped = commit_log.dropped(repository, own_tips.get(store).split(), tips)
    with store.writing():
        commit_writer.remove(store, dropped)
        own_tips.set(store, " ".join(tips))
        earlier = [] if is_whole else metadata.COMMIT_TIPS.get(store).split()
        metadata.COMMIT_TIPS.set(store, " ".join(sorted({*tips, *earlier})))
    missing = [(at, each) for at, each in enumerate(wanted) if not commits.is_read(store, each)]
    for start in range(0, len(missing), _BATCH):
        if start and must_stop():
            return False
        places, hashes = zip(*missing[start : start + _BATCH], strict=True)
        reader.add(hashes, with_patches=places[0] < commits.RECENT)
    if is_whole:
        with store.writing():
            metadata.COMMITS_READ_TO.set(store, state)
    return is_whole


def follow(
    workspace: Workspace,
    most: int = _MOST,
    timeout: float = _GIT_SECONDS,
    must_stop: Callable[[], bool] = bool,
) -> bool:
    """Read the newest `most`. True if that leaves work, which is then queued for the worker."""
    if not git_position.has_history(workspace) or workspace.settings.privacy_problem:
        return False
    # First, so that a git that fails is not asked again at every prompt.
    git_position.note_head(workspace)
    is_done = most == _MOST
    if _apply_settings(workspace, most):
        with suppress(GitUnavailableError):
            is_done = not git_position.reads_commits(workspace) or _follow(
                workspace, most, timeout, must_stop
            )
    if not is_done:
        job_queue.add(workspace.project, jobs.ReadCommits())
    return not is_done
