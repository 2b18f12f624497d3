"""Unfinished work: what a turn leaves open, and whether a later turn has finished it."""

import re

from somtum.capture import dead_ends, shell_commands
from somtum.core import dates, home
from somtum.core.journal import OPEN_DAYS, JournalTurn, OpenItem
from somtum.core.project import id_of
from somtum.core.redacted_turn import RedactedStep, RedactedTurn
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.core.text.stemmer import stems
from somtum.core.text.stopwords import COMMON_WORDS
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.journal import open_items, passages, turns
from somtum.store.journal.open_items import StoredItem

_CHECKBOX = re.compile(r"(?m)^\s*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)$")
_NUMBERED = re.compile(r"^#\w+")
_DONE = ("completed", "deleted", "cancelled")
_MOST_ITEMS, _MOST_CHECKED, _MOST_SUBJECTS, _ITEM_UNITS = 10, 300, 30, 160
_STEPS_AFTER_A_FAILURE = 4
# A later turn finishes an item when its ask and answer hold this share of the item's words.
_FINISHED = 0.6
_NOT_YET = re.compile(
    r"(?i)\[ \]|\b(?:still|not yet|remain(?:s|ing)?|left to do|to-?do|next up"
    r"|haven['’]t|didn['’]t|couldn['’]t)\b|ยังไม่|เหลือ"
)
_REPORTS_A_FAILURE = re.compile(r"(?i)\b(?:fix|fail\w*|broken|red)\b|error|ไม่ผ่าน|พัง")


def _hash(text: str) -> str:
    return id_of(text)[:8]


def _todo_subject(turn: RedactedTurn, text: str) -> str:
    """A task's number holds only within its conversation."""
    number = _NUMBERED.match(text)
    return _hash(turn.session_id + number[0] if number else " ".join(tokenizer.words(text)))


def _todos(turn: RedactedTurn) -> dict[str, bool]:
    """Each item of the agent's list, or else each checkbox that it wrote, with whether it is done."""
    said = (message.text for message in turn.messages if message.kind in ("prose", "plan"))
    boxes = {
        item: mark != " " for text in said if "] " in text for mark, item in _CHECKBOX.findall(text)
    }
    if turn.todos:
        return {item: True for item, is_done in boxes.items() if is_done} | {
            item: status in _DONE for item, status in turn.todos.items()
        }
    return boxes


def _failed_only_in_a_dead_end(turn: RedactedTurn) -> bool:
    """The failure went with the changes that were given up, unless it was there before them."""
    first_change = next((at for at, step in enumerate(turn.steps) if step.is_change), 0)
    failed_before = _REPORTS_A_FAILURE.search(turn.asks[0].text) or any(
        step.succeeded is False for _, step in shell_commands.runs(turn.steps[:first_change])
    )
    return not failed_before and bool(dead_ends.within(turn, "", []))


def _last_failure(turn: RedactedTurn) -> RedactedStep | None:
    runs = shell_commands.runs(turn.steps)
    if not runs or runs[-1][1].succeeded is not False:
        return None
    # A turn that changed nothing and went on for long found another way.
    went_on = (
        len(turn.steps) - runs[-1][0] > _STEPS_AFTER_A_FAILURE
        and turn.answer
        and not turn.done("edit")
    )
    return None if went_on or _failed_only_in_a_dead_end(turn) else runs[-1][1]


def _job_subjects(command: str) -> list[str]:
    """The job itself, and its program alone, which stands for a run of everything."""
    job = shell_commands.job_of(command)
    return [_hash(" ".join(job)), _hash(" ".join(job[:1]))]


def ending_of(turn: RedactedTurn) -> str:
    if turn.interrupted:
        return "interrupted"
    if _last_failure(turn):
        return "failed"
    if not turn.answer:
        return "unfinished"
    return "question" if turn.answer.rstrip("*_ ").endswith(("?", "？")) else "done"


def jobs_passed(turn: RedactedTurn) -> list[str]:
    last_runs = {
        _job_subjects(step.target)[0]: step.succeeded for _, step in shell_commands.runs(turn.steps)
    }
    return [job for job, passed in last_runs.items() if passed][-_MOST_SUBJECTS:]


def todos_after(turn: RedactedTurn, before: dict[str, bool]) -> dict[str, bool]:
    """Each to-do, with whether it is done. The agent's own list stands for all earlier ones."""
    todos = {_NUMBERED.sub("", item).strip(): is_done for item, is_done in _todos(turn).items()}
    return before | todos if turn.todos is None else todos


def todos_ticked(turn: RedactedTurn) -> list[str]:
    return [_todo_subject(turn, item) for item, is_done in _todos(turn).items() if is_done][
        -_MOST_SUBJECTS:
    ]


