"""Where Cursor keeps its settings and transcripts."""

import os
import re


def config_folder() -> str:
    return os.path.expanduser(os.path.join("~", ".cursor"))


def projects_folder() -> str:
    return os.path.join(config_folder(), "projects")


def slug(folder: str) -> str:
    """A workspace's name in `projects_folder`, in lower case since a drive letter's case varies."""
    return re.sub(r"[^A-Za-z0-9]+", "-", folder).strip("-").lower()
