"""The journal in few words, for the model that writes the brief.

It has what the user typed, and how each turn ended. It has no pasted text, tool output or commit.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from somtum.core.records.journal import JournalTurn
from somtum.core.text import pastes, prose, strings, tokenizer
from somtum.recall import context_block
from somtum.store.database import Store
from somtum.store.journal import briefing, passages

# No run reads more than this. What is older still is passed over.
MOST_TOKENS = 115_000
_PROMPT_UNITS, _ANSWER_UNITS = 420, 260


@dataclass
class Entry:
    turn: JournalTurn
    text: str

    @property
    def tokens(self) -> int:
        return strings.estimate_tokens(self.text) + 2


def typed_in(store: Store, turn: JournalTurn) -> str:
    """The user's own words, if they still stand."""
    if turn.facts.author or turn.rewound:
        return ""
    said = [each for each in passages.of_turn(store, turn) if not each.superseded_by]
    by_step = groupby((each for each in said if each.kind == "prompt"), lambda each: each.step)
    prompts = ["\n".join(each.text for each in its) for _, its in by_step]
    lines = [
        line for prompt in prompts for line in pastes.typed_lines(prompt) if pastes.is_typed(line)
    ]
    return strings.one_line(
        " ".join([*lines, *(each.text for each in said if each.kind == "choice")])
    )


def entry_of(store: Store, turn: JournalTurn) -> Entry | None:
    """None where the user said nothing that could teach anything."""
    if not tokenizer.has_topic(typed := typed_in(store, turn)):
        return None
    said = [
        each for each in passages.of_turn(store, turn) if each.is_answer and not each.superseded_by
    ]
    answer = prose.gist("\n\n".join(each.text for each in said), _ANSWER_UNITS)
    ending = f"\n  Agent: {strings.one_line(answer)}" if answer else ""
    return Entry(turn, f"#{turn.key} {strings.shorten(typed, _PROMPT_UNITS)}{ending}")


def unread(store: Store) -> list[Entry]:
    """Oldest first."""
    found, room = [], MOST_TOKENS
    for turn in briefing.unread(store):
        if entry := entry_of(store, turn):
            if (room := room - entry.tokens) < 0:
                break
            found.append(entry)
    return found[::-1]


def first_within(entries: Sequence[Entry], tokens: int) -> list[Entry]:
    """At least one."""
    for count, entry in enumerate(entries):
        if (tokens := tokens - entry.tokens) < 0 and count:
            return list(entries[:count])
    return list(entries)


def text_of(entries: Sequence[Entry]) -> str:
    by_conversation: dict[str, list[Entry]] = {}
    for each in entries:
        by_conversation.setdefault(each.turn.conversation, []).append(each)
    lines = []
    for its in by_conversation.values():
        lines.append(f"== {context_block.day_of(its[0].turn.created_at)}")
        lines += [each.text for each in its]
    return "\n".join(lines)
