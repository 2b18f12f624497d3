"""Memories that need a decision."""

from itertools import islice

from somtum.app.correcting import review
from somtum.server.web.replies import memory_row
from somtum.server.web.request import WebCall, route


@route("GET", "/api/review")
def to_review(call: WebCall) -> object:
    """The first 50 memories that seem outdated, and rules worth pinning."""
    found = () if call.is_global else islice(review.suggestions(call.workspace), 50)
    return [
        {
            **memory_row(each.memory),
            "suggestion": each.action,
            "reason": "" if each.reason == review.describe_files(each.files) else each.reason,
            "changed_files": each.files,
        }
        for each in found
    ]


@route("GET", "/api/review/folder")
def folder(call: WebCall) -> object:
    """The `problem`, if any, that keeps memories from being checked against the code."""
    return {"problem": "" if call.is_global else review.folder_problem(call.workspace)}
