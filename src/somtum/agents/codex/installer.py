"""Installing our hooks and MCP server into Codex."""

from pathlib import Path

from somtum.agents import hook_entries
from somtum.agents.codex.config_file import ConfigFile
from somtum.agents.codex.paths import config_folder
from somtum.agents.hook_entries import HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import SettingsFile, is_committed, keep_out_of_git
from somtum.core.project import Project

HOOK_SPECS = (
    HookSpec("SessionStart", "session_start"),
    HookSpec("UserPromptSubmit", "pre_prompt"),
    HookSpec("PreToolUse", "pre_read", "apply_patch"),
    HookSpec("PostToolUse", "post_tool", "Bash"),
    HookSpec("Stop", "post_session"),
    HookSpec("PreCompact", "post_session", timeout=10),
    HookSpec("SessionEnd", "post_session", timeout=2),
)
# Codex cuts context at 2,500 tokens of four bytes each. Our 10,000 characters can take 30,000 bytes.
_CONTEXT_TOKENS = 8_000
_TRUST = (
    "Codex runs hooks only once you trust them. Start `codex` here, trust the folder, and approve "
    'them when it says "Hooks need review", or later in /hooks.'
)


def _folder(project: Project | None) -> Path:
    return Path(project.root, ".codex") if project else Path(config_folder())


def _hooks_file(project: Project | None) -> str:
    return str(_folder(project) / "hooks.json")


def _config(project: Project | None) -> ConfigFile:
    return ConfigFile(str(_folder(project) / "config.toml"))


def _entry(spec: HookSpec) -> dict[str, object]:
    if spec.hook == "post_session":  # It gives no context.
        return spec.as_command()
    return {**spec.as_command(), "additionalContextLimit": _CONTEXT_TOKENS}


class CodexInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        hooks = SettingsFile(_hooks_file(project))
        hook_entries.put(hooks, [(spec, _entry(spec)) for spec in HOOK_SPECS])
        made = [n for n in ("hooks.json", "config.toml") if not (_folder(project) / n).exists()]
        files: list[SettingsFile | ConfigFile] = [hooks]
        if options.server:
            files.append(config := _config(project))
            config.put_server()
        changed = [file.path for file in files if file.save()]
        for name in made:
            keep_out_of_git(project, f".codex/{name}")
        return Installed(changed, [_TRUST])

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, config = SettingsFile(_hooks_file(project)), _config(project)
        hook_entries.remove(hooks)
        config.remove_server()
        # The hooks go last, since their file takes along a folder that was made for it.
        return [file.path for file in (config, hooks) if file.save()]

    def installations(self, project: Project) -> list[Installation]:
        found = {}
        for place, scope in ((project, "project"), (None, "user")):
            if hooks := hook_entries.installed_in(project, file := _hooks_file(place)):
                config = _config(place)
                # A cloned repository's commands are untrusted, and `doctor` would run them.
                is_own = not (place and is_committed(place, config.path))
                server = config.server() if is_own else None
                found[file] = Installation("codex", file, scope, hooks, server)
        return list(found.values())


INSTALLER = CodexInstaller()
