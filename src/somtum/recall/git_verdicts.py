"""What later commits did to a piece of work: reverted it, changed what it says, or removed its names."""

import os
import re
from collections.abc import Iterator, Sequence

from somtum.core import anchors, code_marks
from somtum.core.git.history import History
from somtum.core.light_dataclass import Record
from somtum.core.records.journal import JournalTurn
from somtum.core.text import strings
from somtum.recall import context_block
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.journal import commits, edits, turns

_EDITS_READ, _FILES_READ, _NAMES_CHECKED = 60, 20, 3
_REVERT_UNITS, _CHANGE_UNITS = 600, 240


class Work(Record):
    """A thread or a memory, as far as git can judge it."""

    since: int
    said: str
    files: Sequence[str]
    turns: Sequence[JournalTurn] = ()
    # Where it has no turns: checksums of the lines that it wrote, by file.
    wrote: dict[str, set[int]] = {}


class Verdict(Record):
    label: str
    # Who did it, when and why.
    account: str
    commit: JournalTurn
    is_revert: bool = False


class Judge:
    def __init__(self, store: Store, history: History, work: Work) -> None:
        self._store, self._history, self._work = store, history, work
        self._tips = metadata.COMMIT_TIPS.get(store)
        self._wrote = dict(work.wrote)
        for turn in work.turns:
            for edit in edits.of_turn(store, turn):
                self._wrote[edit.file] = (
                    self._wrote.get(edit.file, set()) - edit.erased
                ) | edit.wrote
        self._made = commits.made_in(store, [turn.id for turn in work.turns])
        self._made += [turn for turn in work.turns if turn.commit]

    def _read(self, file: str) -> bytes:
        return anchors.read_source(os.path.join(self._history.project.root, file)) or b""

    def _holds_the_work(self, commit: JournalTurn) -> bool:
        its = edits.of_turn(self._store, commit)
        is_own = any(each.key == commit.key for each in self._made)
        return is_own or any(each.wrote & self._wrote.get(each.file, set()) for each in its)

    def _counts(self, commit: JournalTurn) -> bool:
        """It is on this branch, and has not been reverted in its turn."""
        if self._history.lacks(commit.commit, self._tips):
            return False
        return not any(map(self._counts, commits.that_revert(self._store, [commit.commit])))

    def _commit(self, key: int) -> JournalTurn | None:
        commit = turns.by_key(self._store, [key], visible_only=True).get(key)
        return commit if commit and self._counts(commit) else None

    def _that_erased(self) -> Iterator[JournalTurn]:
        """The revert of its lines, or the commit with which most of them were gone, if they still are."""
        files = [file for file, lines in self._wrote.items() if lines][:_FILES_READ]
        total = sum(len(self._wrote[file]) for file in files)
        erased: dict[str, set[int]] = {}
        for edit in edits.by_commits(self._store, files, self._work.since, _EDITS_READ):
            lost = edit.erased & self._wrote[edit.file]
            if lost and (commit := self._commit(edit.turn_key)):
                lost -= anchors.checksums(self._read(edit.file))
                erased.setdefault(edit.file, set()).update(lost)
                undoes_it = 2 * len(lost) > len(edit.erased) and commits.is_revert(
                    self._store, commit
                )
                if undoes_it or 2 * sum(map(len, erased.values())) > total:
                    yield commit
                    return

    def _marked(self, stated: Sequence[tuple[str, str]]) -> Iterator[tuple[str, str, JournalTurn]]:
        """Each name whose stated value a later commit took out, with the file and the commit."""
        names = {code_marks.mark(name, value): name for name, value in stated}
        for mark, key, file in commits.marked(self._store, list(names), self._work.since):
            if (commit := self._commit(key)) and not self._holds_the_work(commit):
                yield names[mark], file, commit

    def _new_values(self) -> Iterator[tuple[str, JournalTurn]]:
        stated = code_marks.values_stated(self._work.said)
        for name, file, commit in self._marked(stated):
            # An everyday word may name something else in another file.
            if file in self._work.files or name.isupper() or code_marks.names_in(name):
                now = code_marks.assignments_in(self._read(file).decode(errors="replace"))
                values = {value for each, value in now if each.lower() == name.lower()}
                if len(values) == 1 and (name, value := values.pop()) not in stated:
                    # Any other value may be a secret.
                    is_small_number = len(value) < 6 and value.replace(".", "").isdigit()
                    yield f"{name} is now {value if is_small_number else 'different'}", commit

    def _lost_names(self) -> Iterator[tuple[str, JournalTurn]]:
        quoted = code_marks.names_in(" ".join(re.findall(r"`[^`\n]+`|\w+\(\)", self._work.said)))
        gone = {
            name: commit
            for name, file, commit in self._marked([(name, "") for name in sorted(quoted)[:200]])
            if name.encode() not in self._read(file)
        }
        if lost := list(filter(self._history.has_lost, list(gone)[:_NAMES_CHECKED])):
            names = ", ".join(f"`{name}`" for name in lost)
            yield f"{names} {'are' if lost[1:] else 'is'} no longer in the code", gone[lost[0]]

    def _verdict(self, commit: JournalTurn, label: str = "", is_revert: bool = False) -> Verdict:
        done, day = "Reverted" if is_revert else "Changed", context_block.day_of(commit.created_at)
        message = strings.shorten(
            strings.one_line(commits.message_of(self._store, commit).replace("\n\n", " — ", 1)),
            _REVERT_UNITS if is_revert else _CHANGE_UNITS,
        )
        account = (
            f"{done} on {day} by {commit.facts.author} in commit {commit.commit[:8]}: {message}"
        )
        return Verdict(
            label=label or f"{done.lower()} by commit {commit.commit[:8]}",
            account=account.removesuffix(": "),
            commit=commit,
            is_revert=is_revert,
        )

    def verdict(self) -> Verdict | None:
        reverts = commits.that_revert(self._store, [each.commit for each in self._made])
        for commit in filter(self._counts, reverts):
            if commit.ended_at > self._work.since:
                return self._verdict(commit, is_revert=True)
        erasing = next(self._that_erased(), None)
        if erasing and commits.is_revert(self._store, erasing):
            return self._verdict(erasing, is_revert=True)
        for find in (self._new_values, self._lost_names):
            for label, commit in find():
                return self._verdict(commit, label)
        return self._verdict(erasing) if erasing else None
