"""Finding a conversation: by day, by open work, by words and by file."""

from dataclasses import asdict
from typing import Any

from somtum.app import conversations, journal, search
from somtum.core.journal import Passage
from somtum.core.text import strings
from somtum.journal.timeline import Entry
from somtum.recall.highlights import Highlighter
from somtum.server.web import marks
from somtum.server.web.request import Call, Handler

_PAGE = 20
_MOST_HITS = 200
_FILES_SHOWN, _TOPICS_SHOWN = 4, 3


def _offset(call: Call) -> int:
    return call.number("offset", 0, 0, 10**6)


def _page(name: str, from_offset: list[Any]) -> dict[str, Any]:
    return {name: from_offset[:_PAGE], "more": len(from_offset) > _PAGE}


def _brief(call: Call, entry: Entry) -> dict[str, Any]:
    return entry.fields() | {
        "first_passage": conversations.first_passage_id(call.workspace, entry),
        "files": entry.files[:_FILES_SHOWN],
        "topics": entry.topics[-_TOPICS_SHOWN:],
    }


def days(call: Call) -> object:
    """A page of conversations, one entry for each day of each. Takes `until`, a day, and `offset`."""
    found = conversations.days(call.workspace, call.given.get("until"), _offset(call), _PAGE + 1)
    return _page("entries", [_brief(call, entry) for entry in found])


def open_work(call: Call) -> object:
    """A page of unfinished work. Takes `offset`."""
    found = journal.open_work(call.workspace, limit=_offset(call) + _PAGE + 1)
    return _page("items", found[_offset(call) :])


def forgotten(call: Call) -> object:
    """A page of the conversations that were forgotten whole. Takes `offset`."""
    found = conversations.forgotten(call.workspace, _PAGE + 1, _offset(call))
    return _page("conversations", [each.fields() for each in found])


def hits(call: Call) -> object:
    """A page of the best 200 passages for `q`, with the matched words marked. Takes `file` and `offset`."""
    workspace, words = call.workspace, call.given.get("q", "")
    criteria = search.Criteria(file=call.given.get("file"))
    results = search.find_passages(
        workspace, words, criteria, limit=_MOST_HITS + 1, meaning_source=call.resident.meaning
    )
    found = [hit.item for hit in results.hits]
    best, highlighter = found[:_MOST_HITS], Highlighter(strings.well_formed(words))

    def shown(passage: Passage) -> dict[str, Any]:
        return journal.fields_of(passage, journal.label_of(workspace, passage)) | {
            "agent": passage.agent,
            "branch": passage.turn.branch,
            "rendered": marks.marked([" ".join(passage.text.split())], highlighter),
        }

    from_offset = best[_offset(call) :][: _PAGE + 1]
    return _page("passages", list(map(shown, from_offset))) | {
        "total": len(best),
        "has_weaker": len(found) > len(best),
    }


def changes(call: Call) -> object:
    """A page of the turns that changed `file`, which may end in `:LINE`. Takes `offset`."""
    limit = _offset(call) + _PAGE + 1
    found = journal.who_wrote(call.workspace, call.given.get("file", ""), limit=limit)
    from_offset = [asdict(turn) for turn in found.turns[_offset(call) :]]
    return _page("turns", from_offset) | {"file": found.file, "message": found.message}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/journal/days", days),
    ("GET", "/api/journal/open", open_work),
    ("GET", "/api/journal/forgotten", forgotten),
    ("GET", "/api/journal/search", hits),
    ("GET", "/api/journal/changes", changes),
]
