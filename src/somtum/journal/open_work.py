"""Unfinished work: what a turn leaves open, and whether a later turn has finished it."""

import re
from collections.abc import Iterator
from itertools import takewhile

from somtum.capture import causes, dead_ends
from somtum.core import dates, home
from somtum.core.project import id_of
from somtum.core.records.journal import OPEN_DAYS, JournalTurn, OpenItem
from somtum.core.records.redacted_turn import RedactedStep, RedactedTurn
from somtum.core.records.turn import AGENT, AUTOMATIC, SCRIPT
from somtum.core.text import pastes, prose, strings, tokenizer
from somtum.store import metadata
from somtum.store.database import Store
from somtum.store.journal import open_items, passages, turns
from somtum.store.journal.open_items import StoredItem
from somtum.turns import shell_commands

_CHECKBOX = re.compile(r"(?m)^\s*(?:[-*+]|\d+[.)]) +\[([ xX])\] +(.+)$")
_NUMBERED = re.compile(r"^#\w+")
_DONE = ("completed", "deleted", "cancelled")
_MOST_ITEMS, _MOST_CHECKED, _MOST_SUBJECTS, _ITEM_UNITS = 100, 500, 100, 160
_STEPS_AFTER_A_FAILURE = 4
# A heading or a few words before a colon, and what follows on that line or as a list.
_STILL_TO_DO = re.compile(
    r"(?im)(?:^[#* ]*|(?<=[.!] ))(?:(?:what'?s |work |items? |tasks? )?(?:still|left|remaining|outstanding)"
    r"(?: to do| open| work| items| tasks)?"
    r"|to-? ?dos?|not (?:yet )?done(?: yet)?|for (?:tomorrow|later|next time)|ที่เหลือ|ยังต้องทำ)"
    r"(?:\**:\**|(?=\**$))\**([^\n]*)((?:\n+ *(?:[-*+]|\d+[.)]) +.+)*)"
)
_ITEM_START = re.compile(r"\n+ *(?:[-*+]|\d+[.)]) +|(?:[,;]|\band)? *\(\d+\) *|; ")
# These change how a run is shown or spread, and not what it checks.
_HARMLESS_FLAG = re.compile(
    r"-[qvxs]+|--(?:quiet|verbose|tb|colou?r|no-header|silent|exitfirst)(?:=.*)?|-count=\d"
)


def _hash(text: str) -> str:
    return id_of(text)[:8]


def _todo_subject(turn: RedactedTurn, text: str) -> str:
    """A task's number holds only within its conversation."""
    number = _NUMBERED.match(text)
    return _hash(turn.session_id + number[0] if number else " ".join(tokenizer.words(text)))


def _listed_as_open(turn: RedactedTurn) -> Iterator[str]:
    typed = (
        [] if turn.secondhand else ["\n".join(pastes.typed_lines(ask.text)) for ask in turn.asks]
    )
    # A user's list that the agent then worked on was the request itself.
    for text in [turn.answer, *([] if turn.changes else typed)]:
        for same_line, below in _STILL_TO_DO.findall("\n".join(text.split("```")[::2])):
            for item in _ITEM_START.split(same_line + below):
                is_empty = (
                    item.strip(" *").lower().startswith(("[", "none", "nothing", "no ", "n/a"))
                )
                if " " in item.strip() and tokenizer.has_topic(item) and not is_empty:
                    yield item.strip(" .,")


def _todos(turn: RedactedTurn) -> dict[str, bool]:
    """Each item of the agent's list, or else each checkbox that it wrote, with whether it is done."""
    said = (message.text for message in turn.messages if message.kind in ("prose", "plan"))
    boxes = {
        item: mark != " " for text in said if "] " in text for mark, item in _CHECKBOX.findall(text)
    }
    boxes = dict.fromkeys(_listed_as_open(turn), False) | boxes
    if turn.todos:
        return {item: True for item, is_done in boxes.items() if is_done} | {
            item: status in _DONE for item, status in turn.todos.items()
        }
    return boxes


