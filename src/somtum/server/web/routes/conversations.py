"""The journal: days and conversations."""

from typing import Any

from somtum.app import search
from somtum.server.web.request import Call, Handler
from somtum.server.web.routes.memory_list import brief


def timeline(call: Call) -> object:
    """Conversations with their newest memories. Takes `offset`."""

    def newest(session_id: str) -> list[dict[str, Any]]:
        criteria = search.Criteria("live", conversation=session_id)
        return list(
            map(brief, search.newest(call.workspace, criteria, 6, everywhere=call.is_global))
        )

    conversations = call.overview.conversations(20, call.number("offset", 0, 0, 10**9))
    return [{**each, "memories": newest(each["session_id"])} for each in conversations]


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/timeline", timeline),
]
