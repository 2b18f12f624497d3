"""Running every check, and with `--fix` each failed one's mending."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing

from somtum.doctor import Check, chain, data, surroundings
from somtum.errors import SomtumError
from somtum.project import Project
from somtum.workspace import Workspace

Examiner = Callable[[Workspace], Check]

# Without these, the others could not even open the store.
_FOUNDATIONS: tuple[Examiner, ...] = (data.home_folder, data.global_database, data.database)
_OTHERS: tuple[Examiner, ...] = (
    surroundings.config,
    data.markdown_copies,
    data.index,
    surroundings.embeddings,
    surroundings.path,
    chain.hooks_installed,
    chain.end_to_end,
    data.queue,
    data.capture,
    surroundings.extraction_backend,
    surroundings.sync,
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
