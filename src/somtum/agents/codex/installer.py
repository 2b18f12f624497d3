"""Wiring Codex: its hooks, and our MCP server."""

import stat
from pathlib import Path

import tomlkit
from tomlkit.exceptions import TOMLKitError

from somtum.agents import hook_entries, launcher
from somtum.agents.codex.transcript import config_folder
from somtum.agents.hook_entries import SERVER, Wire
from somtum.agents.settings_file import SettingsFile, keep_out_of_git
from somtum.core import home
from somtum.core.errors import SomtumError
from somtum.core.project import Project

WIRES = (
    Wire("SessionStart", "session_start"),
    Wire("UserPromptSubmit", "pre_prompt"),
    Wire("PreToolUse", "pre_read", "apply_patch"),
    Wire("PostToolUse", "post_tool", "Bash"),
    Wire("Stop", "post_session"),
    Wire("PreCompact", "post_session", timeout=10),
    Wire("SessionEnd", "post_session", timeout=2),
)
TRUST = (
    "Codex runs hooks only once you trust them. Start `codex` here, trust the folder, and approve "
    'them when it says "Hooks need review", or later in /hooks.'
)


def _folder(project: Project | None) -> Path:
    return Path(project.root, ".codex") if project else Path(config_folder())


def hooks_file(project: Project | None) -> str:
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
        raise SomtumError(
            f"{file} is not valid TOML in UTF-8 ({error}). Mend it and try again; it is untouched."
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
    return [hooks.path] * hooks.save() + [str(file)] * (content is not None)


def install(project: Project | None, *, server: bool) -> list[str]:
    hooks, file = SettingsFile(hooks_file(project)), _folder(project) / "config.toml"
    hook_entries.put(hooks, [(wire, wire.as_command()) for wire in WIRES])
    made = [name for name in ("hooks.json", "config.toml") if not (file.parent / name).exists()]
    changed = _save(hooks, file, _with_server(file, True) if server else None)
    for name in made if project else ():
        keep_out_of_git(project, f".codex/{name}")
    return changed


def uninstall(project: Project | None) -> list[str]:
    hooks, file = SettingsFile(hooks_file(project)), _folder(project) / "config.toml"
    hook_entries.remove(hooks)
    return _save(hooks, file, _with_server(file, False))
