"""The lines of the brief. Each is a memory, whose tags name the turns that it rests on.

It is not linked to them as a captured memory is, since deleting a line must not hide a turn.
"""

from somtum.core.records.memory import BRIEF, Memory
from somtum.store import memory_reader
from somtum.store.database import Store
from somtum.store.memory_reader import Filter

MOST_UNITS = 2_000
SOURCE = "turn:"
# Why a line is forgotten, where the user did not delete it: an update left it out, or its sources are hidden.
DROPPED, UNFOUNDED = "dropped", "sources-hidden"


def all_in(store: Store, state: str = "live") -> list[Memory]:
    """The user's own first, and then oldest first. A teammate's are not this user's word."""
    found = memory_reader.newest(store, Filter(state, session_id=BRIEF))
    own = (each for each in found if not each.author)
    return sorted(own, key=lambda each: (not is_users(each), each.created_at))


def is_users(line: Memory) -> bool:
    return bool(line.pinned or line.edited_at)


def sources_of(line: Memory) -> list[str]:
    return [tag.removeprefix(SOURCE) for tag in line.tags if tag.startswith(SOURCE)]
