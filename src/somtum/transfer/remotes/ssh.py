"""A folder on another machine, over one OpenSSH connection to a plain `sh`.

Names are quoted, and content is a quoted argument of `printf`, so the shell runs none of it.
"""

import os
import posixpath
import re
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from shlex import quote
from threading import Timer

from somtum.core import programs
from somtum.core.errors import RemoteError
from somtum.core.text import strings
from somtum.transfer.remotes.mailbox import Mailbox

_OPTIONS = (
    "ConnectTimeout=15",
    "ServerAliveInterval=15",
    "ServerAliveCountMax=3",
    "RemoteCommand=none",
)
_GONE = 9
_SECONDS_FOR_A_STEP = 300
# Escaped, this still fits one argument where `printf` is not built in.
_BYTES_AT_ONCE = 20_000
_ESCAPES = {
    byte: chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\" else f"\\0{byte:03o}"
    for byte in range(256)
}


class SshMailbox(Mailbox):
    def __init__(self, host: str, folder: str) -> None:
        self.label = f"{host}:{folder}"
        if not (program := programs.find("ssh")):
            raise RemoteError(self.label, "OpenSSH's `ssh` is not on the PATH")
        # The shell starts in the user's home, so a relative path does what `~/` would.
        self._folder = (
            folder if folder.startswith("/") else "./" + folder.removeprefix("~").lstrip("/")
        )
        self._marker = f"somtum-{os.urandom(12).hex()}"
        # With nobody to answer a question about a password or a host key, fail at once.
        options = [*_OPTIONS, *([] if sys.stdin and sys.stdin.isatty() else ["BatchMode=yes"])]
        destination = host.replace("[", "").replace("]", "")
        # The file is read by its name: a handle shared with ssh has one place for both.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self._errors = Path(self._scratch.name, "errors")
        with self._errors.open("ab") as errors:
            self._process = subprocess.Popen(
                [program, "-T", *(f"-o{option}" for option in options), "--", destination, "sh"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=errors,
            )

    def _failure(self) -> RemoteError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.3)  # Its complaint travels apart from its output.
        said = strings.one_line(self._errors.read_text("utf-8", "replace"))[-300:]
        return RemoteError(self.label, said.rstrip(".") or "the connection was lost")

    def _run(self, script: str) -> bytes | None:
        # A live host with a hung disk would otherwise hold the one worker for ever.
        watchdog = Timer(_SECONDS_FOR_A_STEP, self._process.kill)
        watchdog.start()
        try:
            return self._output_of(script)
        finally:
            watchdog.cancel()

    def _output_of(self, script: str) -> bytes | None:
        """The script's output, between two markers, since a login may print things too."""
        assert self._process.stdin and self._process.stdout
        marker = self._marker
        framed = f"printf '\\n{marker}\\n'; (umask 077\n{script}\n) </dev/null; printf '\\n{marker} %s\\n' $?\n"
        with suppress(BrokenPipeError):
            self._process.stdin.write(os.fsencode(framed))
            self._process.stdin.flush()
        lines: list[bytes] = []
        for line in self._process.stdout:
            if line == f"{marker}\n".encode():
                lines.clear()
            elif line.startswith(f"{marker} ".encode()):
                if (status := int(line.split()[1])) not in (0, _GONE):
                    break
                return None if status else b"".join(lines)[:-1]
            else:
                lines.append(line)
        raise self._failure()

    def _path(self, name: str) -> str:
        return quote(f"{self._folder}/{name}")

    def is_git_folder(self, above: bool) -> bool:
        """Whether git keeps a repository's data in this folder, or else in the one above it."""
        folder = posixpath.dirname(self._folder) if above else self._folder
        tests = (f"[ -e {quote(f'{folder}/{name}')} ]" for name in ("HEAD", "objects", "refs"))
        return self._run(f"{' && '.join(tests)} || exit {_GONE}") is not None

    def listing(self) -> dict[str, int]:
        script = f"""[ -e {quote(self._folder)} ] || exit 0
            cd {quote(self._folder)} || exit 1
            [ ! -e sync ] || ls sync >/dev/null || exit 1
            wc -c sync/* ./*.json ./*.jsonl 2>/dev/null; exit 0"""
        listed = (self._run(script) or b"").decode("utf-8", "replace")
        rows = re.findall(r"(?m)^[ \t]*([0-9]+)[ \t]+(?:\./)?(.+)", listed)
        return {name: int(size) for size, name in rows}

    def neighbours(self) -> list[str]:
        listed = self._run(f"ls {self._path('..')} 2>/dev/null; exit 0") or b""
        return listed.decode("utf-8", "replace").splitlines()

    def read(self, name: str) -> bytes | None:
        return self._run(f"[ -e {self._path(name)} ] || exit {_GONE}; cat {self._path(name)}")

    def write(self, name: str, content: bytes, temporary: str) -> None:
        partial, text = self._path(temporary), content.decode("latin-1")
        printed = "".join(
            f"printf %b '{text[start : start + _BYTES_AT_ONCE].translate(_ESCAPES)}' &&\n"
            for start in range(0, len(text), _BYTES_AT_ONCE)
        )
        # The size tells a file that a lost connection cut short.
        self._run(
            f"mkdir -p {self._path('sync')} && {{ {printed}true; }} > {partial} &&\n"
            f"[ $(wc -c < {partial}) = {len(content)} ] && mv -f {partial} {self._path(name)} && exit 0\n"
            f"rm -f {partial}; exit 1"
        )

    def remove(self, name: str) -> None:
        self._run(f"rm -f {self._path(name)}")

    def close(self) -> None:
        try:
            self._process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        self._scratch.cleanup()
