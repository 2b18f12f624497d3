"""How another program starts this very installation, whatever its PATH and its shell."""

import os
import re
import shlex
import sys
import sysconfig
from pathlib import Path

from somtum.core import programs

WINDOWS = os.name == "nt"

# Some clients block the prompt or deny the tool when a hook fails. With these endings a line is
# silent and exits 0 even if Somtum is broken or gone. PowerShell's trap also covers what precedes it.
_POSIX_ENDING = " 2>/dev/null || true"
_BUFFERED_START = "exec 2>/dev/null; somtum_reply=$("
_BUFFERED_ENDING = ') && printf %s "$somtum_reply"; exit 0'
_POWERSHELL_ENDING = " 2>$null; trap { continue }; exit 0"
_POWERSHELL_CALL = "& "

_OURS = re.compile(
    r"""(?:^|[\s/\\"'])(?:somtum(?:\.exe|\.cmd)?|dist[/\\]cli[/\\]index\.js)["']?\s+hook\s+"""
    r"(pre_prompt|pre_read|post_session|post_tool|session_start|subagent_start)"
    r"""(?:\s+--agent[ =][\w-]+)?(?:\s+--home\s+(?:'[^']*'|"'"|[^\s'";&|])+)?\s*$"""
)


def program() -> list[str]:
    name = "somtum.exe" if os.name == "nt" else "somtum"
    for folder in (sysconfig.get_path("scripts"), os.path.dirname(os.path.abspath(sys.argv[0]))):
        if (script := Path(folder, name)).is_file():
            return [script.as_posix()]
    return [Path(sys.executable).as_posix(), "-P", "-m", "somtum"]


def environment() -> dict[str, str]:
    """A home that was chosen for `init` must hold for the hooks and the server too."""
    chosen = os.environ.get("SOMTUM_HOME")
    return {"SOMTUM_HOME": os.path.abspath(os.path.expanduser(chosen))} if chosen else {}


def hook_words(name: str, agent: str = "") -> list[str]:
    """The program and its arguments, for a client that starts a hook without a shell."""
    chosen_home = environment().get("SOMTUM_HOME")
    return [
        *program(),
        "hook",
        name,
        *(["--agent", agent] if agent else []),
        *(["--home", chosen_home] if chosen_home else []),
    ]


def posix_line(words: list[str], buffered: bool = False) -> str:
    """`buffered` keeps the program off the client's pipes, so a stuck one cannot hold them open.

    Only the plain form also works in fish, which matters where the user's own shell runs it.
    """
    line = shlex.join(words)
    return _BUFFERED_START + line + _BUFFERED_ENDING if buffered else line + _POSIX_ENDING


def _powershell_word(word: str) -> str:
    if re.fullmatch(r"[\w-]+", word, re.ASCII):
        return word
    # PowerShell takes curly quotes for straight ones.
    return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"


def powershell_line(words: list[str]) -> str:
    return _POWERSHELL_CALL + " ".join(map(_powershell_word, words)) + _POWERSHELL_ENDING


def shell_line(words: list[str], buffered: bool = False) -> str:
    """A line for this system's shell, which on Windows is PowerShell. It always exits 0."""
    return powershell_line(words) if WINDOWS else posix_line(words, buffered)


def hook_command(name: str, agent: str = "") -> str:
    return shell_line(hook_words(name, agent))


def grouped(line: str) -> str:
    """For a client that adds a here-document to the line, which would go to its last command alone."""
    return line if WINDOWS else f"{{ {line}; }}"


def server_entry() -> dict[str, object]:
    command, *arguments = program()
    variables = environment()
    return {
        "command": command,
        "args": [*arguments, "mcp"],
        **({"env": variables} if variables else {}),
    }


def unguarded(command: str) -> str:
    """The call itself, without what hides its failure."""
    if command.startswith(_BUFFERED_START) and command.endswith(_BUFFERED_ENDING):
        return command[len(_BUFFERED_START) : -len(_BUFFERED_ENDING)]
    if command.startswith("{ ") and command.endswith("; }"):
        command = command[2:-3]
    return command.removesuffix(_POSIX_ENDING).removesuffix(_POWERSHELL_ENDING)


def words_to_try(command: str) -> list[str]:
    """What to start in order to run an installed line as its client does, but see it fail."""
    line = unguarded(command)
    if line.startswith(_POWERSHELL_CALL):
        shell = programs.find("pwsh") or programs.find("powershell") or "powershell"
        return [shell, "-NoProfile", "-NonInteractive", "-Command", line]
    return shlex.split(line) if WINDOWS else ["/bin/sh", "-c", line]


def is_our_command(command: str) -> bool:
    """Ours or the original Somtum's, and not a user's own that merely mentions the name."""
    unquoted = re.sub(r"""'[^']*'|"'\"""", "", unguarded(command))
    return bool(hook_name(command)) and not re.search(r"&&|\|\||; ", unquoted)


def hook_name(command: str) -> str:
    found = _OURS.search(unguarded(command))
    return found[1] if found else ""
