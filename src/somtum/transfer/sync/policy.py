"""What a remote may learn, whichever way it is reached: which memories, and whether in the clear."""

import getpass
import re
from contextlib import suppress

from somtum.core.errors import SettingsError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.store.workspace import Workspace
from somtum.transfer.remotes import addresses
from somtum.transfer.sync import keys
from somtum.transfer.sync.payload import Team

_TURN_OFF = "somtum config set sync.encrypt false"


def team_for(workspace: Workspace, address: str) -> Team | None:
    """None for a remote of the user's own, which gets everything."""
    if not addresses.is_team(address):
        return None
    author = workspace.settings.sync_author
    with suppress(GitUnavailableError):
        author = author or Repository(workspace.project).run("config", "user.name")
    return Team(author or getpass.getuser(), sorted(workspace.settings.sync_share_kinds))


def is_project_folder(address: str) -> bool:
    """Whether it names the folder in which another machine keeps the project."""
    return bool(re.search(r"\.somtum[/\\]projects[/\\]<id>[/\\]?$", address))


def key_for(workspace: Workspace, address: str) -> bytes | None:
    """None if the remote may read what it is sent."""
    settings = workspace.settings
    if settings.privacy_problem:
        raise SettingsError(settings.privacy_problem)
    if not settings.sync_encrypt:
        return None
    if addresses.is_team(address):
        raise SettingsError(
            "sync.encrypt is on, but a key is one user's, and a team's remote is not encrypted. "
            f"Nothing was sent. To share this project with the team: {_TURN_OFF}"
        )
    if is_project_folder(address):
        raise SettingsError(
            "sync.encrypt is on, but this remote is another machine's own project folder, whose "
            "name and database are readable there. Nothing was sent. Use a folder outside .somtum, "
            f"or write {workspace.project.id} for `<id>` and give that machine the key, or: {_TURN_OFF}"
        )
    return keys.required()
