"""In a monorepo, work on the package being worked in comes first."""

import os

from somtum.core.project import Project, below
from somtum.core.records.journal import Passage, Thread
from somtum.core.records.memory import Memory
from somtum.recall.ranking import Hit, Item

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle")
_ADVANTAGE = 1.5


def _current(project: Project) -> str | None:
    folder = project.folder
    while inside := below(project.root, folder):
        if any(os.path.exists(os.path.join(folder, name)) for name in _MANIFESTS):
            return inside
        folder = os.path.dirname(folder)
    return below(project.root, project.folder)


def _places(item: Memory | Passage | Thread) -> list[str]:
    sources = (
        item.turns
        if isinstance(item, Thread)
        else [item.turn if isinstance(item, Passage) else item]
    )
    return [place for each in sources for place in each.files or [each.folder or ""]]


def own_first(project: Project, hits: list[Hit[Item]]) -> list[Hit[Item]]:
    if package := _current(project):
        for hit in hits:
            is_own = any(f"{place}/".startswith(package + "/") for place in _places(hit.item))
            if hit.score > 0 and is_own:
                hit.score *= _ADVANTAGE
    return sorted(hits, key=lambda hit: hit.score, reverse=True)
