"""The host that an alias in `~/.ssh/config` stands for. A hook cannot afford to run `ssh -G`."""

import os
import re
from collections.abc import Iterator

_DEEPEST_INCLUDE = 3
_FORGES = ("github.com", "gitlab.com", "bitbucket.org", "codeberg.org")


def _settings(file: str, depth: int = 0) -> Iterator[tuple[str, list[str]]]:
    try:
        with open(file, encoding="utf-8-sig", errors="replace") as stream:
            lines = stream.readlines()
    except OSError:
        return
    for line in lines:
        key, *values = re.findall(r'[^\s="]+', line.partition("#")[0]) or [""]
        if key.lower() != "include":
            yield key.lower(), values
        elif depth < _DEEPEST_INCLUDE:
            from glob import glob

            for pattern in values:
                full = os.path.join(os.path.expanduser("~/.ssh"), os.path.expanduser(pattern))
                for included in sorted(glob(full)):
                    yield from _settings(included, depth + 1)


def _configured(alias: str) -> str:
    from fnmatch import fnmatch

    applies = False
    for key, values in _settings(os.path.expanduser("~/.ssh/config")):
        if key in ("host", "match"):
            applies = key == "host" and any(fnmatch(alias, each.lower()) for each in values)
        elif applies and key == "hostname" and values:
            return values[0].lower().replace("%h", alias)
    return ""


def host_behind(host: str) -> str:
    """A real name is kept, since the setting then only picks another way to the same server."""
    host = host.lower()
    if host in _FORGES:
        return host
    # The big hosts also answer on port 443, under these names.
    real = _configured(host).removeprefix("ssh.").removeprefix("altssh.")
    is_alias = (
        real in _FORGES or "." not in host or real in host or not host.rpartition(".")[2].isalnum()
    )
    if is_alias and real.rpartition(".")[2].isalpha():
        return real
    suffixed = re.fullmatch(r"(.+\.(?:com|org|io))[-_][\w-]+", host)
    return suffixed[1] if suffixed else host
