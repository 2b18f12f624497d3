"""Installing our hooks, MCP server and slash commands into Claude Code."""

import os
import re
import subprocess
from contextlib import suppress
from pathlib import Path

from somtum.agents import copilot_presence, hook_entries, launcher
from somtum.agents.claude_code import paths, slash_commands
from somtum.agents.fields import object_at
from somtum.agents.hook_entries import SERVER, HookSpec
from somtum.agents.installation import PLUGIN, Installation, Installed, InstallOptions
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import SettingsFile, is_shared, keep_out_of_git
from somtum.core import programs
from somtum.core.config.loader import read_object
from somtum.core.errors import SettingsError
from somtum.core.project import Project, locate

_AGENT = "claude-code"
_FILE_FIELDS = ("file_path", "notebook_path", "offset", "limit", "pages")
# A resident hook cannot run at launch or at exit, and capture belongs to the worker.
HOOK_SPECS = (
    HookSpec("SessionStart", "session_start"),
    HookSpec("UserPromptSubmit", "pre_prompt", fields=("prompt", "prompt_id")),
    HookSpec("SubagentStart", "subagent_start", fields=("agent_type",)),
    HookSpec(
        "PreToolUse",
        "pre_read",
        "Read|Edit|MultiEdit|Write|NotebookEdit",
        ("tool_name", "tool_use_id", *(f"tool_input.{field}" for field in _FILE_FIELDS)),
    ),
    HookSpec("PostToolUseFailure", "post_tool", "Bash|PowerShell", ("error", "is_interrupt")),
    HookSpec("Stop", "post_session"),
    HookSpec("PreCompact", "post_session", timeout=10),
    HookSpec("SessionEnd", "post_session", timeout=2),
)
# `pytest | tail` never fails by its status. Watching every command is cheap only when resident.
_PIPED_FAILURES = HookSpec(
    "PostToolUse", "post_tool", "Bash", ("tool_input.command", "tool_response.stdout")
)
_FIRST_WITH_RESIDENT_HOOKS = (2, 1, 118)
_FOR_COPILOT = (
    "Claude Code gets command hooks here. Copilot CLI reads the same settings, "
    "and a resident hook would make it skip your own hooks in them."
)


