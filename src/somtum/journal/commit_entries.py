"""A commit as an entry of the journal: redacted, and with checksums in place of its patch."""

from collections.abc import Callable, Mapping

from somtum.core import anchors, code_marks
from somtum.core.git.commit_log import Commit, FileChange
from somtum.core.ids import derived_id
from somtum.core.records.journal import COMMIT, Conversation, JournalTurn, Passage, TurnFacts
from somtum.core.records.turn import bounded
from somtum.core.text import prose, strings, tokenizer
from somtum.journal import splitter
from somtum.store.journal.edits import Edit
from somtum.store.journal.entries import Entry

MOST_FILES = 40
_MOST_PASSAGES, _MOST_MARKS = 12, 300
# A message gives a reason if it has this many words with a topic. A merge's first are git's own.
_REASON, _REASON_OF_A_MERGE = 9, 24
_LINE_READ = 300


def _lines(changes: Mapping[str, FileChange]) -> dict[str, tuple[set[int], set[int]]]:
    """What it wrote in each file, and what it erased. A line that only moved is in neither."""
    added = {file: anchors.of_text("\n".join(each.added)) for file, each in changes.items()}
    removed = {file: anchors.of_text("\n".join(each.removed)) for file, each in changes.items()}
    anywhere = set().union(*added.values())
    return {file: (added[file] - removed[file], removed[file] - anywhere) for file in changes}


def marks_of(changes: Mapping[str, FileChange]) -> dict[int, str]:
    """The file of each value that it replaced, and of each name that it only took out."""

    def code(lines: list[str]) -> str:
        return "\n".join(line[:_LINE_READ] for line in lines)

    values, names = {}, {}
    kept = code_marks.names_in(code([line for each in changes.values() for line in each.added]))
    for file, change in changes.items():
        now = code_marks.assignments_in(code(change.added)) if change.removed else set()
        assigned = {name for name, _ in now}
        for name, value in code_marks.assignments_in(code(change.removed)) - now:
            if name in assigned:
                values[code_marks.mark(name, value)] = file
        for name in code_marks.names_in(code(change.removed)) - kept:
            names[code_marks.mark(name)] = file
    return dict([*values.items(), *names.items()][:_MOST_MARKS])


def entry_of(
    commit: Commit, changes: Mapping[str, FileChange], redact: Callable[[str], str]
) -> Entry:
    message = prose.unwrapped(redact(bounded(commit.message)))
    texts = splitter.split(message)[:_MOST_PASSAGES]
    needed = _REASON_OF_A_MERGE if commit.is_merge else _REASON
    has_reason = len(set(tokenizer.topic_words(message))) >= needed
    files = {file: redact(strings.printable(file)) for file in commit.files[:MOST_FILES]}
    turn = JournalTurn(
        id=derived_id(commit.written_at, commit.hash),
        conversation=COMMIT + commit.hash,
        created_at=commit.written_at,
        ended_at=max(commit.written_at, commit.committed_at),
        files=list(files.values()),
        places=len(texts),
        facts=TurnFacts(
            author=strings.shorten(strings.one_line(redact(commit.author)), 60) or "unknown",
            muted=[] if has_reason else list(range(len(texts))),
        ),
    )
    lines = _lines(changes)
    return Entry(
        Conversation(id=turn.conversation, agent="git"),
        turn,
        [
            Passage(turn=turn, place=place, kind="git", text=text, created_at=turn.created_at)
            for place, text in enumerate(texts)
        ],
        [],
        [
            Edit(file=name, wrote=frozenset(wrote), erased=frozenset(erased))
            for file, name in files.items()
            for wrote, erased in [lines.get(file, (set(), set()))]
        ],
        [],
    )
