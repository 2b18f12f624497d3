"""From an address to a finished sync."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from somtum.core.config import loader
from somtum.core.errors import BusyError, RemoteError, SettingsError, SomtumError
from somtum.core.project import Project, id_of
from somtum.core.state import notices
from somtum.store import metadata
from somtum.store.workspace import Workspace
from somtum.transfer.remotes import addresses
from somtum.transfer.remotes.mailbox import FolderMailbox, Mailbox
from somtum.transfer.sync import (
    conflicted_copies,
    encryption,
    identity,
    key_check,
    keys,
    policy,
    progress,
    unencrypted_files,
)
from somtum.transfer.sync.codec import PLAIN
from somtum.transfer.sync.engine import Exchange, Outcome, is_behind
from somtum.transfer.sync.payload import Team

_LOCK_TIMEOUT = 60


def address_of(workspace: Workspace, given: str | None = None) -> str:
    """It may hold `<id>`."""
    settings = workspace.settings
    if not (address := (given or settings.sync_remote or "").strip()):
        raise SettingsError(
            f"No remote is set. It may be {addresses.KINDS}: somtum config set sync.remote REMOTE"
        )
    serves_all = not given and settings.origins["sync.remote"] == loader.global_file()
    return addresses.for_any_project(address) if serves_all else address


@contextmanager
def _connected(project: Project, address: str, name: str) -> Iterator[Mailbox]:
    with closing(addresses.connect(project, address.replace("<id>", name), name)) as mailbox:
        try:
            yield mailbox
        except OSError as error:
            raise RemoteError(mailbox.label, error) from error


def _has_synced(label: str) -> metadata.Number:
    return metadata.Number(f"remote:{id_of(label)}")


def _follows_name(address: str, name: str, label: str) -> bool:
    """Whether the project's name chose the place, so that another name leads to another."""
    return name in label and name not in address


@contextmanager
def _opened(
    workspace: Workspace, address: str, name: str, key: bytes | None, push: bool
) -> Iterator[Mailbox]:
    project = workspace.project
    with _connected(project, address, name) as mailbox:
        if (
            isinstance(mailbox, FolderMailbox)
            and _has_synced(mailbox.label).get(workspace.store)
            and not mailbox.folder.parent.is_dir()
        ):
            raise RemoteError(mailbox.label, "the folder above it is gone; is the drive mounted")
        if (
            not _follows_name(address, name, mailbox.label)
            or policy.is_project_folder(address)
            or progress.IDENTITY in mailbox.listing()
        ):
            yield mailbox
            return
    with _connected(project, address, key_check.NAME) as mark:
        key_check.verify(mark, key, create=push)
    with _connected(project, address, name) as mailbox:
        yield mailbox


def _exchange(
    workspace: Workspace,
    mailbox: Mailbox,
    team: Team | None,
    key: bytes | None,
    *,
    pull: bool,
    push: bool,
    timeout: float = _LOCK_TIMEOUT,
) -> Exchange:
    codec = encryption.codec_for(mailbox, key, workspace.project) if key else None
    exchange = Exchange(workspace, mailbox, team, codec or PLAIN)
    outcome = exchange.run(pull=pull, push=push, timeout=timeout)
    if pull or push:
        outcome.cautions += conflicted_copies.erase_purged(workspace, exchange.remote)
    if codec:
        if push:
            outcome.cautions += unencrypted_files.remove_own_plain(
                workspace.store, mailbox, codec.plain_id
            )
        outcome.problems += unencrypted_files.foreign_files(exchange.remote)
        outcome.problems += unencrypted_files.plain_files(mailbox)
        outcome.was_empty &= not codec.plain_id
    mailbox.flush()
    return exchange


def _close_plain_place(workspace: Workspace, address: str, label: str, outcome: Outcome) -> None:
    with _connected(workspace.project, address, workspace.project.id) as mailbox:
        problems = unencrypted_files.close_plain(workspace.store, mailbox, outcome.cautions)
    outcome.was_empty = False
    outcome.problems += problems
    if not problems and _has_synced(label).get(workspace.store):
        _has_synced(label).set(workspace.store, False)
        outcome.cautions.append(
            f"{label} holds no plain files now, but its name is a hash of the project's. "
            "Remove it once every device encrypts."
        )


def sync(workspace: Workspace, address: str, *, pull: bool, push: bool) -> tuple[str, Outcome]:
    """The remote as it may be shown, and what happened."""
    project, key = workspace.project, policy.key_for(workspace, address)
    name = encryption.project_name(key, project.id) if key else project.id
    with _opened(workspace, address, name, key, push) as mailbox:
        team, label = policy.team_for(workspace, address), mailbox.label
        outcome = _exchange(workspace, mailbox, team, key, pull=pull, push=push).outcome
        plain_label = label.replace(name, project.id)
        # Asking for the plain place tells the project's id, so only a remote that knows it is asked.
        has_plain_place = (key and push and _follows_name(address, name, label)) and (
            _has_synced(plain_label).get(workspace.store) or project.id in mailbox.neighbours()
        )
    if has_plain_place:
        _close_plain_place(workspace, address, plain_label, outcome)
    if key and project.id in label and not _has_synced(label).get(workspace.store):
        outcome.cautions.append(
            f"The address holds the project's id, {project.id}, a hash of its name that anyone "
            "can compute. `<id>` in its place gives a name that only the key explains."
        )
    if push or (pull and not outcome.was_empty):
        _has_synced(label).set(workspace.store, True)
    if (pull or push) and not outcome.problems:
        notices.withdraw(project, "remote-sync")
    return label, outcome


def _exchange_at_home(workspace: Workspace) -> list[str]:
    """This folder is on the user's own disk, so the device that syncs with it sets the codec."""
    mailbox = FolderMailbox(workspace.project.path())
    is_encrypted = identity.stored_in(mailbox).get("format") == identity.ENCRYPTED_FORMAT
    key = keys.required() if is_encrypted else None
    exchange = _exchange(
        workspace, mailbox, None, key, pull=True, push=True, timeout=workspace.timeout
    )
    if key:
        names = {exchange.remote.codec.stored_name(name): name for name in exchange.remote.files}
        progress.save_stored_names(workspace.store, exchange.mailbox_id, names)
    return exchange.outcome.problems


def sync_own_mailbox(workspace: Workspace) -> None:
    """Another device syncs with this project's folder: take in its files, and leave ours."""
    project, store = workspace.project, workspace.store
    if workspace.settings.privacy_problem:
        return
    state = progress.load(store, progress.own_mailbox_id(project))
    if not (
        is_behind(workspace, state)
        or progress.unread_bytes_at_home(project, store, workspace.settings)
    ):
        return
    try:
        problems = _exchange_at_home(workspace)
    except BusyError:
        return
    except (SomtumError, OSError) as error:
        problems = [str(error)]
    if problems:
        notices.post(project, "mailbox", problems[0])
    else:
        notices.withdraw(project, "mailbox")
