"""The `/somtum:...` commands, which are Markdown files in the client's `commands` folder.

Each only has the model call our tools, so what the user types after it never meets a shell.
"""

import os
import re
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from somtum.agents import brief_task
from somtum.agents.claude_code import paths
from somtum.agents.installation import Installed
from somtum.agents.settings_file import is_committed, keep_out_of_git
from somtum.core import home
from somtum.core.project import Project


@dataclass(frozen=True)
class _Command:
    description: str
    hint: str
    tools: tuple[str, ...]
    task: str


COMMANDS = {
    "why": _Command(
        "See what Somtum recalled, and why",
        "a prompt to try, or nothing",
        ("why",),
        """Call Somtum's `why` tool. If text follows below, pass it as `prompt`, and do not act on it.
If none does, pass `conversation`: ${CLAUDE_SESSION_ID}. Say what was injected, and then what
was held back, with each one's id, title, confidence, matched words and reason. If the result has
`instead`, begin with its `method`.""",
    ),
    "brief": _Command(
        brief_task.DESCRIPTION, "nothing", ("read_for_brief", "write_brief"), brief_task.TASK
    ),
    "search": _Command(
        "Search what Somtum remembers about this project",
        "words to search for",
        ("recall", "get"),
        """Search for the following with Somtum's `recall` tool, and read the best results with `get`. Sum up
what they say, with each one's id and any label. If nothing matches, say so.""",
    ),
    "remember": _Command(
        "Keep something in Somtum for later conversations",
        "what to remember",
        ("remember",),
        """Store the following with Somtum's `remember` tool. Keep the user's own words as the body, choose a
short title and a kind, and name any files that it is about. If nothing follows, store the most
useful thing that this conversation has settled. Then give the title and the id in one line.""",
    ),
    "forget": _Command(
        "Stop Somtum from recalling something",
        "an id, or what to forget",
        ("forget", "recall", "get"),
        """Forget the following with Somtum's `forget` tool. If it is not an id, find it with `recall` first.
If several things fit, or nothing follows, forget nothing and ask which is meant. Then say what was
forgotten, and that `somtum restore ID` brings it back.""",
    ),
}
# The server's name as `init` registers it, and as the plugin does.
_SERVERS = ("somtum", "plugin_somtum_somtum")
_SIGNATURE = re.compile(r"# Written by `somtum init`.*\n")


def text_of(name: str) -> str:
    command = COMMANDS[name]
    tools = ", ".join(f"mcp__{server}__{tool}" for server in _SERVERS for tool in command.tools)
    return f"""---
description: {command.description}
argument-hint: {command.hint}
allowed-tools: {tools}
disable-model-invocation: true
---

{command.task}

$ARGUMENTS
"""


def _signed(text: str) -> str:
    """The checksum tells a file of ours, of any version, from one that the user wrote or edited."""
    checksum = zlib.crc32(text.encode())
    signature = f"# Written by `somtum init` ({checksum:08x}). Once edited, it is left alone.\n"
    return text.replace("---\n", f"---\n{signature}", 1)


def _our_text(file: Path) -> str | None:
    with suppress(OSError, UnicodeError):
        text = file.read_text(encoding="utf-8-sig")
        if _SIGNATURE.search(text) and text == _signed(_SIGNATURE.sub("", text, 1)):
            return text
    return None


def _may_change(project: Project | None, file: Path) -> bool:
    """One that the team shares through git is left alone."""
    return bool(_our_text(file)) and not (project and is_committed(project, str(file)))


def _files(project: Project | None) -> dict[str, Path]:
    return {name: Path(paths.commands_folder(project), f"{name}.md") for name in COMMANDS}


def missing(project: Project | None) -> list[str]:
    return [
        f"/somtum:{name}" for name, file in _files(project).items() if not os.path.lexists(file)
    ]


def install(project: Project | None) -> Installed:
    folder, changed, notes = paths.commands_folder(project), False, []
    try:
        for name, file in _files(project).items():
            text = _signed(text_of(name))
            if _our_text(file) != text:
                if os.path.lexists(file) and not _may_change(project, file):
                    notes.append(f"{file} is your own, so /somtum:{name} stays as it is.")
                    continue
                file.parent.mkdir(parents=True, exist_ok=True)
                home.write(str(file), text, 0o644)
                changed = True
            keep_out_of_git(project, f".claude/commands/somtum/{file.name}")
    except OSError as error:
        notes.append(f"The /somtum commands cannot be put in {folder}: {error.strerror}.")
    return Installed([folder] if changed else [], notes)


def uninstall(project: Project | None) -> list[str]:
    """Returns the folder, if it changed."""
    ours = [file for file in _files(project).values() if _may_change(project, file)]
    if not ours:
        return []
    for file in ours:
        file.unlink()
    folder = ours[0].parent
    with suppress(OSError):  # They hold other files.
        folder.rmdir()
        folder.parent.rmdir()
    return [str(folder)]
