"""Whether there are commits to read, cheaply enough for a hook."""

from somtum.core import home
from somtum.core.project import id_of, read_git_file
from somtum.core.state import pauses
from somtum.store.workspace import ProjectView


def has_history(view: ProjectView) -> bool:
    return bool(view.project.git_dir) and view.project.has_its_own_id


def reads_commits(view: ProjectView) -> bool:
    from somtum.core import globs

    settings = view.settings
    is_on = settings.git_enabled and settings.journal_enabled and settings.capture_enabled
    is_excluded = globs.matches(view.project.root, settings.capture_exclude)
    return is_on and not (is_excluded or pauses.is_paused(view.project))


def commit_settings(view: ProjectView) -> str:
    """Stands for the settings that decide what is kept of a commit."""
    settings = view.settings
    deciding = settings.git_enabled, settings.capture_exclude, settings.privacy_redact_patterns
    return id_of(repr(deciding))


def _head(view: ProjectView) -> str:
    from somtum.core.git.repository import Repository

    repository = Repository(view.project)
    # Only git itself reads that format, so there the worker alone follows HEAD.
    head = None if repository.has_reftable else repository.position()[1]
    return f"{head} {commit_settings(view)}"


def _head_file(view: ProjectView) -> str:
    return view.project.path("git_answers", f"head_{id_of(view.project.root)}")


def note_head(view: ProjectView) -> None:
    if has_head_moved(view):
        home.write(_head_file(view), _head(view))


def forget_head(view: ProjectView) -> None:
    """So that the next command or hook reads the commits again."""
    home.remove(_head_file(view))


def has_head_moved(view: ProjectView) -> bool:
    """Since this checkout's commits were last read, or their settings have changed."""
    return has_history(view) and read_git_file(_head_file(view)) != _head(view)
