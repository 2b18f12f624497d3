"""Installing our hooks and MCP server into Copilot CLI."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.agents import launcher
from somtum.agents.claude_code import installer as claude_code
from somtum.agents.copilot import tool_fields
from somtum.agents.copilot.paths import PROJECT_SERVERS
from somtum.agents.copilot_presence import PROJECT_HOOKS, config_folder
from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.hook_entries import SERVER, HookSpec, missing
from somtum.agents.installation import Installation, Installed, InstallOptions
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
    return {
        "type": "command",
        **({"matcher": spec.matcher} if spec.matcher else {}),
        "powershell" if launcher.WINDOWS else "bash": line,
        "timeoutSec": spec.timeout,
    }


def _our_command(entry: dict[str, Any]) -> str:
    command = text_at(entry, "bash") or text_at(entry, "powershell")
    return command if launcher.is_our_command(command) else ""


def _remove_hooks(file: SettingsFile) -> None:
    """The file is ours, but the user may have added to it."""
    events = object_at(file.values, "hooks")
    for event in list(events):
        entries = objects_at(events, event)
        if any(map(_our_command, entries)):
            events[event] = [entry for entry in entries if not _our_command(entry)]
            if not events[event]:
                del events[event]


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


def _put_hooks(file: SettingsFile, project: Project | None) -> None:
    _remove_hooks(file)
    file.values.setdefault("version", 1)
    for spec in (HookSpec(_prompt_event(project), "pre_prompt"), *_OTHER_HOOKS):
        entries = file.section("hooks").setdefault(spec.event, [])
        if not isinstance(entries, list):
            raise file.invalid(f"hooks.{spec.event} must be a list")
        entries.append(_entry(spec))


def _servers(values: dict[str, Any]) -> dict[str, Any]:
    """A project's file may list its servers at the top, with no `mcpServers` around them."""
    is_bare = any({"command", "url"} & object_at(values, name).keys() for name in values)
    return values if is_bare and "mcpServers" not in values else object_at(values, "mcpServers")


def _put_server(file: SettingsFile) -> None:
    servers = _servers(file.values) or file.section("mcpServers")
    known = object_at(servers, SERVER)
    servers[SERVER] = {"type": "local", "tools": ["*"], **known, **launcher.server_entry()}


def _why_no_server(project: Project) -> str:
    if os.path.exists(os.path.join(project.root, ".mcp.json")):
        return f"it reads .mcp.json here in place of {PROJECT_SERVERS}"
    return f"{PROJECT_SERVERS} is in git" if is_shared(project, _servers_file(project)) else ""


def _read(path: str) -> dict[str, Any]:
    return SettingsFile(path, comments=True).values


class CopilotInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        refuse_shared(project, _hooks_file(project), _AGENT)
        notes = [_TRUST] if project else []
        # Every file is read before any is written, so a bad one leaves all untouched.
        files = [SettingsFile(_hooks_file(project))]
        _put_hooks(files[0], project)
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
            _remove_hooks(hooks)
            if hooks.values == {"version": 1, "hooks": {}}:
                hooks.values.clear()
        if not is_shared(project, _servers_file(project)):
            files.append(servers := SettingsFile(_servers_file(project), comments=True))
            if _servers(servers.values).pop(SERVER, None) and not _servers(servers.values):
                servers.values.pop("mcpServers", None)
        changed = [file.path for file in files if file.save()]
        if changed and project:
            with suppress(OSError):  # It goes only if it is empty.
                os.rmdir(os.path.join(project.root, ".github"))
        return changed

    def installations(self, project: Project) -> list[Installation]:
        found = []
        for scope in (project, None):
            # A cloned repository's commands are a stranger's, and `doctor` would run them.
            if is_shared(scope, file := _hooks_file(scope)):
                continue
            events = object_at(_read(file), "hooks")
            commands = (_our_command(each) for name in events for each in objects_at(events, name))
            if hooks := [(launcher.hook_name(each), each) for each in commands if each]:
                servers = _servers_file(None if scope and _why_no_server(scope) else scope)
                server = object_at(_servers(_read(servers)), SERVER)
                name = "project" if scope else "user"
                ours = [each for each in events if any(map(_our_command, objects_at(events, each)))]
                problem = missing(ours, _OTHER_HOOKS)
                found.append(
                    Installation(_AGENT, file, name, [*hooks], server or None, problem=problem)
                )
        return found

    def obstacle(self, project: Project) -> str:
        if not (found := self.installations(project)):
            return ""
        for file in (*(each.file for each in found), *_settings_files(project)):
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
