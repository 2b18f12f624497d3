"""Reading other projects, when the user asks for that."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager

from somtum.app.runtime import lifecycle, stores
from somtum.core.errors import InputError, StorageError
from somtum.store.workspace import ProjectView, Workspace


def _chosen(labels: dict[str, str], name: str) -> list[str]:
    exact = [each for each, label in labels.items() if name in (each, label)]
    found = exact or [each for each, label in labels.items() if name.casefold() in label.casefold()]
    if len(found) != 1:
        choices = ", ".join(sorted(labels[each] for each in found or labels))
        raise InputError(
            f"{name!r} names {'several projects' if found else 'no project'}. Choose from: {choices}."
        )
    return found


def _is_open(project_id: str) -> bool:
    with closing(ProjectView(lifecycle.project_by_id(project_id))) as view:
        return view.settings.search_from_other_projects and not view.settings.privacy_problem


@contextmanager
def opened(
    workspace: Workspace, name: str | None = None, every: bool = False
) -> Iterator[dict[str, Workspace]]:
    """The projects to search, by name. Unless another is asked for, that is this one under no name."""
    if not (name or every):
        yield {"": workspace}
        return
    own = workspace.project.id
    labels = stores.labels(stores.all_stores(including=workspace.project))
    wanted = _chosen(labels, name) if name else list(labels)
    reachable = [each for each in wanted if each == own or _is_open(each)]
    if name and not reachable:
        raise InputError(
            f"{labels[wanted[0]]} is closed to other projects (search.from_other_projects)."
        )
    with ExitStack() as stack:
        found = {labels[own]: workspace} if own in reachable else {}
        for each in (each for each in reachable if each != own):
            project = lifecycle.project_by_id(each)
            try:
                other = stack.enter_context(lifecycle.open_for_reading(project))
            except StorageError as error:
                workspace.settings.warnings.append(f"{labels[each]} was not searched: {error}")
                continue
            # The global memories come with this project's.
            other.stores = (other.store,)
            found[labels[each]] = other
        yield found


@contextmanager
def one(workspace: Workspace, name: str | None) -> Iterator[Workspace]:
    with opened(workspace, name) as found:
        if not found:
            raise StorageError(workspace.settings.warnings.pop())
        yield next(iter(found.values()))
