"""Finding other programs."""

import os
import sys


def _file_names(name: str) -> list[str]:
    if sys.platform != "win32":
        return [name]
    endings = (os.environ.get("PATHEXT") or ".COM;.EXE;.BAT;.CMD").lower().split(";")
    return [name + ending for ending in endings if ending]


def find(name: str) -> str | None:
    """The program of this bare name on the PATH, and never one in the current folder.

    That folder is a cloned repository, which `shutil.which` tries first on Windows.
    """
    folders = (folder.strip('"') for folder in os.get_exec_path())
    for folder in filter(os.path.isabs, folders):
        for file in (os.path.join(folder, each) for each in _file_names(name)):
            if os.path.isfile(file) and os.access(file, os.X_OK):
                return file
    return None
