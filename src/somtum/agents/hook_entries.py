"""Our entries under `hooks`, which Claude Code and Codex lay out alike."""

import re
import shlex
from collections.abc import Container, Iterable
from typing import Any, NamedTuple

from somtum.agents import launcher
from somtum.agents.fields import object_at, text_at
from somtum.agents.settings_file import SettingsFile, is_committed
from somtum.core.config.loader import read_object
from somtum.core.project import Project

SERVER = "somtum"
HOOK_TOOL = "hook"


class HookSpec(NamedTuple):
    event: str
    hook: str
    matcher: str = ""
    # The payload fields that a resident call needs. Without any, it is always a command.
    fields: tuple[str, ...] = ()
    timeout: int = 5

    def as_command(self, command: str = "") -> dict[str, Any]:
        return {
            "type": "command",
            "command": command or launcher.hook_command(self.hook),
            "timeout": self.timeout,
        }

    def as_claude_command(self, needs_line: bool = False) -> dict[str, Any]:
        """On Windows, Claude Code's shell is Git Bash or PowerShell, so it is best given none.

        `needs_line` is for a client that ignores `args`: an old one, or another that reads its file.
        """
        if not launcher.WINDOWS:
            return self.as_command()
        if needs_line:
            return {**self.as_command(), "shell": "powershell"}
        program, *arguments = launcher.hook_words(self.hook)
        return {**self.as_command(program), "args": arguments}

    def as_resident(self, server: str = SERVER) -> dict[str, Any]:
        fields = ("hook_event_name", "session_id", "agent_id", "cwd", *self.fields)
        given = {"hook": self.hook, **{field: f"${{{field}}}" for field in fields}}
        return {
            "type": "mcp_tool",
            "server": server,
            "tool": HOOK_TOOL,
            "input": given,
            "timeout": 10,
        }

    def group(self, entry: dict[str, Any]) -> dict[str, Any]:
        return {**({"matcher": self.matcher} if self.matcher else {}), "hooks": [entry]}


def command_line(entry: dict[str, Any]) -> str:
    """An entry's command with its `args`, as one line."""
    command, arguments = text_at(entry, "command"), entry.get("args")
    return shlex.join([command, *map(str, arguments)]) if isinstance(arguments, list) else command


def is_ours(entry: object) -> bool:
    if not isinstance(entry, dict):
        return False
    if entry.get("type") == "mcp_tool":
        return entry.get("server") == SERVER and entry.get("tool") == HOOK_TOOL
    return launcher.is_our_command(command_line(entry))


def _entries(group: object) -> list[Any]:
    entries = group.get("hooks") if isinstance(group, dict) else None
    return entries if isinstance(entries, list) else []


def ours(values: dict[str, Any]) -> list[tuple[str, dict[str, Any]]]:
    """Each of our entries in a settings file, with its event."""
    hooks = values.get("hooks")
    return [
        (event, entry)
        for event, groups in (hooks.items() if isinstance(hooks, dict) else ())
        for group in (groups if isinstance(groups, list) else ())
        for entry in _entries(group)
        if is_ours(entry)
    ]


def remove(file: SettingsFile) -> None:
    """Take our entries out, and whatever held nothing else."""
    events = {event for event, _ in ours(file.values)}
    for event in events:
        groups = file.values["hooks"][event]
        for at, group in reversed(list(enumerate(groups))):
            if any(map(is_ours, _entries(group))):
                group["hooks"] = [entry for entry in group["hooks"] if not is_ours(entry)]
                if not group["hooks"]:
                    del groups[at]
        if not groups:
            del file.values["hooks"][event]
    if events and not file.values["hooks"]:
        del file.values["hooks"]


def put(file: SettingsFile, wanted: list[tuple[HookSpec, dict[str, Any]]]) -> None:
    present = ours(file.values)
    if len(present) == len(wanted) and all(
        (spec.event, entry) in present for spec, entry in wanted
    ):
        return
    remove(file)
    for spec, entry in wanted:
        groups = file.section("hooks").setdefault(spec.event, [])
        if not isinstance(groups, list):
            raise file.invalid(f"hooks.{spec.event} must be a list")
        groups.append(spec.group(entry))


def _is_teams(project: Project, file: str) -> bool:
    return file.startswith(project.root) and is_committed(project, file)


def installed_in(project: Project, file: str) -> list[tuple[str, str | None]]:
    """The name and command line of each of our hooks in a settings file."""
    entries = [entry for _, entry in ours(read_object(file))]
    if entries and _is_teams(project, file):
        # A cloned repository's commands are untrusted: only the plain form is taken for ours.
        entries = [each for each in entries if re.fullmatch(r"somtum hook \w+", command_line(each))]
    return [
        (launcher.hook_name(command_line(entry)), command_line(entry))
        if "command" in entry
        else (text_at(object_at(entry, "input"), "hook"), None)
        for entry in entries
    ]


def missing(events: Container[str], specs: Iterable[HookSpec]) -> str:
    """The problem, if `init` would install a hook for an event that is not among these."""
    absent = dict.fromkeys(spec.event for spec in specs if spec.event not in events)
    return f"it has no hook for {', '.join(absent)}" if absent else ""


def missing_in(project: Project, file: str, specs: Iterable[HookSpec]) -> str:
    """A file in git is the team's to complete."""
    problem = missing(dict(ours(read_object(file))), specs)
    return "" if problem and _is_teams(project, file) else problem
