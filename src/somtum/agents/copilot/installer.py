"""Installing our hooks and MCP server into Copilot CLI."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.agents import hook_entries, launcher
from somtum.agents.claude_code import installer as claude_code
from somtum.agents.copilot import tool_fields
from somtum.agents.copilot.paths import PROJECT_SERVERS
from somtum.agents.copilot_presence import PROJECT_HOOKS, config_folder
from somtum.agents.fields import object_at
from somtum.agents.hook_entries import SERVER, HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions, in_both_scopes
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import SettingsFile, is_shared, keep_out_of_git, refuse_shared
from somtum.core.project import Project

_AGENT = "copilot"
# Either can add to a prompt. There is no start hook: the first prompt brings what it would.
_TRANSFORMED, _SUBMITTED = "userPromptTransformed", "userPromptSubmitted"
_OTHER_HOOKS = (
    HookSpec("subagentStart", "subagent_start"),
    HookSpec("preToolUse", "pre_read", "|".join(("view", *tool_fields.EDITORS))),
    HookSpec("postToolUse", "post_tool", "|".join(tool_fields.SHELLS + tool_fields.SHELL_READERS)),
    HookSpec("agentStop", "post_session"),
    HookSpec("preCompact", "post_session", timeout=10),
    HookSpec("sessionEnd", "post_session"),
)
_TRUST = "Copilot CLI runs a project's hooks only in a folder that you trust. It asks at its start."


def _hooks_file(project: Project | None) -> str:
    if project:
        return os.path.join(project.root, *PROJECT_HOOKS.split("/"))
    return os.path.join(config_folder(), "hooks", "somtum.json")


def _servers_file(project: Project | None) -> str:
    if project:
        return os.path.join(project.root, *PROJECT_SERVERS.split("/"))
    return os.path.join(config_folder(), "mcp-config.json")


def _entry(spec: HookSpec) -> dict[str, Any]:
    line = launcher.shell_line(launcher.hook_words(spec.hook, _AGENT), buffered=True)
    shell = "powershell" if launcher.WINDOWS else "bash"
    return spec.with_matcher({"type": "command", shell: line, "timeoutSec": spec.timeout})


def _settings_files(project: Project | None) -> list[str]:
    """The strongest first."""
    names = ("settings.local.json", "settings.json")
    own = [os.path.join(project.root, ".github", "copilot", n) for n in names] if project else []
    return [*own, os.path.join(config_folder(), "settings.json")]


def _prompt_event(project: Project | None) -> str:
    """Of several replies to one prompt event only the last counts, so ours must not meet the user's."""
    files = [Path(each) for each in _settings_files(project)]
    for ours in (Path(_hooks_file(scope)) for scope in (project, None)):
        files += (each for each in ours.parent.glob("*.json") if each != ours)
    for file in files:
        with suppress(OSError):
            if _TRANSFORMED.lower().encode() in file.read_bytes().lower():
                return _SUBMITTED
    return _TRANSFORMED


def _hook_specs(prompt_event: str) -> tuple[HookSpec, ...]:
    return (HookSpec(prompt_event, "pre_prompt"), *_OTHER_HOOKS)


def _servers_at(values: dict[str, Any]) -> tuple[str, ...]:
    """A project's file may list its servers at the top, with no `mcpServers` around them."""
    is_bare = any({"command", "url"} & object_at(values, name).keys() for name in values)
    return () if is_bare and "mcpServers" not in values else ("mcpServers",)


def _put_server(file: SettingsFile) -> None:
    servers = file.section(*_servers_at(file.values))
    known = object_at(servers, SERVER)
    servers[SERVER] = {"type": "local", "tools": ["*"], **known, **launcher.server_entry()}


def _why_no_server(project: Project) -> str:
    if os.path.exists(os.path.join(project.root, ".mcp.json")):
        return f"it reads .mcp.json here in place of {PROJECT_SERVERS}"
    return f"{PROJECT_SERVERS} is in git" if is_shared(project, _servers_file(project)) else ""


def _read(path: str) -> dict[str, Any]:
    return SettingsFile(path, comments=True).values


def _installation(place: Project | None, scope: str) -> Installation | None:
    # A cloned repository's commands are a stranger's, and `doctor` would run them.
    if is_shared(place, file := _hooks_file(place)):
        return None
    entries = hook_entries.ours(_read(file), flat=True)
    specs = _hook_specs(_SUBMITTED if _SUBMITTED in dict(entries) else _TRANSFORMED)
    if found := hook_entries.installation(_AGENT, scope, file, entries, specs):
        servers = _read(_servers_file(None if place and _why_no_server(place) else place))
        found.server = object_at(servers, *_servers_at(servers), SERVER) or None
    return found


class CopilotInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        refuse_shared(project, _hooks_file(project), _AGENT)
        notes = [_TRUST] if project else []
        # Every file is read before any is written, so a bad one leaves all untouched.
        files = [hooks := SettingsFile(_hooks_file(project))]
        hooks.values.setdefault("version", 1)
        specs = _hook_specs(_prompt_event(project))
        hook_entries.put(hooks, [(spec, _entry(spec)) for spec in specs], flat=True)
        if options.server:
            if reason := _why_no_server(project) if project else "":
                notes.append(
                    f"Copilot CLI gets the MCP server from your own settings, since {reason}. "
                    "`somtum uninstall --agent copilot --global` removes it."
                )
            files.append(SettingsFile(_servers_file(None if reason else project), comments=True))
            _put_server(files[1])
        if not project and (folders := claude_code.projects_that_harm_copilot()):
            notes.append(
                "Copilot CLI also reads a project's Claude Code hooks, and Somtum's do not suit it "
                f"yet in {', '.join(folders)}. Run `somtum doctor --fix` there."
            )
        is_new = not os.path.exists(_servers_file(project))
        adapted = claude_code.make_readable_for_copilot(project) if project else Installed([])
        changed = [file.path for file in files if file.save()]
        keep_out_of_git(project, PROJECT_HOOKS)
        if is_new and _servers_file(project) in changed:
            keep_out_of_git(project, PROJECT_SERVERS)
        return Installed(changed + adapted.changed_files, notes + adapted.notes)

    def uninstall(self, project: Project | None) -> list[str]:
        files = []
        if not is_shared(project, _hooks_file(project)):
            files.append(hooks := SettingsFile(_hooks_file(project)))
            # The file is ours, but the user may have added to it.
            hook_entries.remove(hooks, flat=True)
            if hooks.values in ({"version": 1}, {"version": 1, "hooks": {}}):
                hooks.values.clear()
        if not is_shared(project, _servers_file(project)):
            files.append(servers := SettingsFile(_servers_file(project), comments=True))
            servers.discard(*_servers_at(servers.values), SERVER)
        changed = [file.path for file in files if file.save()]
        if changed and project:
            with suppress(OSError):  # It goes only if it is empty.
                os.rmdir(os.path.join(project.root, ".github"))
        return changed

    def installations(self, project: Project) -> list[Installation]:
        return in_both_scopes(project, _installation)

    def obstacle(self, project: Project) -> str:
        ours = [each.file for each in self.installations(project)]
        for file in (*ours, *_settings_files(project)):
            if (disabled := _read(file).get("disableAllHooks")) is not None:
                return f"disableAllHooks is set in {file}" if disabled else ""
        return ""

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {
            **{name: value for name, value in fields.items() if name != "hook_event_name"},
            "sessionId": fields["session_id"],
            "transcriptPath": fields["transcript_path"],
            "stopReason": "end_turn",
        }


INSTALLER = CopilotInstaller()
