"""Which turns and commits wrote a file or a line, and why they did it so."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from somtum.core import anchors
from somtum.core.errors import InputError
from somtum.core.git import commit_log
from somtum.core.git.history import History
from somtum.core.git.repository import GitUnavailableError, Repository
from somtum.core.project import Project
from somtum.core.records.journal import JournalTurn
from somtum.core.text import prose, strings, tokenizer
from somtum.core.text.stopwords import COMMON_WORDS
from somtum.journal import commit_summaries, labels, timeline
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.journal import edits, passages, turns
from somtum.store.journal.edits import Edit
from somtum.store.workspace import Workspace
from somtum.turns import attempts

_MOST_EDITS, _LINES_SAMPLED, _NEIGHBOURS = 500, 8, 3
# In another file, a line this long is taken to be the same line even if its neighbours differ.
_DISTINCTIVE = 30
_WHY_UNITS = 420
_FORMS, _GIT_SECONDS = 5, 30
_REASON_WORDS = (
    "because",
    "since ",
    "so that",
    " so ",
    "instead",
    "rather than",
    "otherwise",
    "to avoid",
    "เพราะ",
)


@dataclass
class Author:
    """A turn that wrote the code. `id` opens it with `show`."""

    id: str
    conversation: str
    created_at: int
    branch: str | None
    # The file's name at the time.
    file: str
    asked: str
    why: str
    # Why that may no longer hold.
    label: str


@dataclass
class Blame:
    file: str
    line: int | None
    turns: list[Author] = field(default_factory=list)
    commits: list[dict[str, Any]] = field(default_factory=list)
    # Why there are neither.
    message: str = ""


def _asked(store: Store, turn: JournalTurn) -> tuple[str, list[JournalTurn]]:
    """The request, and the turns from the one that made it: "yes, do it" leads back to the proposal."""
    group = [turn]
    while len(group) < 6 and (group[0].continues or not timeline.request_of(store, group[0])):
        if not (earlier := turns.before(store, group[0])):
            break
        group.insert(0, earlier)
    return " ".join(filter(None, (timeline.request_of(store, each) for each in group))), group


def _why(store: Store, group: list[JournalTurn], subject: str) -> tuple[str, str]:
    """The agent's sentences that are about the code or give a reason, and their label."""
    about = set(tokenizer.topic_words(subject)) - COMMON_WORDS
    said = [
        each
        for turn in group
        for each in passages.of_turn(store, turn)
        if each.speaker == "agent" and not each.is_ruled_out
    ]
    scores = {
        sentence: min(len(about.intersection(tokenizer.words(sentence))), 3)
        + 2 * any(word in sentence.lower() for word in _REASON_WORDS)
        + (0.5 if passage.is_answer else 0)
        for passage in said
        for sentence in prose.statements(passage.text)
        # "Still failing, so that was not it" is about an earlier attempt.
        if passage.is_answer or not attempts.reports_no_change(sentence)
    }
    best = sorted(filter(scores.__getitem__, scores), key=scores.__getitem__, reverse=True)[:3]
    why = prose.joined((sentence for sentence in scores if sentence in best), _WHY_UNITS)
    quoted = (each for each in said if set(best).intersection(prose.statements(each.text)))
    return why, next(filter(None, (labels.of_passage(store, each) for each in quoted)), "")


def _authors(store: Store, found: list[Edit], subject: str, limit: int) -> list[Author]:
    visible = turns.by_key(store, list({edit.turn_key for edit in found}), visible_only=True)
    files = {edit.turn_key: edit.file for edit in found}
    authors = []
    for turn in sorted(visible.values(), key=lambda turn: turn.created_at, reverse=True)[:limit]:
        asked, group = _asked(store, turn)
        why, label = _why(store, group, f"{subject} {os.path.basename(files[turn.key])}")
        authors.append(
            Author(
                f"{turn.id}.0",
                turn.conversation,
                turn.created_at,
                turn.branch,
                files[turn.key],
                asked,
                why,
                label or labels.of_turn(store, turn),
            )
        )
    return authors


def _names_of(project: Project, store: Store, file: str, content: bytes) -> list[str]:
    """The file's present name and its former ones, by git's word or because their lines are now here."""
    moves = History(project, 5).moves if project.git_dir else {}
    names = [file, *(old for old, new in moves.items() if new == file)]
    present = anchors.checksums(content)
    for checksum in sorted(present)[:_LINES_SAMPLED]:
        for edit in edits.that_wrote(store, checksum):
            has_moved_here = len(edit.wrote & present) >= max(2, len(edit.wrote) / 2)
            if has_moved_here and not os.path.exists(os.path.join(project.root, edit.file)):
                names.append(edit.file)
    return strings.distinct(names)


