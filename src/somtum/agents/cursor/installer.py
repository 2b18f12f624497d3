"""Installing our hooks and MCP server into Cursor."""

from pathlib import Path
from typing import Any

from somtum.agents import hook_entries, launcher
from somtum.agents.cursor.paths import config_folder
from somtum.agents.fields import object_at
from somtum.agents.hook_entries import SERVER, HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions, in_both_scopes
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import (
    SettingsFile,
    is_shared,
    keep_out_of_git,
    open_if_it_names,
    refuse_shared,
)
from somtum.core.project import Project

_AGENT = "cursor"
_HOOKS, _SERVERS = "hooks.json", "mcp.json"
# None is a permission hook, whose unexpected output would block the tool.
HOOK_SPECS = (
    HookSpec("sessionStart", "session_start"),
    HookSpec("beforeSubmitPrompt", "pre_prompt"),
    HookSpec("postToolUse", "pre_read", "Read|Write"),
    HookSpec("postToolUse", "post_tool", "Shell"),
    HookSpec("postToolUseFailure", "post_tool", "Shell"),
    HookSpec("stop", "post_session"),
    HookSpec("preCompact", "post_session", timeout=10),
    HookSpec("sessionEnd", "post_session"),
)
_DEAF = "Cursor's payload does not reach these hooks"
_NOT_RUN = "Support for Cursor follows its documentation, and has not been tried in Cursor itself."


def _path(project: Project | None, name: str) -> Path:
    return Path(project.root, ".cursor", name) if project else Path(config_folder(), name)


def _if_ours(project: Project | None, name: str) -> SettingsFile | None:
    """A file in git is the team's, and untrusted."""
    path = _path(project, name)
    return None if is_shared(project, path) else open_if_it_names(SERVER, path)


def _entry(spec: HookSpec) -> dict[str, Any]:
    command = launcher.grouped(launcher.hook_command(spec.hook, _AGENT))
    return spec.with_matcher({"command": command, "timeout": spec.timeout})


def _installation(place: Project | None, scope: str) -> Installation | None:
    if not (file := _if_ours(place, _HOOKS)):
        return None
    entries = hook_entries.ours(file.values, flat=True)
    if found := hook_entries.installation(_AGENT, scope, file.path, entries, HOOK_SPECS):
        if any(line and line.endswith("|| true") for _, line in found.hooks):
            found.problem = _DEAF
        servers = _if_ours(place, _SERVERS)
        server = object_at(servers.values, "mcpServers", SERVER) if servers else {}
        found.server = server if "command" in server else None
    return found


class CursorInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        names = [_HOOKS, _SERVERS] if options.server else [_HOOKS]
        for name in names:
            refuse_shared(project, _path(project, name), _AGENT)
        made = [name for name in names if not _path(project, name).exists()]
        files = {name: SettingsFile(str(_path(project, name)), comments=True) for name in names}
        files[_HOOKS].values.setdefault("version", 1)
        hook_entries.put(files[_HOOKS], [(spec, _entry(spec)) for spec in HOOK_SPECS], flat=True)
        if options.server:
            files[_SERVERS].section("mcpServers", SERVER).update(launcher.server_entry())
        changed = [file.path for file in files.values() if file.save()]
        for name in made:
            keep_out_of_git(project, f".cursor/{name}")
        return Installed(changed, [_NOT_RUN])

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, servers = _if_ours(project, _HOOKS), _if_ours(project, _SERVERS)
        if hooks and hook_entries.ours(hooks.values, flat=True):
            hook_entries.remove(hooks, flat=True)
            if hooks.values == {"version": 1} and hooks.began_blank():
                hooks.values.clear()
        if servers:
            servers.discard("mcpServers", SERVER)
        return [file.path for file in (servers, hooks) if file and file.save()]

    def installations(self, project: Project) -> list[Installation]:
        return in_both_scopes(project, _installation)

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "hook_event_name": "stop"}


INSTALLER = CursorInstaller()
