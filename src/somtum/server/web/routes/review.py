"""Memories that need a decision."""

from itertools import islice

from somtum.app import review
from somtum.server.web.request import Call, Handler
from somtum.server.web.routes.memory_list import brief


def to_review(call: Call) -> object:
    """Memories that seem outdated, and rules worth pinning."""
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {**brief(each.memory), "suggestion": each.action, "reason": each.reason} for each in found
    ]


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/review", to_review),
]