def left_by(turn: RedactedTurn) -> list[OpenItem]:
    items = [
        OpenItem(
            kind="todo", text=_NUMBERED.sub("", item).strip(), subject=_todo_subject(turn, item)
        )
        for item, is_done in _todos(turn).items()
        if not is_done
    ][:_MOST_ITEMS]
    if failure := _last_failure(turn):
        text = f"{shell_commands.shown(failure.target)}: {failure.error}".removesuffix(": ")
        items.insert(
            0, OpenItem(kind="failure", text=text, subject=" ".join(_job_subjects(failure.target)))
        )
    plans = [message for message in turn.messages if message.kind == "plan"]
    if plans and not any(
        step.action == "edit" and step.target for step in turn.steps[plans[-1].step :]
    ):
        title = next(filter(None, (line.strip("#* ") for line in plans[-1].text.split("\n"))), "")
        items.insert(
            0, OpenItem(kind="plan", text=title if tokenizer.has_topic(title) else _request(turn))
        )
    elif (
        turn.interrupted and not turn.secondhand and tokenizer.has_topic(request := _request(turn))
    ):
        items.insert(0, OpenItem(kind="interruption", text=request))
    return [
        item.replace(text=strings.shorten(strings.one_line(item.text), _ITEM_UNITS))
        for item in items
        if item.text
    ]


def _request(turn: RedactedTurn) -> str:
    return prose.joined(prose.requests(turn.asks[0].text), _ITEM_UNITS)


def _subject_words(text: str) -> set[str]:
    words = set(tokenizer.topic_words(text))
    return set(stems(words - COMMON_WORDS or words).values())


def _reported_done(store: Store, turn: JournalTurn) -> set[str]:
    """The words of a turn that did something, less those of what it says is still to do."""
    if not turn.facts.acted or turn.ending not in ("done", "question"):
        return set()
    said = [
        each
        for each in passages.of_turn(store, turn)
        if each.is_answer or each.kind in ("prompt", "commit")
    ]
    # A question that was looked into changes nothing.
    if not turn.files and (not said or intent.is_question(said[0].text)):
        return set()
    done: set[str] = set()
    undone: set[str] = set()
    for passage in said:
        for sentence in prose.sentences(passage.text.split("\n")):
            is_undone = passage.is_answer and _NOT_YET.search(sentence)
            (undone if is_undone else done).update(tokenizer.words(sentence))
    return set(stems(done).values()) - set(stems(undone).values())


def _listed_in(store: Store, turn: JournalTurn) -> set[str]:
    """The subjects of a turn's to-dos, done or not."""
    return {
        *turn.facts.ticked,
        *(item.subject for item in open_items.of_turn(store, turn) if item.kind == "todo"),
    }


def _finishes(
    later: JournalTurn, reported: set[str], stored: StoredItem, subject: set[str]
) -> bool:
    item = stored.item
    if not set(item.subject.split()).isdisjoint(later.facts.passed + later.facts.ticked):
        return True
    if item.kind == "failure":
        return False
    if later.continues and later.conversation == stored.turn.conversation:
        if item.kind == "interruption" and later.ending != "interrupted":
            return True
        if item.kind == "plan" and later.files:
            return True
    return bool(subject) and len(subject & reported) >= _FINISHED * len(subject)


def close_finished(store: Store) -> None:
    """Check each open item against the turns that were stored since it was last checked."""
    latest = metadata.JOURNAL_SEQ.get(store)
    found = open_items.still_open(store, home.now() - OPEN_DAYS * dates.DAY, _MOST_CHECKED)
    if not (
        waiting := [
            (each, _subject_words(each.item.text)) for each in found if each.checked_to < latest
        ]
    ):
        return
    closed = []
    checked_to, oldest = min(each.checked_to for each, _ in waiting), waiting[-1][0].turn.created_at
    for later in turns.changed_after(store, checked_to, oldest):
        earlier = [
            pair
            for pair in waiting
            if pair[0].turn.created_at < later.created_at and not later.rewound
        ]
        reported = _reported_done(store, later) if earlier else set()
        for pair in earlier:
            # The agent's list, written again, stands for all of the earlier one.
            is_replaced = (
                pair[0].item.kind == "todo"
                and later.facts.has_todo_list
                and pair[0].turn.facts.has_todo_list
                and not _listed_in(store, later).isdisjoint(_listed_in(store, pair[0].turn))
            )
            if is_replaced or _finishes(later, reported, *pair):
                waiting = [other for other in waiting if other is not pair]
                closed.append(pair[0])
    with store.writing():
        for each in closed:
            open_items.mark(store, each, True, latest)
        for each, _ in waiting:
            open_items.mark(store, each, False, latest)
