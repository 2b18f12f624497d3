"""Reading commits and their patches."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from somtum.core.git.patches import PATCH, FileChange, changes_in
from somtum.core.git.repository import GitUnavailableError, Repository

# Tools keep their own data on these branches.
_NOT_WORK = ("refs/heads/entire/", "refs/heads/somtum-sync/")
_EACH = ("log", "--no-walk=unsorted", "--stdin", "--root", "--no-notes", "--encoding=UTF-8")
_TRAILER = (
    r"(?m)^(?:(?i: *[a-z-]+-by|[a-z-]+-(?:id|to|on)|entire-[\w-]+): \S.*"
    r"| *.{0,4}Generated with \[?\w.*)$"
)
_REVERTS = r"(?m)^This reverts commit ([0-9a-f]{7,64})\b(?:\.$)?"


@dataclass
class Commit:
    """Times are Unix milliseconds."""

    hash: str
    written_at: int
    committed_at: int
    author: str
    email: str
    is_merge: bool
    # As it was written, without trailers such as `Signed-off-by`.
    message: str
    # The commit that it undoes, by git's own line in the message.
    reverts: str
    files: list[str]


def without_trailers(message: str) -> str:
    return re.sub(_TRAILER, "", message).strip()


def _asked(repository: Repository, *arguments: str, given: Sequence[str] = ()) -> str:
    printed = repository.run(*arguments, given="".join(f"{each}\n" for each in given))
    if printed is None:
        raise GitUnavailableError(f"git {arguments[0]} failed")
    return printed


def tips(repository: Repository) -> list[str]:
    """HEAD and every local branch."""
    listing = _asked(repository, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads")
    refs = (line.partition(" ") for line in listing.splitlines())
    found = {commit for commit, _, name in refs if not name.startswith(_NOT_WORK)}
    return sorted(found | set(filter(None, repository.position()[1:])))


def hashes(repository: Repository, starts: Sequence[str], most: int) -> list[str]:
    """Newest first."""
    if not starts:
        return []
    return _asked(repository, "rev-list", f"--max-count={most}", "--stdin", given=starts).split()


def _records(
    repository: Repository, wanted: Sequence[str], fields: str, *options: str
) -> list[str]:
    # No message or patch can hold this by chance.
    mark = os.urandom(12).hex()
    arguments = ("-c", "core.bigFileThreshold=500k", *_EACH, f"--format={mark}{fields}", *options)
    return _asked(repository, *arguments, given=wanted).split(mark)[1:] if wanted else []


def read(
    repository: Repository, wanted: Sequence[str], of_merges: bool = False
) -> Iterator[Commit]:
    """Only with `of_merges` does a merge list files: those that it brought in."""
    options = ["--name-only", "--no-renames", "-z", *["-m", "--first-parent"] * of_merges]
    fields = "%H%n%at%n%ct%n%aN%n%aE%n%P%n%B%x00"
    for record in _records(repository, wanted, fields, *options):
        head, *files = record.split("\0")
        name, written, committed, author, email, parents, message = head.split("\n", 6)
        subject, _, body = message.strip().replace("\r", "").partition("\n")
        reverted = re.search(_REVERTS, body)
        body = without_trailers(re.sub(_REVERTS, "", body))
        yield Commit(
            name,
            _milliseconds(written),
            _milliseconds(committed),
            author,
            email,
            " " in parents,
            f"{subject}\n\n{body}".strip(),
            reverted[1] if reverted else "",
            list(filter(None, (each.lstrip("\n") for each in files))),
        )


def _milliseconds(seconds: str) -> int:
    """The end of that second, so that a commit comes after the work that it holds."""
    return int(seconds) * 1000 + 999 if seconds.isdigit() and len(seconds) < 12 else 0


def patches(repository: Repository, wanted: Sequence[str]) -> dict[str, dict[str, FileChange]]:
    """By commit and file. A partial clone that lacks the files gives none."""
    try:
        records = _records(repository, wanted, "%H", *PATCH)
    except GitUnavailableError:
        return {}
    return {each.split(None, 1)[0]: changes_in(each) for each in records}


def of_file(repository: Repository, file: str, most: int) -> list[str]:
    """The commits that changed it, newest first, under its earlier names too."""
    log = ("log", "--follow", "--no-merges", f"--max-count={most}", "--format=%H", "--", file)
    return (repository.run(*log) or "").split()


def of_line(repository: Repository, file: str, line: int, most: int) -> dict[str, list[str]]:
    """The commits that gave a line each of its forms, newest first, with the text that each replaced."""
    blamed = repository.run("blame", "--porcelain", "-w", "-M", f"-L{line},{line}", "--", file)
    commit, _, rest = (blamed or "").partition(" ")
    if not (commit.strip("0") and (name := re.search(r"(?m)^filename (.+)$", rest))):
        return {}
    span = f"-L{rest.split()[0]},+1:{name[1]}"
    log = repository.run("log", f"--max-count={most}", "--format=%x00%H", span, commit) or ""
    forms = {
        record.split(None, 1)[0]: re.findall(r"(?m)^-(?!--)(.*)$", record)
        for record in log.split("\0")[1:]
    }
    return {commit: [], **forms}


def dropped(repository: Repository, before: Sequence[str], now: Sequence[str]) -> list[str]:
    """What the tips `before` led to, and those of `now` do not."""
    if not before:
        return []
    given = [*before, *(f"^{each}" for each in now)]
    return _asked(repository, "rev-list", "--ignore-missing", "--stdin", given=given).split()