def _of_line(store: Store, names: list[str], lines: list[bytes], number: int) -> list[Edit]:
    """The edits that wrote the line here, and those that wrote it where it was moved from."""
    (checksum,) = anchors.checksums(lines[number - 1])
    around = anchors.checksums(
        b"\n".join(lines[max(number - 1 - _NEIGHBOURS, 0) : number + _NEIGHBOURS])
    ) - {checksum}
    here = [edit for edit in edits.of_files(store, names, _MOST_EDITS) if checksum in edit.wrote]
    # A line such as "return total" may stand in several places.
    if sum(checksum in anchors.checksums(line) for line in lines) > 1:
        here = [edit for edit in here if edit.wrote & around]
    movers = turns.by_key(store, [edit.turn_key for edit in here]).values()
    sources = {
        edit.file
        for turn in movers
        for edit in edits.of_turn(store, turn)
        if checksum in edit.erased
    }
    is_distinctive = len(lines[number - 1].strip()) >= _DISTINCTIVE
    return here + [
        edit
        for edit in edits.that_wrote(store, checksum)
        if edit.file not in names
        and (edit.file in sources or (not here and (is_distinctive or edit.wrote & around)))
    ]


def _from_memories(store: Store, names: list[str], limit: int) -> list[Author]:
    """What was captured without the journal names the files that were changed, but not the lines."""
    return [
        Author(
            each.id,
            each.session_id,
            each.created_at,
            each.git_branch,
            name,
            each.title,
            strings.shorten(each.body, _WHY_UNITS),
            labels.superseded(each.superseded_by),
        )
        for name in names
        for each in memory_reader.looked_up(store, [f"file:{name}"], limit)
        if (each.anchors or {}).get(name, {}).get("wrote") and not turns.of_memory(store, each.id)
    ]


def _line_in(content: bytes | None, file: str, line: int) -> list[bytes]:
    if content is None:
        raise InputError(f"{file} is not a source file here, so it has no line {line}.")
    lines = content.removesuffix(b"\n").split(b"\n")
    if not 0 < line <= len(lines):
        raise InputError(
            f"{file} has {strings.count(len(lines), 'line')}, so there is no line {line}."
        )
    return lines


def _git_says(project: Project, file: str, line: int | None, limit: int) -> dict[str, list[str]]:
    """The commits, each with the earlier forms of the line that it replaced."""
    repository = Repository(project, _GIT_SECONDS)
    with suppress(GitUnavailableError):
        if project.git_dir and line:
            return commit_log.of_line(repository, file, line, min(limit, _FORMS))
        if project.git_dir:
            return {commit: [] for commit in commit_log.of_file(repository, file, limit)}
    return {}


def _of_earlier_forms(store: Store, names: list[str], forms: list[str], limit: int) -> list[Author]:
    checksums = anchors.of_text("\n".join(forms))
    found = [edit for edit in edits.of_files(store, names, _MOST_EDITS) if edit.wrote & checksums]
    authors = _authors(store, found, " ".join(forms), limit)
    for each in authors:
        each.label = "; ".join(filter(None, ["wrote an earlier form of this line", each.label]))
    return authors


def of(workspace: Workspace, file: str, line: int | None = None, limit: int = 10) -> Blame:
    """`file` is a path from the project's root. The latest come first."""
    project, store = workspace.project, workspace.store
    content = anchors.read_source(os.path.join(project.root, file))
    names = _names_of(project, store, file, content or b"")
    lines = _line_in(content, file, line) if line is not None else []
    history = _git_says(project, file, line, limit)
    if line is None:
        found = _authors(store, edits.of_files(store, names, _MOST_EDITS), "", limit)
        found += _from_memories(store, names, limit)
        missing = f"no captured conversation changed {file}"
        missing += ", and there is no such file" if content is None else ""
    elif anchors.checksums(text := lines[line - 1]):
        found = _authors(
            store, _of_line(store, names, lines, line), text.decode(errors="replace"), limit
        )
        forms = [form for each in history.values() for form in each]
        found = found or _of_earlier_forms(store, names, forms, limit)
        missing = f"no captured conversation wrote line {line} of {file} as it now stands"
    else:
        found, missing = [], f"line {line} is too short to trace. Try a line beside it"
    found.sort(key=lambda author: author.created_at, reverse=True)
    made = [each.fields() for each in commit_summaries.with_hashes(workspace, store, list(history))]
    return Blame(file, line, found[:limit], made, "" if found or made else f"Not known: {missing}.")
