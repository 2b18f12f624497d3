"""Wiring Claude Code: its hooks, and our MCP server."""

import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Any

from somtum.agents import hook_entries, launcher
from somtum.agents.claude_code import paths
from somtum.agents.hook_entries import SERVER, Wire
from somtum.agents.settings_file import SettingsFile, is_committed, keep_out_of_git
from somtum.core.project import Project

_FILE_FIELDS = ("file_path", "notebook_path", "offset", "limit", "pages")
# A resident hook cannot run at launch or at exit, and capture belongs to the worker.
WIRES = (
    Wire("SessionStart", "session_start"),
    Wire("UserPromptSubmit", "pre_prompt", fields=("prompt", "prompt_id")),
    Wire("SubagentStart", "subagent_start", fields=("agent_type",)),
    Wire(
        "PreToolUse",
        "pre_read",
        "Read|Edit|MultiEdit|Write|NotebookEdit",
        ("tool_name", "tool_use_id", *(f"tool_input.{field}" for field in _FILE_FIELDS)),
    ),
    Wire("PostToolUseFailure", "post_tool", "Bash|PowerShell", ("error", "is_interrupt")),
    Wire("Stop", "post_session"),
    Wire("PreCompact", "post_session", timeout=10),
    Wire("SessionEnd", "post_session", timeout=2),
)
# `pytest | tail` never fails by its status. Watching every command is cheap only when resident.
PIPED_FAILURES = Wire(
    "PostToolUse", "post_tool", "Bash", ("tool_input.command", "tool_response.stdout")
)
_FIRST_WITH_RESIDENT_HOOKS = (2, 1, 118)


def client_is_too_old() -> bool:
    """False too where there is no client to ask."""
    if not (client := shutil.which("claude")):
        return False
    try:
        said = subprocess.run(
            [client, "--version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=10
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", said)
    return bool(version and tuple(map(int, version.groups())) < _FIRST_WITH_RESIDENT_HOOKS)


def _servers_at(project: Project | None) -> tuple[str, ...]:
    return (
        ("projects", Path(project.main_root).as_posix(), "mcpServers")
        if project
        else ("mcpServers",)
    )


def registered_server(values: dict[str, Any], project: Project | None) -> dict[str, Any] | None:
    found: Any = values
    for key in (*_servers_at(project), SERVER):
        found = found.get(key) if isinstance(found, dict) else None
    return found if isinstance(found, dict) else None


def hooks_file(project: Project | None) -> str:
    return paths.local_file(project) if project else paths.user_file()


def install(project: Project | None, *, resident: bool, server: bool) -> list[str]:
    """Wire one project, or with None every project. Returns the files that changed."""
    # Both files are read before either is written, so a bad one leaves both untouched.
    hooks = SettingsFile(hooks_file(project))
    state = SettingsFile(paths.state_file()) if server else None
    hook_entries.put(
        hooks,
        [
            (wire, wire.as_resident() if resident and wire.fields else wire.as_command())
            for wire in (*WIRES, *[PIPED_FAILURES] * resident)
        ],
    )
    if state:
        known = registered_server(state.values, project) or {}
        state.section(*_servers_at(project))[SERVER] = {
            "type": "stdio",
            **known,
            **launcher.server_entry(),
        }
    changed = [file.path for file in (state, hooks) if file and file.save()]
    if project:
        keep_out_of_git(project, ".claude/settings.local.json")
    return changed


def uninstall(project: Project | None) -> list[str]:
    """Returns the files that changed. One that the team shares through git is left alone."""
    names = [hooks_file(project), paths.state_file()]
    if project:
        originals = (paths.shared_file(project), os.path.join(project.root, ".mcp.json"))
        own = (file for file in originals if file != paths.user_file())
        names += [file for file in own if os.path.exists(file) and not is_committed(project, file)]
    files = [SettingsFile(path) for path in names]
    for file in files:
        hook_entries.remove(file)
        scope = project if file is files[1] else None
        if registered_server(file.values, scope):
            keys = _servers_at(scope)
            del file.section(*keys)[SERVER]
            while keys and not file.section(*keys) and file is files[1]:
                *above, last = keys
                del file.section(*above)[last]
                keys = tuple(above)
    return [file.path for file in files if file.save()]
