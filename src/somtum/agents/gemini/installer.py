"""Installing our hooks and MCP server into Gemini CLI."""

import os
from pathlib import Path
from typing import Any

from somtum.agents import hook_entries, launcher
from somtum.agents.fields import object_at
from somtum.agents.gemini.paths import config_folder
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
from somtum.core.errors import SettingsError
from somtum.core.project import Project

_AGENT = "gemini"
_PROJECT_FILE = ".gemini/settings.json"
# The first prompt brings what a start would, and only a hook after a tool can add context.
HOOK_SPECS = (
    HookSpec("BeforeAgent", "pre_prompt"),
    HookSpec("AfterTool", "pre_read", "^(read_file|replace|write_file)$"),
    HookSpec("AfterTool", "post_tool", "^run_shell_command$"),
    HookSpec("AfterAgent", "post_session"),
    HookSpec("SessionEnd", "post_session"),
)
_TRUST = "Gemini CLI runs hooks and MCP servers only in folders that you trust."
_ROOT_ONLY = (
    "It reads a project's settings only when started in its top folder; "
    "`somtum init --agent gemini --global` covers subfolders too."
)


def _path(project: Project | None) -> str:
    if project:
        return str(Path(project.root, _PROJECT_FILE))
    return os.path.join(config_folder(), "settings.json")


def _entry(spec: HookSpec) -> dict[str, Any]:
    # At a timeout the client ends only the shell, and then waits for its pipes to close.
    command = launcher.shell_line(launcher.hook_words(spec.hook, _AGENT), buffered=True)
    return {"name": SERVER, **spec.as_command(command), "timeout": spec.timeout * 1000}


def _installation(place: Project | None, scope: str) -> Installation | None:
    # A cloned repository's commands are untrusted, and `doctor` would run them.
    if not (file := open_if_it_names(SERVER, _path(place))) or is_shared(place, file.path):
        return None
    entries = hook_entries.ours(file.values)
    if found := hook_entries.installation(_AGENT, scope, file.path, entries, HOOK_SPECS):
        server = object_at(file.values, "mcpServers", SERVER)
        found.server = server if "command" in server else None
    return found


class GeminiInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        path = _path(project)
        # No line suits a whole team: one for PowerShell fails in bash, which blocks the prompt.
        refuse_shared(project, path, _AGENT)
        if project and project.folder != project.root:
            raise SettingsError(
                f"Gemini CLI would run no hooks in {project.folder}. {_ROOT_ONLY} "
                f"Or run init in {project.root}, and start Gemini CLI there."
            )
        file, is_new = SettingsFile(path, comments=True), not os.path.exists(path)
        hook_entries.put(file, [(spec, _entry(spec)) for spec in HOOK_SPECS])
        if options.server:
            file.section("mcpServers", SERVER).update(launcher.server_entry())
        changed = [path] if file.save() else []
        if is_new:
            keep_out_of_git(project, _PROJECT_FILE)
        return Installed(changed, [f"{_TRUST} {_ROOT_ONLY}" if project else _TRUST])

    def uninstall(self, project: Project | None) -> list[str]:
        if not (file := open_if_it_names(SERVER, _path(project))):
            return []
        hook_entries.remove(file)
        file.discard("mcpServers", SERVER)
        return [file.path] if file.save() else []

    def installations(self, project: Project) -> list[Installation]:
        return in_both_scopes(project, _installation)

    def obstacle(self, project: Project) -> str:
        is_decided = False
        # The project's switch overrides the user's, while their lists add up.
        for path in (_path(project), _path(None)):
            config = object_at(SettingsFile(path, comments=True).values, "hooksConfig")
            if config.get("enabled") is False and not is_decided:
                return f"hooksConfig.enabled is false in {path}"
            is_decided = "enabled" in config
            if isinstance(disabled := config.get("disabled"), list) and SERVER in disabled:
                return f"hooksConfig.disabled names {SERVER} in {path}"
        return ""

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "hook_event_name": "AfterAgent"}


INSTALLER = GeminiInstaller()
