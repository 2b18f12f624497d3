"""A commit as an entry of the journal: redacted, and with checksums in place of its patch."""

from collections.abc import Callable, Iterator, Mapping

from somtum.core import anchors, code_marks
from somtum.core.git.commit_log import Commit
from somtum.core.git.patches import FileChange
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


def _edits(changes: Mapping[str, FileChange], names: Mapping[str, str]) -> Iterator[Edit]:
    """`names` has each file's name as it is stored. A line that only moved was not erased."""
    added = {file: anchors.of_text("\n".join(each.added)) for file, each in changes.items()}
    anywhere = set[int]().union(*added.values())
    for file, name in names.items():
        removed = anchors.of_text("\n".join(changes.get(file, FileChange()).removed))
        wrote = added.get(file, set()) - removed
        yield Edit(file=name, wrote=frozenset(wrote), erased=frozenset(removed - anywhere))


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
    said = [
        Passage(turn=turn, place=place, kind="git", text=text, created_at=turn.created_at)
        for place, text in enumerate(texts)
    ]
    conversation = Conversation(id=turn.conversation, agent="git")
    return Entry(conversation, turn, said, [], list(_edits(changes, files)), [])