def _client_is_too_old() -> bool:
    """False too where there is no client to ask."""
    if not (client := programs.find("claude")):
        return False
    try:
        said = subprocess.run(
            [client, "--version"], capture_output=True, stdin=subprocess.DEVNULL, timeout=10
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    version = re.search(rb"(\d+)\.(\d+)\.(\d+)", said)
    return bool(version and tuple(map(int, version.groups())) < _FIRST_WITH_RESIDENT_HOOKS)


def _server_at(project: Project | None) -> tuple[str, ...]:
    """The keys of our server in the state file."""
    scope = ("projects", Path(project.main_root).as_posix()) if project else ()
    return (*scope, "mcpServers", SERVER)


def _hooks_file(project: Project | None) -> str:
    return paths.local_file(project) if project else paths.user_file()


def _files_of_the_original(project: Project) -> list[SettingsFile]:
    """The original Somtum wrote to these two. One that the team shares through git is left alone."""
    return [
        SettingsFile(file)
        for file in (paths.shared_file(project), os.path.join(project.root, ".mcp.json"))
        if file != paths.user_file() and not is_shared(project, file)
    ]


def _has_plugin(project: Project) -> bool:
    chosen: dict[str, bool] = {}
    for file in paths.settings_files(project):
        chosen |= object_at(read_object(file), "enabledPlugins")
    return any(enabled and name.startswith("somtum@") for name, enabled in chosen.items())


def _copilot_reads_hooks(project: Project | None) -> bool:
    """It loads a project's hooks, but not the user's, and drops a file that has a resident one."""
    if not project:
        return False
    signs = (
        copilot_presence.config_folder(),
        os.path.join(project.root, copilot_presence.PROJECT_HOOKS),
    )
    return any(map(os.path.exists, signs)) or bool(programs.find("copilot"))


def _harm_to_copilot(installation: Installation) -> str:
    if installation.is_resident:
        return "its resident hooks make Copilot CLI skip your own hooks in that file"
    if any(line and launcher.unguarded(line) == line for _, line in installation.hooks):
        return "Copilot CLI runs these hooks too, and would deny its tools if Somtum were moved"
    return ""


def projects_that_harm_copilot() -> list[str]:
    """The folders where `init` ran before Copilot came, as far as Claude Code's state names them."""
    found = []
    # Claude Code's broken settings are no reason to refuse another agent.
    with suppress(SettingsError):
        folders = object_at(read_object(paths.state_file()), "projects")
        for folder in folders:
            if SERVER in object_at(folders, folder, "mcpServers"):
                file = _hooks_file(project := locate(folder))
                installation = hook_entries.installation_in(project, _AGENT, "project", file)
                if installation and _harm_to_copilot(installation):
                    found.append(folder)
    return found


def make_readable_for_copilot(project: Project) -> Installed:
    """Turn the project's hooks, if it has ours, into command lines that cannot fail."""
    hooks = SettingsFile(_hooks_file(project))
    if not hook_entries.ours(hooks.values) or is_shared(project, hooks.path):
        return Installed([])
    hook_entries.put(hooks, [(spec, spec.as_claude_command(True)) for spec in HOOK_SPECS])
    return Installed([hooks.path], [_FOR_COPILOT]) if hooks.save() else Installed([])


def _entry(spec: HookSpec, resident: bool, needs_line: bool) -> dict[str, object]:
    return spec.as_resident() if resident and spec.fields else spec.as_claude_command(needs_line)


class ClaudeInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        notes, resident = [], options.resident and options.server
        has_copilot = _copilot_reads_hooks(project)
        if resident and has_copilot:
            resident = False
            notes.append(_FOR_COPILOT)
        elif resident and _client_is_too_old():
            resident = False
            notes.append(
                "This Claude Code is too old for resident hooks, so it gets command hooks."
            )
        needs_line = has_copilot or (launcher.WINDOWS and _client_is_too_old())
        # Both files are read before either is written, so a bad one leaves both untouched.
        hooks = SettingsFile(_hooks_file(project))
        state = SettingsFile(paths.state_file()) if options.server else None
        specs = (*HOOK_SPECS, _PIPED_FAILURES) if resident else HOOK_SPECS
        hook_entries.put(hooks, [(spec, _entry(spec, resident, needs_line)) for spec in specs])
        if state:
            *outer, name = _server_at(project)
            known = object_at(state.values, *outer, name)
            state.section(*outer)[name] = {"type": "stdio", **known, **launcher.server_entry()}
        changed = [file.path for file in (state, hooks) if file and file.save()]
        keep_out_of_git(project, ".claude/settings.local.json")
        if not options.server:
            notes.append("The /somtum commands need the MCP server, so they were not installed.")
            return Installed(changed, notes)
        commands = slash_commands.install(project)
        return Installed(changed + commands.changed_files, notes + commands.notes)

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, state = SettingsFile(_hooks_file(project)), SettingsFile(paths.state_file())
        others = _files_of_the_original(project) if project else []
        for file in (hooks, *others):
            hook_entries.remove(file)
            object_at(file.values, "mcpServers").pop(SERVER, None)
        state.discard(*_server_at(project))
        changed = [file.path for file in (hooks, state, *others) if file.save()]
        return changed + slash_commands.uninstall(project)

    def installations(self, project: Project) -> list[Installation]:
        state = read_object(paths.state_file())
        server = object_at(state, *_server_at(project)) or object_at(state, *_server_at(None))
        scopes = {_hooks_file(project): "project", _hooks_file(None): "user"}
        found = []
        for file in paths.settings_files(project):
            scope, specs = scopes.get(file, "other"), HOOK_SPECS if file in scopes else ()
            if each := hook_entries.installation_in(project, _AGENT, scope, file, specs):
                each.server = server or None
                if scope == "project" and _copilot_reads_hooks(project):
                    each.problem = _harm_to_copilot(each) or each.problem
                if server and file in scopes:
                    place = project if scope == "project" else None
                    each.missing_commands = slash_commands.missing(place)
                found.append(each)
        if _has_plugin(project):
            hooks = [(spec.hook, f"somtum hook {spec.hook}") for spec in HOOK_SPECS]
            found.append(Installation(_AGENT, PLUGIN, "other", [*hooks]))
        return found

    def obstacle(self, project: Project) -> str:
        for file in reversed(paths.settings_files(project)):
            if (disabled := read_object(file).get("disableAllHooks")) is not None:
                return f"disableAllHooks is set in {file}" if disabled else ""
        return ""


INSTALLER = ClaudeInstaller()