def _failed_only_in_a_dead_end(turn: RedactedTurn) -> bool:
    """The failure went with the changes that were given up, unless it was there before them."""
    first_change = next((at for at, step in enumerate(turn.steps) if step.is_change), 0)
    failed_before = causes.reports_trouble(turn.asks[0].text) or any(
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


def _job(command: str) -> list[str]:
    """Its words from the program on, without those that change nothing."""
    words = shell_commands.bare(command).partition("\n")[0].split()
    program = next(iter(shell_commands.job_of(command)), "")
    start = next((at for at, word in enumerate(words) if word.rpartition("/")[2] == program), 0)
    arguments = (word for word in words[start + 1 :] if not _HARMLESS_FLAG.fullmatch(word))
    paths = (word.removeprefix("./").removesuffix("...").rstrip("/") for word in arguments)
    return [program, *(word for word in paths if word not in ("", "."))]


def _runs_that_cover(command: str) -> list[str]:
    """The job itself; and the same for a file or folder above its target, or with no target or option."""
    job = _job(command)
    base = list(takewhile(lambda word: not set(word).intersection("/.:") and word[:1] != "-", job))
    targets = [word for word in job[len(base) :] if word[0] != "-" and set(word).intersection("/.")]
    parts = targets[0].replace("::", "/").split("/") if len(targets) == 1 else []
    wider = [[*base, "/".join(parts[:count])] for count in range(1, len(parts) + 1)]
    return strings.distinct(_hash(" ".join(each)) for each in (job, base or job, *wider))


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
        _hash(" ".join(_job(step.target))): step.succeeded
        for _, step in shell_commands.runs(turn.steps)
    }
    return [job for job, passed in last_runs.items() if passed][-_MOST_SUBJECTS:]


def todos_after(turn: RedactedTurn, before: dict[str, bool]) -> dict[str, bool]:
    """Each to-do, with whether it is done. The agent's own list stands for all earlier ones."""
    todos = {_NUMBERED.sub("", item).strip(): is_done for item, is_done in _todos(turn).items()}
    return before | todos if turn.todos is None else todos


def todos_ticked(turn: RedactedTurn) -> list[str]:
    ticked = [_todo_subject(turn, item) for item, is_done in _todos(turn).items() if is_done]
    return ticked[-_MOST_SUBJECTS:]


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
        subject = " ".join(_runs_that_cover(failure.target))
        items.insert(0, OpenItem(kind="failure", text=text, subject=subject))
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


def _listed_in(store: Store, turn: JournalTurn) -> set[str]:
    """The subjects of a turn's to-dos, done or not."""
    return {
        *turn.facts.ticked,
        *(item.subject for item in open_items.of_turn(store, turn) if item.kind == "todo"),
    }


def _asks_for(store: Store, turn: JournalTurn, text: str) -> bool:
    """Its prompt has the item's very words, as when a plan is handed to a new conversation."""
    asked = " ".join(
        tokenizer.words(" ".join(each.text for each in passages.prompt_of(store, turn)))
    )
    return " ".join(tokenizer.words(text)) in asked


def _finishes(store: Store, later: JournalTurn, stored: StoredItem) -> bool:
    """By facts alone: a tick, a new list, a passing run on the same branch, or the work carried on."""
    item, turn, subjects = stored.item, stored.turn, set(stored.item.subject.split())
    if item.kind == "failure":
        is_here = None in (later.branch, turn.branch) or later.branch == turn.branch
        return is_here and not subjects.isdisjoint(later.facts.passed)
    if item.kind == "todo":
        # The agent's list, written again, stands for all of the earlier one.
        is_list = later.facts.has_todo_list and turn.facts.has_todo_list
        is_replaced = is_list and not _listed_in(store, later).isdisjoint(_listed_in(store, turn))
        return is_replaced or not subjects.isdisjoint(later.facts.ticked)
    if later.ending == "interrupted" or (item.kind == "plan" and not later.files):
        return False
    before = turns.before(store, later) if later.continues else None
    return bool(before and before.key == turn.key) or (
        later.facts.acted and _asks_for(store, later, item.text)
    )


def close_finished(store: Store) -> None:
    """Check each open item against the turns that were stored since it was last checked."""
    latest = metadata.JOURNAL_SEQ.get(store)
    found = open_items.since(store, home.now() - OPEN_DAYS * dates.DAY, _MOST_CHECKED)
    if not (waiting := [each for each in found if each.checked_to < latest]):
        return
    checked_to, closed = min(each.checked_to for each in waiting), set()
    for later in turns.changed_after(store, checked_to, found[-1].turn.created_at):
        if later.rewound or later.facts.author not in ("", AUTOMATIC, SCRIPT, AGENT):
            continue
        for each in waiting:
            is_later = max(each.turn.created_at, each.item.marked_at) < later.created_at
            if is_later and each.id not in closed and _finishes(store, later, each):
                closed.add(each.id)
    with store.writing():
        for each in waiting:
            open_items.note_checked(store, each, each.id in closed, latest)
