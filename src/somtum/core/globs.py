"""Matching paths against the globs in settings."""

import os
from fnmatch import fnmatchcase


def matches(path: str, globs: list[str]) -> bool:
    """Whether a glob names the path, its tail, or a folder above it."""
    path = "/" + path.replace("\\", "/").lstrip("/")
    for glob in globs:
        glob = os.path.expanduser(glob).replace("\\", "/").removeprefix("**/").removeprefix("./")
        glob = "*/" + glob.removesuffix("/**").strip("/")
        if fnmatchcase(path, glob) or fnmatchcase(path, glob + "/*"):
            return True
    return False
