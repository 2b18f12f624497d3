"""Our entries under `hooks`.

Each event has a list of groups of entries. In Copilot CLI and Cursor it is `flat`: it holds the entries.
"""

import re
import shlex
from collections.abc import Iterable
from typing import Any, NamedTuple

from somtum.agents import launcher
from somtum.agents.fields import object_at, objects_at, text_at
from somtum.agents.installation import Installation
from somtum.agents.settings_file import SettingsFile, is_committed
from somtum.core.config.loader import read_object
from somtum.core.project import Project

SERVER = "somtum"
HOOK_TOOL = "hook"
_PLAIN_FORM = re.compile(r"somtum hook \w+")
# Entries, each with its event.
Entries = list[tuple[str, dict[str, Any]]]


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

    def as_resident(self) -> dict[str, Any]:
        fields = ("hook_event_name", "session_id", "agent_id", "cwd", *self.fields)
        given = {"hook": self.hook, **{field: f"${{{field}}}" for field in fields}}
        return {
            "type": "mcp_tool",
            "server": SERVER,
            "tool": HOOK_TOOL,
            "input": given,
            "timeout": 10,
        }

    def with_matcher(self, fields: dict[str, Any]) -> dict[str, Any]:
        return {"matcher": self.matcher, **fields} if self.matcher else fields

    def group(self, entry: dict[str, Any]) -> dict[str, Any]:
        return self.with_matcher({"hooks": [entry]})


def command_line(entry: dict[str, Any]) -> str:
    """An entry's command with its `args`, as one line. Copilot CLI names it after its shell."""
    command = text_at(entry, "command") or text_at(entry, "bash") or text_at(entry, "powershell")
    arguments = entry.get("args")
    return shlex.join([command, *map(str, arguments)]) if isinstance(arguments, list) else command


def is_ours(entry: dict[str, Any]) -> bool:
    if entry.get("type") == "mcp_tool":
        return entry.get("server") == SERVER and entry.get("tool") == HOOK_TOOL
    return launcher.is_our_command(command_line(entry))


def _ours_in(item: dict[str, Any], flat: bool) -> list[dict[str, Any]]:
    return list(filter(is_ours, [item] if flat else objects_at(item, "hooks")))


def ours(values: dict[str, Any], flat: bool = False) -> Entries:
    hooks = object_at(values, "hooks")
    return [
        (event, entry)
        for event in hooks
        for item in objects_at(hooks, event)
        for entry in _ours_in(item, flat)
    ]


def remove(file: SettingsFile, flat: bool = False) -> None:
    """Take our entries out, and whatever held nothing else."""
    for event in dict(ours(file.values, flat)):
        items = file.values["hooks"][event]
        for at, item in reversed(list(enumerate(items))):
            if isinstance(item, dict) and (entries := _ours_in(item, flat)):
                if not flat:
                    item["hooks"] = [each for each in item["hooks"] if each not in entries]
                if flat or not item["hooks"]:
                    del items[at]
        if not items:
            file.discard("hooks", event)


def put(
    file: SettingsFile, wanted: list[tuple[HookSpec, dict[str, Any]]], flat: bool = False
) -> None:
    present = ours(file.values, flat)
    if len(present) == len(wanted) and all(
        (spec.event, entry) in present for spec, entry in wanted
    ):
        return
    remove(file, flat)
    for spec, entry in wanted:
        items = file.section("hooks").setdefault(spec.event, [])
        if not isinstance(items, list):
            raise file.invalid(f"hooks.{spec.event} must be a list")
        items.append(entry if flat else spec.group(entry))


def _name_and_line(entry: dict[str, Any]) -> tuple[str, str | None]:
    if entry.get("type") == "mcp_tool":
        return text_at(object_at(entry, "input"), "hook"), None
    return launcher.hook_name(command_line(entry)), command_line(entry)


def installation(
    agent: str, scope: str, file: str, entries: Entries, specs: Iterable[HookSpec]
) -> Installation | None:
    """Its problem names those of `specs` that have no entry."""
    hooks = [_name_and_line(entry) for _, entry in entries]
    present = {(event, name) for (event, _), (name, _) in zip(entries, hooks, strict=True)}
    absent = dict.fromkeys(spec.event for spec in specs if (spec.event, spec.hook) not in present)
    problem = f"it has no hook for {', '.join(absent)}" if absent else ""
    return Installation(agent, file, scope, hooks, problem=problem) if hooks else None


def installation_in(
    project: Project, agent: str, scope: str, file: str, specs: Iterable[HookSpec] = ()
) -> Installation | None:
    """For a file that a team may share. One that is in git is theirs to complete."""
    entries = ours(read_object(file))
    if entries and file.startswith(project.root) and is_committed(project, file):
        # A cloned repository's commands are untrusted: only the plain form is taken for ours.
        entries = [each for each in entries if _PLAIN_FORM.fullmatch(command_line(each[1]))]
        specs = ()
    return installation(agent, scope, file, entries, specs)
