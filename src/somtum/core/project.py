"""Which project a folder belongs to. Reads git's files, since a hook cannot afford to run git."""

import os
import sys

from somtum.core import home, ssh_aliases
from somtum.core.light_dataclass import Record

# `hashlib` loads OpenSSL, which is a tenth of a command hook's time. The standard library's own
# `random` avoids it in the same way.
try:
    sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
except ImportError:
    from hashlib import sha256


class Project(Record):
    id: str
    # The top of this checkout or worktree, which stored paths are relative to.
    root: str
    # Where the user is, at or below the root.
    folder: str
    remote: str | None = None
    git_dir: str | None = None
    # The `.git` that all worktrees share.
    common_dir: str | None = None
    # False for a store that is opened by its id alone, away from any checkout.
    located: bool = True

    @property
    def main_root(self) -> str:
        if self.common_dir and os.path.basename(self.common_dir) == ".git":
            return os.path.dirname(self.common_dir)
        return self.root if self.git_dir == self.common_dir else self.common_dir or self.root

    @property
    def name(self) -> str:
        return os.path.basename(self.main_root) or self.main_root

    @property
    def workspace(self) -> str:
        """Stands for the folder that holds this project and those beside it, on any of the user's machines."""
        return os.path.dirname(self.main_root).replace(os.path.expanduser("~"), "~", 1)

    @property
    def address(self) -> str | None:
        """The remote in its one spelling, which holds no user or password."""
        return canonical(self.remote) if self.remote else None

    @property
    def is_on_disk(self) -> bool:
        """False when the folder is unknown, or has been moved since the project was located."""
        return self.located and os.path.isdir(self.root)

    @property
    def has_its_own_id(self) -> bool:
        """False when a payload or a queued job chose the id. Such a store must adopt no other."""
        return self.located and self.id == id_of(self.address or self.main_root)

    def path(self, *parts: str) -> str:
        """A place in this project's folder of the home."""
        return home.path("projects", self.id, *parts)

    def relative(self, file: str) -> str | None:
        """A path as memories store it, or None if it lies outside the project."""
        if "\0" in file:
            return None
        full = os.path.normpath(os.path.join(self.folder, file))
        return below(self.root, full) or below(self.root, os.path.realpath(full))


def _folded(path: str) -> str:
    if path.isascii():
        return path.lower()
    import unicodedata

    return unicodedata.normalize("NFD", path).casefold()


def _is_respelling(folder: str, other: str) -> bool:
    """Whether they differ only in case or Unicode form, on a disk that ignores it, as a Mac's does."""
    if _folded(folder) != _folded(other):
        return False
    try:
        return folder[1:2] == ":" or os.path.samefile(folder, other)
    except (OSError, ValueError):
        return False


def below(root: str, file: str) -> str | None:
    """`file` from `root`, with forward slashes. Either may come from another system."""
    root, file = root.replace("\\", "/").rstrip("/") + "/", file.replace("\\", "/")
    if file.startswith(root):
        return file[len(root) :] or None
    inside = file.split("/", root.count("/"))[-1]
    return inside if inside and _is_respelling(root, file[: -len(inside)]) else None


def digest_of(text: str) -> str:
    digest: str = sha256(text.encode("utf-8", "surrogateescape")).hexdigest()
    return digest


def id_of(spelling: str) -> str:
    return digest_of(spelling)[:16]


def is_id(name: str) -> bool:
    """Whether a project id from outside is safe to use as a folder's name."""
    return name.isascii() and len(name) <= 64 and name.replace("-", "").replace("_", "").isalnum()


def split_remote(url: str) -> tuple[str, str] | None:
    """The host and repository of a remote; None for one that is a local path."""
    scheme, separator, rest = url.partition("://")
    if separator:
        host, _, repository = rest.partition("/")
    else:
        host, separator, repository = url.partition(":")
    if not separator or scheme == "file" or "/" in host or len(host) < 2:
        return None
    host = host.rpartition("@")[2]
    if not host.endswith("]"):
        host = host.rpartition(":")[0] or host
    repository = repository.strip("/")
    return host, repository[:-4] if repository.lower().endswith(".git") else repository


def canonical(url: str) -> str:
    parts = split_remote(url)
    if parts is None:
        return os.path.realpath(url.removeprefix("file://"))
    host = parts[0] if url.startswith("http") else ssh_aliases.host_behind(parts[0])
    return f"https://{host}/{parts[1]}.git".lower()


def read_git_file(*parts: str) -> str:
    try:
        with open(os.path.join(*parts), "rb") as stream:
            return stream.read().decode("utf-8-sig", "surrogateescape").strip()
    except OSError:
        return ""


def _remote(common_dir: str) -> str | None:
    urls: dict[str, str] = {}
    remote = None
    for line in read_git_file(common_dir, "config").split("\n"):
        line = line.strip()
        if line.startswith("["):
            remote = line.split('"')[1] if line.lower().startswith('[remote "') else None
            continue
        key, _, value = line.partition("=")
        if remote and key.strip().lower() == "url" and (value := value.strip()):
            quoted = value.startswith('"')
            value = value.split('"')[1] if quoted else value.split(" #")[0].split(" ;")[0]
            urls.setdefault(remote, value.strip().replace("\\\\", "\\"))
    return urls.get("origin") or next(iter(urls.values()), None)


def _git_dir(folder: str) -> str | None:
    entry = os.path.join(folder, ".git")
    if os.path.isdir(entry):
        return entry
    pointer = read_git_file(entry)
    if pointer.startswith("gitdir:"):
        return os.path.realpath(os.path.join(folder, pointer[7:].strip()))
    return None


def locate(folder: str) -> Project:
    folder = root = os.path.realpath(folder)
    while (git_dir := _git_dir(root)) is None:
        if os.path.dirname(root) == root:
            return Project(id=id_of(folder), root=folder, folder=folder)
        root = os.path.dirname(root)
    common_dir = os.path.normpath(os.path.join(git_dir, read_git_file(git_dir, "commondir")))
    project = Project(id="", root=root, folder=folder, git_dir=git_dir, common_dir=common_dir)
    if remote := _remote(common_dir):
        local = split_remote(remote) is None and "://" not in remote
        project.remote = os.path.join(project.main_root, remote) if local else remote
    project.id = id_of(project.address or project.main_root)
    return project
