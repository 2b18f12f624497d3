"""In a monorepo, the memories of the package being worked in come first."""

from __future__ import annotations

import os

from somtum.core.project import below

TYPE_CHECKING = False
if TYPE_CHECKING:
    from somtum.core.project import Project
    from somtum.recall.ranking import Hit

_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "go.mod", "pom.xml", "build.gradle")
_ADVANTAGE = 1.5


def _current(project: Project) -> str | None:
    folder = project.folder
    while inside := below(project.root, folder):
        if any(os.path.exists(os.path.join(folder, name)) for name in _MANIFESTS):
            return inside
        folder = os.path.dirname(folder)
    return below(project.root, project.folder)


def own_first(project: Project, hits: list[Hit]) -> list[Hit]:
    if package := _current(project):
        for hit in hits:
            source = hit.passage.turn if hit.passage else hit.memory
            places = source.files or [source.folder or ""]
            if hit.score > 0 and any(f"{place}/".startswith(package + "/") for place in places):
                hit.score *= _ADVANTAGE
    return sorted(hits, key=lambda hit: hit.score, reverse=True)
