"""The figures of a period. `somtum stats`, the MCP tool and the charts all count them here."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from somtum.core import dates, home
from somtum.core.errors import InputError
from somtum.store import statistics
from somtum.store.database import Store

_NEW_MEMORY = "new_memory"


@dataclass
class Tally:
    """How often each event of the ledger happened in a period, and its tokens."""

    events: Counter[str] = field(default_factory=Counter)
    tokens: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Figure:
    """The number of one event, or else a sum of events' tokens, each with its sign."""

    name: str
    title: str
    explanation: str
    event: str = ""
    tokens: dict[str, int] = field(default_factory=dict)

    def of(self, tally: Tally) -> int:
        if self.event:
            return tally.events[self.event]
        return sum(sign * tally.tokens[event] for event, sign in self.tokens.items())


# A hint still calls the model, and a false hit is asked again, so neither is a saving.
_AVOIDED_BY_CACHE = {"cache_answer": 1, "cache_false_hit": -1}
_AVOIDED_BY_GATING = {"file_gate_denied": 1, "file_gate_summary": -1, "file_gate_reread": -1}
# Only the original Somtum had a model summarise files.
_MODEL_CALLS = ("extraction", "file_summary")

NEW_MEMORIES = Figure(
    "new_memories",
    "New memories",
    "Stored in the period, and not since forgotten or superseded.",
    event=_NEW_MEMORY,
)
FIGURES = (
    Figure(
        "tokens_net_estimated",
        "Net tokens",
        "Tokens avoided, less tokens injected and spent; below zero is a cost. The work that a "
        "memory spares the agent cannot be counted, and is left out. An estimate.",
        tokens=_AVOIDED_BY_CACHE
        | _AVOIDED_BY_GATING
        | dict.fromkeys(("injection", *_MODEL_CALLS), -1),
    ),
    Figure(
        "tokens_avoided_measured",
        "Tokens avoided by the cache",
        "What each hit's turn cost when first answered, less the false hits. Measured by the API.",
        tokens=_AVOIDED_BY_CACHE,
    ),
    Figure(
        "tokens_avoided_by_gating_estimated",
        "Tokens avoided by file gating",
        "The files held back, less their outlines and the files read after all. An estimate.",
        tokens=_AVOIDED_BY_GATING,
    ),
    Figure(
        "tokens_injected_estimated",
        "Tokens injected",
        "The size of all injections, each counted once. An estimate.",
        tokens={"injection": 1},
    ),
    Figure(
        "tokens_spent_measured",
        "Tokens spent on distillation",
        "What Somtum's own model calls cost. Measured by the API.",
        tokens=dict.fromkeys(_MODEL_CALLS, 1),
    ),
    NEW_MEMORIES,
    Figure(
        "injections",
        "Injections",
        "Times that the agent was given context: at a start (rules, open work and recent titles), "
        "a prompt, a file or an error, or after a compaction.",
        event="injection",
    ),
    Figure(
        "cache_answers",
        "Cache hits",
        "Prompts answered from the cache, with no model call.",
        event="cache_answer",
    ),
    Figure(
        "cache_hints",
        "Cache hints",
        "Cached answers given to the model, which still answered. They avoid nothing, "
        "and are part of the injections.",
        event="cache_hint",
    ),
    Figure(
        "cache_false_hits",
        "False hits",
        "Cached answers and hints that were asked again, objected to or reported as wrong.",
        event="cache_false_hit",
    ),
    Figure(
        "gated_reads",
        "Reads gated",
        "Whole reads of a large file that got its outline instead.",
        event="file_gate_denied",
    ),
)


def _local_midnight(days_ago: int) -> int:
    return dates.start_of(dates.local_day(home.now()) - timedelta(days_ago))


def day_starts(count: int) -> list[int]:
    """When each of the last local days began."""
    return [_local_midnight(ago) for ago in reversed(range(count))]


def start_of_period(typed: str | int | None) -> int | None:
    """As `dates.parse_typed`, but days and weeks are whole local days, of which today is the last."""
    found = re.fullmatch(r"(\d+) ?([dw])", str(typed).strip().lower())
    if not found:
        return dates.parse_typed(typed)
    days = int(found[1]) * (7 if found[2] == "w" else 1)
    if not days:
        raise InputError("A period is at least one day long. 1d is today.")
    if days > home.now() // dates.DAY:
        return None  # Longer than anything can have been stored.
    return _local_midnight(days - 1)


def tallies(store: Store, starts: Sequence[int]) -> list[Tally]:
    """One for each period, which lasts until the next one starts. The last has no end."""
    found = [Tally() for _ in starts]
    memories = statistics.new_memories_over_time(store, starts[0])
    for at, event, count, tokens in (
        *statistics.ledger_over_time(store, starts[0]),
        *((at, _NEW_MEMORY, count, 0) for at, count in memories),
    ):
        tally = found[bisect_right(starts, at) - 1]
        tally.events[event] += count
        tally.tokens[event] += tokens
    return found
