"""From an address to a finished sync."""

import getpass
from contextlib import closing, suppress

from somtum.core import notices
from somtum.core.config import loader
from somtum.core.errors import BusyError, RemoteError, SettingsError, SomtumError
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import id_of
from somtum.store import metadata
from somtum.store.workspace import Workspace
from somtum.transfer.remotes import addresses
from somtum.transfer.remotes.mailbox import FolderMailbox
from somtum.transfer.sync import progress
from somtum.transfer.sync.engine import Exchange, Outcome, is_behind
from somtum.transfer.sync.payload import Team


def address_of(workspace: Workspace, given: str | None = None) -> str:
    settings = workspace.settings
    if not (address := (given or settings.sync_remote or "").strip()):
        raise SettingsError(
            f"No remote is set. It may be {addresses.KINDS}: somtum config set sync.remote REMOTE"
        )
    serves_all = not given and settings.origins["sync.remote"] == loader.global_file()
    if serves_all:
        address = addresses.for_any_project(address)
    return address.replace("<id>", workspace.project.id)


def _team(workspace: Workspace) -> Team:
    author = workspace.settings.sync_author
    with suppress(GitUnavailableError):
        author = author or Repository(workspace.project).run("config", "user.name")
    return Team(author or getpass.getuser(), sorted(workspace.settings.sync_share_kinds))


def sync(workspace: Workspace, address: str, *, pull: bool, push: bool) -> tuple[str, Outcome]:
    """The remote as it may be shown, and what happened."""
    if workspace.settings.privacy_problem:
        raise SettingsError(workspace.settings.privacy_problem)
    with closing(addresses.connect(workspace.project, address, workspace.project.id)) as mailbox:
        has_synced = metadata.has_synced(id_of(mailbox.label))
        if (
            isinstance(mailbox, FolderMailbox)
            and has_synced.get(workspace.store)
            and not mailbox.folder.parent.is_dir()
        ):
            raise RemoteError(mailbox.label, "the folder above it is gone; is the drive mounted")
        try:
            exchange = Exchange(
                workspace, mailbox, _team(workspace) if addresses.is_team(address) else None
            )
            outcome = exchange.run(pull=pull, push=push)
            mailbox.flush()
        except OSError as error:
            raise RemoteError(mailbox.label, error) from error
    if (pull or push) and not outcome.problems:
        has_synced.set(workspace.store, push or not outcome.was_empty)
        notices.withdraw(workspace.project, "remote-sync")
    return mailbox.label, outcome


def sync_own_mailbox(workspace: Workspace) -> None:
    """Another device syncs with this project's folder: take in its files, and leave ours."""
    project, store = workspace.project, workspace.store
    state = progress.load(store, progress.own_mailbox_id(project))
    if not (
        is_behind(workspace, state)
        or progress.unread_bytes_at_home(project, store, workspace.settings)
    ):
        return
    try:
        exchange = Exchange(workspace, FolderMailbox(project.path()))
        problems = exchange.run(pull=True, push=True, timeout=workspace.timeout).problems
    except BusyError:
        return
    except (SomtumError, OSError) as error:
        problems = [str(error)]
    if problems:
        notices.post(project, "mailbox", problems[0])
    else:
        notices.withdraw(project, "mailbox")
