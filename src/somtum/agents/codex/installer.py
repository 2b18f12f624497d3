"""Installing our hooks and MCP server into Codex."""

import stat
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from somtum.agents import hook_entries, launcher
from somtum.agents.codex.paths import config_folder
from somtum.agents.hook_entries import SERVER, HookSpec
from somtum.agents.installation import Installation, Installed, InstallOptions
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import SettingsFile, keep_out_of_git
from somtum.core import home
from somtum.core.errors import SettingsError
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
_TRUST = (
    "Codex runs hooks only once you trust them. Start `codex` here, trust the folder, and approve "
    'them when it says "Hooks need review", or later in /hooks.'
)


def _folder(project: Project | None) -> Path:
    return Path(project.root, ".codex") if project else Path(config_folder())


def _hooks_file(project: Project | None) -> str:
    return str(_folder(project) / "hooks.json")


def _with_server(file: Path, wanted: bool) -> str | None:
    """The file's new text, comments and all; None if it needs no change."""
    try:
        before = file.read_bytes().decode("utf-8-sig") if file.exists() else ""
        document = tomlkit.parse(before)
        if wanted:
            servers = document.setdefault("mcp_servers", tomlkit.table(is_super_table=True))
            entry = servers.setdefault(SERVER, {})
            entry.update(
                {
                    key: value
                    for key, value in launcher.server_entry().items()
                    if entry.get(key) != value
                }
            )
        elif SERVER in document.get("mcp_servers", {}):
            document.get("mcp_servers", {}).pop(SERVER)
    except (TOMLKitError, UnicodeError, AttributeError, TypeError) as error:
        raise SettingsError(
            f"{file} is not valid TOML in UTF-8 ({error}). Fix it and try again; it is untouched."
        ) from None
    after = tomlkit.dumps(document)
    if after == before:
        return None
    return after[:-1] if after.endswith("\n\n") and not wanted else after


def _save(hooks: SettingsFile, file: Path, content: str | None) -> list[str]:
    if content is not None:
        home.write(
            str(file.resolve()),
            content,
            stat.S_IMODE(file.stat().st_mode) if file.exists() else 0o600,
        )
    changed = [hooks.path] if hooks.save() else []
    return changed if content is None else [*changed, str(file)]


class CodexInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        hooks, file = SettingsFile(_hooks_file(project)), _folder(project) / "config.toml"
        hook_entries.put(hooks, [(spec, spec.as_command()) for spec in HOOK_SPECS])
        made = [name for name in ("hooks.json", "config.toml") if not (file.parent / name).exists()]
        changed = _save(hooks, file, _with_server(file, True) if options.server else None)
        for name in made:
            keep_out_of_git(project, f".codex/{name}")
        return Installed(changed, [_TRUST])

    def uninstall(self, project: Project | None) -> list[str]:
        hooks, file = SettingsFile(_hooks_file(project)), _folder(project) / "config.toml"
        hook_entries.remove(hooks)
        return _save(hooks, file, _with_server(file, False))

    def installations(self, project: Project) -> list[Installation]:
        scopes = {_hooks_file(project): "project", _hooks_file(None): "user"}
        return [
            Installation("codex", file, scope, hooks)
            for file, scope in scopes.items()
            if (hooks := hook_entries.installed_in(project, file))
        ]


INSTALLER = CodexInstaller()
