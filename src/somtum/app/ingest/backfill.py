"""Capturing conversations that no hook reported: one file, or a project's whole past."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from somtum.agents import registry
from somtum.agents.protocol import Transcript
from somtum.app.ingest import pipeline
from somtum.app.ingest.pipeline import Pipeline
from somtum.capture.writer import Captured
from somtum.core.errors import InputError, SettingsError
from somtum.core.progress import Advance, no_progress
from somtum.core.state import pauses
from somtum.store import metadata, transcript_cursors
from somtum.store.index import indexer
from somtum.store.workspace import ProjectView, Workspace


@dataclass
class Unread:
    """The transcripts that have unread parts, oldest first, each with the size of that part."""

    sizes: dict[Transcript, int] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


@dataclass
class Backfilled:
    captured: Captured = field(default_factory=Captured)
    failures: list[str] = field(default_factory=list)


def is_capturing(view: ProjectView) -> bool:
    return view.settings.capture_enabled and not pauses.is_paused(view.project)


def require_capturing(view: ProjectView) -> None:
    if pauses.is_paused(view.project):
        raise SettingsError("Somtum is paused here. First: somtum resume")
    if not view.settings.capture_enabled:
        raise SettingsError("Capture is off here. First: somtum config set capture.enabled true")


def one_file(workspace: Workspace, path: Path) -> Captured:
    require_capturing(workspace)
    if not path.is_file():
        raise InputError(f"{path} is not a file. Give a transcript, which ends in .jsonl.")
    if not path.stat().st_size:
        return Captured()
    reading = Pipeline(workspace)
    captured = reading.backfill(registry.open_transcript(str(path)))
    reading.finish()
    return captured


def find_unread(workspace: Workspace, agent_name: str = "all", limit: int | None = None) -> Unread:
    """With `limit`, only the newest so many."""
    found, problems = [], []
    for agent in registry.select(agent_name):
        for location in agent.transcripts.of_project(workspace.project):
            try:
                transcript = agent.transcripts.open(location)
            except OSError as error:
                problems.append(str(error))
                continue
            if transcript:
                found.append(transcript)
            elif agent.transcripts.size(location):
                problems.append(
                    f"{location} is not a transcript of {agent.label}; its format may be new."
                )
    found.sort(key=lambda transcript: transcript.modified_at())
    sizes = [
        (each, size)
        for each in found
        if (size := pipeline.unread(workspace.store, each, workspace.settings.journal_enabled))
    ]
    return Unread(dict(sizes[-limit:] if limit else sizes), problems)


def count_missing_from_journal(workspace: Workspace) -> int:
    """The transcripts that were read without the journal, and that a backfill can still find."""
    if not (missing := set(transcript_cursors.read_without_journal(workspace.store))):
        return 0
    present = (
        os.path.realpath(location)
        for agent in registry.AGENTS
        for location in agent.transcripts.of_project(workspace.project)
    )
    return len(missing.intersection(present))


def run(workspace: Workspace, unread: Unread, advance: Advance = no_progress) -> Backfilled:
    require_capturing(workspace)
    result, reading = Backfilled(failures=list(unread.problems)), Pipeline(workspace)
    for transcript, size in unread.sizes.items():
        try:
            result.captured.include(reading.backfill(transcript))
        except OSError as error:
            result.failures.append(str(error))
        else:
            if transcript.location == reading.unreadable:
                result.failures.append(pipeline.unreadable_message(transcript))
        advance(size)
    if unread.sizes:
        seen = transcript_cursors.client_versions(workspace.store)
        result.failures += registry.unknown_versions(seen)
    reading.finish()
    if 4 * result.captured.passages > metadata.INDEXED_PASSAGES.get(workspace.store):
        indexer.compact(workspace.store)
    return result
