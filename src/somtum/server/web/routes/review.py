"""Memories that need a decision."""

from itertools import islice

from somtum.app import review
from somtum.server.web.request import Call, Handler
from somtum.server.web.routes.memory_list import brief


def to_review(call: Call) -> object:
    """The first 50 memories that seem outdated, and rules worth pinning."""
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {
            **brief(each.memory),
            "suggestion": each.action,
            "reason": each.reason,
            "changed_files": each.files,
        }
        for each in found
    ]


def folder(call: Call) -> object:
    """The `problem`, if any, that keeps memories from being checked against the code."""
    return {"problem": "" if call.is_global else review.folder_problem(call.workspace)}


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/review", to_review),
    ("GET", "/api/review/folder", folder),
]
