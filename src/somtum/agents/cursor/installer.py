"""Installing our hooks and MCP server into Cursor."""

from pathlib import Path
from typing import Any

from somtum.agents import hook_entries, launcher
from somtum.agents.cursor.paths import config_folder
from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.hook_entries import SERVER, HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions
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
    return {
        "command": launcher.grouped(launcher.hook_command(spec.hook, _AGENT)),
        **({"matcher": spec.matcher} if spec.matcher else {}),
        "timeout": spec.timeout,
    }


def _ours(file: SettingsFile) -> list[tuple[str, dict[str, Any]]]:
    hooks = object_at(file.values, "hooks")
    entries = ((event, entry) for event in hooks for entry in objects_at(hooks, event))
    return [(event, entry) for event, entry in entries if hook_entries.is_ours(entry)]


def _remove_hooks(file: SettingsFile) -> None:
    for event, entry in _ours(file):
        hooks = file.values["hooks"]
        hooks[event].remove(entry)
        if not hooks[event]:
            del hooks[event]
        if not hooks:
            del file.values["hooks"]


def _put_hooks(file: SettingsFile) -> None:
    wanted, present = [(spec.event, _entry(spec)) for spec in HOOK_SPECS], _ours(file)
    if len(present) == len(wanted) and all(each in present for each in wanted):
        return
    _remove_hooks(file)
    file.values.setdefault("version", 1)
    for event, entry in wanted:
        entries = file.section("hooks").setdefault(event, [])
        if not isinstance(entries, list):
            raise file.invalid(f"hooks.{event} must be a list")
        entries.append(entry)


class CursorInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        names = [_HOOKS, _SERVERS] if options.server else [_HOOKS]
        for name in names:
            refuse_shared(project, _path(project, name), _AGENT)
        made = [name for name in names if not _path(project, name).exists()]
        files = {name: SettingsFile(str(_path(project, name)), comments=True) for name in names}
        _put_hooks(files[_HOOKS])
        if options.server:
            files[_SERVERS].section("mcpServers", SERVER).update(launcher.server_entry())
        changed = [file.path for file in files.values() if file.save()]
        for name in made:
            keep_out_of_git(project, f".cursor/{name}")
        return Installed(changed, [_NOT_RUN])

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, servers = _if_ours(project, _HOOKS), _if_ours(project, _SERVERS)
        if hooks and _ours(hooks):
            _remove_hooks(hooks)
            if hooks.values == {"version": 1} and hooks.began_blank():
                hooks.values.clear()
        if servers and SERVER in (known := object_at(servers.values, "mcpServers")):
            del known[SERVER]
            if not known:
                del servers.values["mcpServers"]
        return [file.path for file in (servers, hooks) if file and file.save()]

    def installations(self, project: Project) -> list[Installation]:
        found = {}
        for place, scope in ((project, "project"), (None, "user")):
            if not (file := _if_ours(place, _HOOKS)) or not (entries := _ours(file)):
                continue
            commands = [text_at(entry, "command") for _, entry in entries]
            is_deaf = any(command.endswith("|| true") for command in commands)
            hooks: list[tuple[str, str | None]] = [
                (launcher.hook_name(command), command) for command in commands
            ]
            servers = _if_ours(place, _SERVERS)
            server = object_at(object_at(servers.values, "mcpServers"), SERVER) if servers else {}
            found[file.path] = Installation(
                _AGENT,
                file.path,
                scope,
                hooks,
                server if "command" in server else None,
                problem=_DEAF if is_deaf else hook_entries.missing(dict(entries), HOOK_SPECS),
            )
        return list(found.values())

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "hook_event_name": "stop"}


INSTALLER = CursorInstaller()
