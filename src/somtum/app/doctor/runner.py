"""Running every check, and with `--fix` each failed one's mending."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing

from somtum.app.doctor import environment_checks, hook_checks, store_checks
from somtum.app.doctor.check import Check
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.store.workspace import Workspace

Examiner = Callable[[Workspace], Check]

# Without these, the others could not even open the store.
_FOUNDATIONS: tuple[Examiner, ...] = (
    store_checks.home_folder,
    store_checks.global_database,
    store_checks.database,
)
_OTHERS: tuple[Examiner, ...] = (
    environment_checks.config,
    store_checks.markdown_copies,
    store_checks.index,
    environment_checks.embeddings,
    environment_checks.path,
    hook_checks.hooks_installed,
    hook_checks.end_to_end,
    store_checks.queue,
    store_checks.capture,
    environment_checks.extraction_backend,
    environment_checks.sync,
)


def _examine(examiner: Examiner, project: Project, fix: bool) -> Check:
    try:
        with closing(Workspace(project, patience=3)) as workspace:
            check = examiner(workspace)
            if check.ok or not (fix and check.mend):
                return check
            note = check.mend()
        again = _examine(examiner, project, fix=False)
        again.detail += f" (mended; {note})" if isinstance(note, str) else " (mended)" * again.ok
        return again
    except (SomtumError, OSError, sqlite3.Error) as error:
        return Check(
            examiner.__name__,
            False,
            str(error),
            ["Remove that cause, and run `somtum doctor` again."],
        )


def examine(project: Project, fix: bool) -> Iterator[Check]:
    for examiner in _FOUNDATIONS:
        yield (check := _examine(examiner, project, fix))
        if not check.ok:
            return
    for examiner in _OTHERS:
        yield _examine(examiner, project, fix)
