"""Installing our plugin into OpenCode. It adds the MCP server itself, so no settings file changes."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from somtum.agents import launcher
from somtum.agents.fields import object_at, text_at
from somtum.agents.installation import Installation, Installed, InstallOptions, in_both_scopes
from somtum.agents.opencode.paths import PROJECT_PLUGIN, config_folder
from somtum.agents.protocol import Installer
from somtum.agents.settings_file import is_shared, keep_out_of_git, refuse_shared
from somtum.core import home
from somtum.core.errors import SettingsError
from somtum.core.project import Project

_AGENT = "opencode"
_HOOKS = ("session_start", "subagent_start", "pre_prompt", "pre_read", "post_tool", "post_session")
_HEADING = "// Somtum's plugin for OpenCode."
_SETTINGS = re.compile(r"^const SOMTUM = (.*)$", re.MULTILINE)
# The scopes whose plugins each of these variables keeps from loading.
_SWITCHES = {
    "OPENCODE_PURE": {"project", "user"},
    "OPENCODE_DISABLE_PROJECT_CONFIG": {"project"},
    "OPENCODE_CONFIG_PROJECT_DISABLE": {"project"},
}


def _file(project: Project | None) -> Path:
    if project:
        return Path(project.root, PROJECT_PLUGIN)
    return Path(config_folder(), "plugins", "somtum.js")


def _read(file: Path) -> str:
    return file.read_text("utf-8-sig", "replace") if file.exists() else ""


def _plugin(options: InstallOptions) -> str:
    settings = {
        "program": launcher.program(),
        "environment": launcher.environment(),
        "server": options.server,
    }
    template = _read(Path(__file__).with_name("plugin.js"))
    return _SETTINGS.sub(lambda _: f"const SOMTUM = {json.dumps(settings)}", template)


def _installation(place: Project | None, scope: str) -> Installation | None:
    # A cloned repository's commands are a stranger's, and `doctor` would run them.
    text = "" if is_shared(place, file := _file(place)) else _read(file)
    if not (text.startswith(_HEADING) and (found := _SETTINGS.search(text))):
        return None
    try:
        settings = json.loads(found[1])
        command, *arguments = map(str, settings["program"])
    except (ValueError, TypeError, KeyError):
        return None
    variables = object_at(settings, "environment")
    chosen_home = text_at(variables, "SOMTUM_HOME")
    flags = ["--agent", _AGENT, *(["--home", chosen_home] if chosen_home else [])]
    hooks: list[tuple[str, str | None]] = [
        (name, launcher.shell_line([command, *arguments, "hook", name, *flags])) for name in _HOOKS
    ]
    server = {"command": command, "args": [*arguments, "mcp"], "env": variables}
    return Installation(
        _AGENT,
        str(file),
        scope,
        hooks,
        server if settings.get("server") else None,
        problem="" if "export default" in text else "OpenCode 2 cannot load this older plugin",
    )


class OpenCodeInstaller(Installer):
    def install(self, project: Project | None, options: InstallOptions) -> Installed:
        file = _file(project)
        refuse_shared(project, file, _AGENT)
        present, wanted = _read(file), _plugin(options)
        if present and not present.startswith(_HEADING):
            raise SettingsError(f"{file} is not Somtum's plugin. Rename it and try again.")
        keep_out_of_git(project, PROJECT_PLUGIN)
        if present == wanted:
            return Installed([])
        home.write(str(file), wanted)
        return Installed([str(file)], ["OpenCode loads the plugin at its next start."])

    def uninstall(self, project: Project | None) -> list[str]:
        file = _file(project)
        if not _read(file).startswith(_HEADING) or is_shared(project, file):
            return []
        file.unlink()
        with suppress(OSError):  # Each goes only if it is empty.
            file.parent.rmdir()
            file.parent.parent.rmdir()
        return [str(file)]

    def installations(self, project: Project) -> list[Installation]:
        return in_both_scopes(project, _installation)

    def obstacle(self, project: Project) -> str:
        for name, blocked in _SWITCHES.items():
            if os.environ.get(name, "").lower() in ("1", "true"):
                scopes = {each.scope for each in self.installations(project)}
                if scopes and scopes <= blocked:
                    return f"{name} is set in the environment"
        return ""

    def probe_payload(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {**fields, "event": "session.idle"}


INSTALLER = OpenCodeInstaller()
