"""Finding past work: by day, thread, commit, branch and file."""

from dataclasses import asdict
from typing import Any

from somtum.app.browsing import conversations, digest, journal
from somtum.server.web import markdown, replies
from somtum.server.web.request import PAGE, WebCall, route

_FILES_SHOWN, _COMMITS_SHOWN, _RECENT_THREADS = 4, 3, 5
_MOST_COMMITS_A_DAY = 1_000


def _entry(day: conversations.Day) -> dict[str, Any]:
    return day.entry.fields() | {
        "first_passage": day.first_passage,
        "files": day.entry.files[:_FILES_SHOWN],
        "topics": day.requests,
        "outcome": "" if day.correction else markdown.plain(day.entry.outcome),
        "correction": day.correction and replies.memory_row(day.correction),
    }


@route("GET", "/api/journal/days")
def days(call: WebCall) -> object:
    """A page of conversations, one entry for each day of each, and those days' commits. Takes `until` and `offset`."""
    found = conversations.days(call.workspace, call.given.get("until"), call.offset, PAGE + 1)

    def commits_on(date: str) -> dict[str, Any]:
        made = journal.commits_of(call.workspace, date, date, _MOST_COMMITS_A_DAY)
        newest = [replies.commit(call.workspace, each.fields()) for each in made[:_COMMITS_SHOWN]]
        return {"total": len(made), "newest": newest}

    dates = {day.entry.date for day in found[:PAGE]}
    return call.page(found, _entry) | {"commits": {date: commits_on(date) for date in dates}}


@route("GET", "/api/journal/commits")
def commits(call: WebCall) -> object:
    workspace = call.workspace
    found = journal.commits_of(workspace, None, call.given.get("until"), call.offset + PAGE + 1)
    return call.page(found[call.offset :], lambda each: replies.commit(workspace, each.fields()))


@route("GET", "/api/journal/threads")
def recent_threads(call: WebCall) -> object:
    found = conversations.recent_threads(call.workspace, _RECENT_THREADS)
    return list(filter(None, (replies.conclusion(call.workspace, each) for each in found)))


@route("GET", "/api/journal/branches")
def branches(call: WebCall) -> object:
    found = conversations.branches(call.workspace)[call.offset :]
    return call.page(found, lambda row: dict(zip(("name", "turns", "last_at"), row, strict=True)))


@route("GET", "/api/journal/digest")
def branch_digest(call: WebCall) -> object:
    """The digest of a `branch`, as `somtum digest` prints it."""
    text = digest.of(call.workspace, call.given.get("branch")).text()
    title, _, sections = text.partition("\n")
    return {"title": title.removeprefix("# "), "text": text, "rendered": markdown.tree(sections)}


@route("GET", "/api/journal/changes")
def changes(call: WebCall) -> object:
    """A page of the turns that changed `file`, which may end in `:LINE`, and its commits. Takes `offset`."""
    found = journal.who_wrote(
        call.workspace, call.given.get("file", ""), limit=call.offset + PAGE + 1
    )
    made = [replies.commit(call.workspace, each) for each in found.commits[:PAGE]]
    return call.page(found.turns[call.offset :], asdict) | {
        "file": found.file,
        "message": found.message,
        "commits": made,
    }
