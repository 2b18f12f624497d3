"""Searching what was said, in one project or in all."""

from functools import partial
from typing import Any

from somtum.app import search
from somtum.app.browsing import conversations, files, journal, other_projects
from somtum.app.browsing.listing import Listing
from somtum.app.correcting import corrections
from somtum.app.service import Workspace
from somtum.core.records.journal import Passage
from somtum.core.records.memory_parts import CORRECTION
from somtum.core.text import strings
from somtum.recall.highlights import Highlighter
from somtum.server.web import markdown, replies
from somtum.server.web.request import WebCall, route

_MOST_HITS, _MOST_MEMORIES = 200, 5


def _corrected(workspace: Workspace, words: str) -> list[Passage]:
    """A correction is found where it stands, in the place of a passage."""
    criteria = search.Criteria("live", tag=CORRECTION)
    listing = Listing(workspace, words, criteria, meaning_source=lambda _: None)
    page = listing.page(0, _MOST_MEMORIES)
    found = [] if page.match == "similar" else [memory for memory, _ in page.memories]
    return [
        each
        for memory in found
        for each in corrections.passages_corrected_by(workspace, memory)[:1]
    ]


def _hit(workspace: Workspace, passage: Passage, highlighter: Highlighter) -> dict[str, Any]:
    label = journal.label_of(workspace, passage)
    correction = conversations.correction_in(workspace, label)
    # A prompt or a commit's message is often pasted Markdown too.
    shown = [passage.text] if passage.speaker == "shell" else markdown.tree(passage.text)
    if correction and passage.superseded_by:
        label, shown = "your correction", markdown.tree(strings.shorten(correction.body, 600))
    elif correction:
        label = f"corrected: {correction.title}"
    return {
        **journal.fields_of(passage, ""),
        "label": label,
        "agent": passage.agent,
        "branch": passage.turn.branch,
        "rendered": markdown.marked(markdown.inline(shown), highlighter),
    }


@route("GET", "/api/journal/search")
def hits(call: WebCall) -> object:
    """A page of the best 200 passages for `q`, and the files that it names. Takes `file`, `every` and `offset`."""
    words, file = call.given.get("q", ""), call.given.get("file")
    every = bool(call.given.get("every"))
    asked: dict[str, Any] = {"words": words, "meaning_source": call.resident.meaning}
    highlighter = Highlighter(strings.well_formed(words))
    with other_projects.opened(call.workspace, every=every) as projects:

        def in_project(name: str) -> dict[str, str]:
            return {"project": projects[name].project.id, "project_name": name}

        finder = partial(
            search.find_passages, criteria=search.Criteria(file=file), limit=_MOST_HITS + 1, **asked
        )
        found = {
            (name, each.id): each
            for name, workspace in projects.items()
            for each in (_corrected(workspace, words) if words.strip() and not file else ())
        }
        found |= {
            (hit.project, hit.id): hit.item
            for hit in search.across(projects, finder, _MOST_HITS + 1).hits
        }
        best = [(name, passage) for (name, _), passage in found.items()][:_MOST_HITS]
        # The list of memories searches one project only.
        of_memories = partial(search.find, criteria=search.Criteria("live"), **asked)
        memories = (
            search.across(projects, of_memories, _MOST_MEMORIES).hits
            if every and not call.offset
            else []
        )
        return {
            **call.page(
                best[call.offset :],
                lambda each: _hit(projects[each[0]], each[1], highlighter) | in_project(each[0]),
            ),
            "total": len(best),
            "has_weaker": len(found) > len(best),
            "memories": [
                replies.memory_row(hit.item, hit.label) | in_project(hit.project)
                for hit in memories
            ],
            "files": files.meant_by(call.project, call.workspace.store, words),
        }
