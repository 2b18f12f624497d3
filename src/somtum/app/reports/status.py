"""The state of one project, at a glance."""

from contextlib import closing
from dataclasses import dataclass, field

from somtum.app import installs, service
from somtum.app.ingest import backfill
from somtum.app.runtime import embeddings
from somtum.core.errors import SomtumError
from somtum.core.project import Project
from somtum.core.state import notices, pauses
from somtum.core.text import strings
from somtum.core.text.redaction import without_password
from somtum.recall.embedding import model_files, runtime
from somtum.store import activity_log, cached_answers, memory_reader, metadata, transcript_cursors
from somtum.store.journal import commits, turns
from somtum.store.memory_reader import Filter
from somtum.store.workspace import ProjectView, Workspace


@dataclass
class Stored:
    memories: int
    pinned: int
    global_memories: int
    conversations: int
    passages: int
    commits: int
    cached_answers: int
    last_capture_at: int | None
    last_injection_at: int | None
    # Texts that still wait for their vectors.
    not_embedded: int
    is_embedding: bool


@dataclass
class Status:
    project_id: str
    name: str
    remote: str | None
    # For each agent that runs our hooks here: "resident" or "command".
    agents: dict[str, str] = field(default_factory=dict)
    capturing: bool = True
    journal_enabled: bool = True
    # None if the store cannot be read.
    stored: Stored | None = None
    # None where ranking is by keywords alone.
    model: str | None = None
    multilingual_model: str | None = None
    sync_remote: str | None = None
    sync_is_automatic: bool = False
    sync_has_journal: bool = False
    # What is off, each with its remedy.
    next_steps: list[str] = field(default_factory=list)


def _stored(workspace: Workspace, models: list[str]) -> Stored:
    store = workspace.store
    return Stored(
        memories=memory_reader.count(store),
        pinned=memory_reader.count(store, Filter("pinned")),
        global_memories=memory_reader.count(workspace.global_store),
        conversations=turns.count_conversations(store),
        passages=max(metadata.INDEXED_PASSAGES.get(store) - metadata.COMMIT_PASSAGES.get(store), 0),
        commits=commits.count(store),
        cached_answers=cached_answers.count_usable(store),
        last_capture_at=transcript_cursors.last_read_at(store),
        last_injection_at=activity_log.last_injection_at(store),
        not_embedded=max((embeddings.count_missing(workspace, each) for each in models), default=0),
        is_embedding=embeddings.is_under_way(workspace.project),
    )


def _journal_advice(workspace: Workspace) -> list[str]:
    can_fill = workspace.settings.journal_enabled and backfill.is_capturing(workspace)
    if not (can_fill and (missing := backfill.count_missing_from_journal(workspace))):
        return []
    earlier = strings.count(missing, "earlier conversation")
    return [f"The journal lacks turns of {earlier}. Run: somtum backfill"]


def _advice(view: ProjectView, status: Status) -> list[str]:
    project, settings, advice = view.project, view.settings, []
    if not status.agents:
        advice.append("No agent runs Somtum here. Run: somtum init")
    if pauses.is_paused(project):
        advice.append("Somtum is paused. Run: somtum resume")
    elif not settings.capture_enabled:
        advice.append("Capture is off. Run: somtum config set capture.enabled true")
    wants_model = settings.retrieval_embeddings_enabled and runtime.is_installed()
    if status.agents and wants_model and not status.model:
        advice.append("The model for ranking by meaning is missing. Run: somtum reindex")
    elif (
        status.model
        and settings.retrieval_embeddings_multilingual
        and not status.multilingual_model
    ):
        size = model_files.MULTILINGUAL_DOWNLOAD
        advice.append(f"The multilingual model ({size}) is missing. Run: somtum reindex")
    return [*advice, *settings.warnings, *notices.current(project).values()]


def of(project: Project) -> Status:
    status = Status(project.id, project.name, project.address)
    with closing(ProjectView(project)) as view:
        settings, status.capturing = view.settings, backfill.is_capturing(view)
        models = [files.name for files in model_files.all_available(settings)]
        status.model, status.multilingual_model = [*models, None, None][:2]
        status.sync_remote = settings.sync_remote and without_password(settings.sync_remote)
        status.journal_enabled = settings.journal_enabled
        status.sync_is_automatic = settings.sync_enabled
        status.sync_has_journal = settings.sync_journal
        try:
            for each in installs.installations(project):
                if status.agents.get(each.agent) != "resident":
                    status.agents[each.agent] = "resident" if each.is_resident else "command"
            status.next_steps += installs.obstacles(project)
            with service.reading(project) as workspace:
                status.stored = _stored(workspace, models)
                status.next_steps += _journal_advice(workspace)
        except SomtumError as error:
            status.next_steps.append(str(error))
        status.next_steps += _advice(view, status)
    return status
