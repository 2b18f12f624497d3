"""Where Somtum is wired for a project, and wiring those places afresh."""

import re
from dataclasses import dataclass
from typing import Any

from somtum.agents import hook_entries
from somtum.agents.claude_code import installer as claude
from somtum.agents.claude_code import paths
from somtum.agents.codex import installer as codex
from somtum.agents.settings_file import is_committed
from somtum.core.config.loader import read_object
from somtum.core.project import Project

_PLUGIN = "the Claude Code plugin"


@dataclass
class Wiring:
    file: str
    # Each hook's name, and its entry.
    hooks: list[tuple[str, dict[str, Any]]]
    server: dict[str, Any] | None = None


def _hooks_in(project: Project, file: str) -> list[tuple[str, dict[str, Any]]]:
    entries = [entry for _, entry in hook_entries.ours(read_object(file))]
    if entries and file.startswith(project.root) and is_committed(project, file):
        # A cloned repository's commands are a stranger's: only the plain form is taken for ours.
        entries = [
            entry for entry in entries if re.fullmatch(r"somtum hook \w+", entry.get("command", ""))
        ]
    return [
        (
            entry["command"].split()[-1]
            if "command" in entry
            else str(entry.get("input", {}).get("hook")),
            entry,
        )
        for entry in entries
    ]


def _has_plugin(project: Project) -> bool:
    chosen: dict[str, bool] = {}
    for file in paths.settings_files(project):
        chosen |= read_object(file).get("enabledPlugins") or {}
    return any(enabled and name.startswith("somtum@") for name, enabled in chosen.items())


def wirings(project: Project) -> list[Wiring]:
    state = read_object(paths.state_file())
    server = claude.registered_server(state, project) or claude.registered_server(state, None)
    found = [
        Wiring(file, _hooks_in(project, file), server) for file in paths.settings_files(project)
    ]
    found += [
        Wiring(file, _hooks_in(project, file))
        for file in {codex.hooks_file(project), codex.hooks_file(None)}
    ]
    if _has_plugin(project):
        found.append(
            Wiring(
                _PLUGIN,
                [(wire.hook, {"command": f"somtum hook {wire.hook}"}) for wire in claude.WIRES],
            )
        )
    return [wiring for wiring in found if wiring.hooks]


def file_that_disables_hooks(project: Project) -> str | None:
    for file in reversed(paths.settings_files(project)):
        if (disabled := read_object(file).get("disableAllHooks")) is not None:
            return file if disabled else None
    return None


def renew(project: Project) -> None:
    """Point what `init` wrote at this installation, as it was chosen then; or wire the project."""
    found = {wiring.file: wiring for wiring in wirings(project)}
    for scope in (project, None):
        if wiring := found.get(claude.hooks_file(scope)):
            resident = any("command" not in entry for _, entry in wiring.hooks)
            claude.install(scope, resident=resident, server=resident or bool(wiring.server))
        if codex.hooks_file(scope) in found:
            codex.install(scope, server=True)
    if not found:
        claude.install(project, resident=not claude.client_is_too_old(), server=True)
