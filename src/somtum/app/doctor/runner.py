"""Running every check, and with `--fix` each failed one's repair."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import TypeVar

from somtum.app.doctor import environment_checks, hook_checks, secret_check, store_checks
from somtum.app.doctor.check import Result, failed
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.store.workspace import ProjectView, Workspace

View = TypeVar("View", bound=ProjectView)

_LOCK_TIMEOUT = 3
# The names are part of `doctor --json`. Without these three, the stores cannot even be opened.
_FOUNDATIONS: dict[str, Callable[[ProjectView], Result]] = {
    "global_dir": store_checks.home_folder,
    "global_db": store_checks.global_database,
    "db_open": store_checks.database,
}
_OTHERS: dict[str, Callable[[Workspace], Result]] = {
    "config": environment_checks.config,
    "sqlite": store_checks.sqlite,
    "memories": store_checks.markdown_copies,
    "fts5": store_checks.index,
    "old_secrets": secret_check.old_data,
    "embeddings": environment_checks.embedding_model,
    "path": environment_checks.path,
    "hooks_installed": hook_checks.hooks_installed,
    "chain": hook_checks.end_to_end,
    "queue": store_checks.queue,
    "capture": store_checks.capture,
    "extraction_backend": environment_checks.extraction_backend,
    "sync": environment_checks.sync,
}


def _run(check: Callable[[View], Result], opener: Callable[[], View], fix: bool) -> Result:
    try:
        with closing(opener()) as view:
            result = check(view)
            if result.ok or not (fix and result.repair):
                return result
            note = result.repair()
    except (SomtumError, OSError) as error:
        return failed(str(error), "Remove that cause, and run `somtum doctor` again.")
    result = _run(check, opener, fix=False)
    if isinstance(note, str):
        result.detail += f" (repaired; {note})"
    elif result.ok:
        result.detail += " (repaired)"
    return result


def examine(project: Project, fix: bool) -> Iterator[tuple[str, Result]]:
    for name, foundation in _FOUNDATIONS.items():
        yield name, (result := _run(foundation, partial(ProjectView, project, _LOCK_TIMEOUT), fix))
        if not result.ok:
            return
    for name, check in _OTHERS.items():
        yield name, _run(check, partial(Workspace, project, _LOCK_TIMEOUT), fix)
