"""Getting the embedding models, and giving stored text its vectors."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from somtum.core import locks
from somtum.core.errors import ModelError, SettingsError
from somtum.core.progress import Advance, no_progress
from somtum.core.project import Project
from somtum.core.state import job_queue, jobs
from somtum.recall.embedding import model_files, runtime
from somtum.store.index.vectors import CORPORA, MEMORIES, PASSAGES
from somtum.store.workspace import ProjectView, Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.onnx_model import Model
    from somtum.recall.embedding.vector_index import Meaning

# A search embeds this many first, and leaves any more to the worker.
_EMBEDDED_BEFORE_A_SEARCH = 50
# Fewer than this are embedded in a second or two.
_BACKLOG = 100
_REINDEX_LOCK_SECONDS = 2


def _lacks(view: ProjectView, count: int) -> bool:
    return any(
        len(corpus.lacking(store, files.name, count)) == count
        for files in model_files.all_available(view.settings)
        for store in view.ready_stores()
        for corpus in CORPORA
    )


def has_backlog(view: ProjectView) -> bool:
    return _lacks(view, _BACKLOG)


def queue_missing(view: ProjectView) -> bool:
    """Queue the making of any missing vectors. True if there is work for the worker."""
    if is_reindexing(view.project) or not _lacks(view, 1):
        return False
    job_queue.add(view.project, jobs.Embed())
    return True


def _reindex_lock(project: Project) -> str:
    return os.path.join(job_queue.folder(), f".reindex_{project.id}.lock")


@contextmanager
def reindexing(view: ProjectView) -> Iterator[None]:
    """Meanwhile the worker leaves this project's texts alone, so that none is embedded twice."""
    with locks.Lock(_reindex_lock(view.project), _REINDEX_LOCK_SECONDS):
        yield
    if queue_missing(view):
        job_queue.start_worker()


def is_reindexing(project: Project) -> bool:
    return locks.is_held(_reindex_lock(project))


def is_under_way(project: Project) -> bool:
    is_queued = any(name.startswith(jobs.Embed.task) for name in job_queue.waiting_for(project))
    return is_reindexing(project) or (is_queued and locks.is_held(job_queue.worker_lock()))


def _require_runtime() -> None:
    if not runtime.is_installed():
        raise ModelError(runtime.MISSING)


def obtain_model(workspace: Workspace) -> "Model":
    """The chosen model, downloaded first if it is missing or damaged."""
    if not workspace.settings.retrieval_embeddings_enabled:
        raise SettingsError(
            "Embeddings are off. First: somtum config set retrieval.embeddings.enabled true"
        )
    _require_runtime()
    from somtum.recall.embedding import download

    return download.obtain(workspace.settings.retrieval_embeddings_model)


def obtain_multilingual_model() -> "Model":
    _require_runtime()
    from somtum.recall.embedding import download

    return download.obtain_multilingual()


def obtain_models(workspace: Workspace) -> Iterator["Model"]:
    """One at a time, so that the first is of use even if the second cannot be had."""
    yield obtain_model(workspace)
    if workspace.settings.retrieval_embeddings_multilingual:
        yield obtain_multilingual_model()


def open_model(files: model_files.ModelFiles) -> "Model":
    if files.is_multilingual:
        from somtum.recall.embedding.multilingual_model import MultilingualModel

        return MultilingualModel(files)
    from somtum.recall.embedding.onnx_model import Model

    return Model(files)


load = cache(open_model)


def installed_models(view: ProjectView) -> Iterator["Model"]:
    """Those that are turned on and on this machine, each loaded when it is reached."""
    return map(load, model_files.all_available(view.settings))


def count_missing(workspace: Workspace, model_name: str) -> int:
    return sum(
        corpus.count_lacking(store, model_name) for store in workspace.stores for corpus in CORPORA
    )


class Embedded(NamedTuple):
    memories: int
    passages: int


def embed_missing(
    workspace: Workspace,
    model: "Model",
    most: int = 2**62,
    advance: Advance = no_progress,
    must_stop: Callable[[], bool] | None = None,
) -> Embedded:
    """At most `most` memories of each store, and as many passages."""
    from somtum.recall.embedding.embedder import embed_lacking

    return Embedded(
        sum(
            embed_lacking(store, MEMORIES, model, most, advance, must_stop)
            for store in workspace.stores
        ),
        embed_lacking(workspace.store, PASSAGES, model, most, advance, must_stop),
    )


def load_meaning(workspace: Workspace) -> "Meaning | None":
    """For an interface that keeps no model loaded."""
    models = []
    with suppress(ModelError):
        for model in installed_models(workspace):
            models.append(model)
            embed_missing(workspace, model, _EMBEDDED_BEFORE_A_SEARCH)
    if not models:
        return None
    from somtum.recall.embedding.vector_index import Meaning

    return Meaning(*models)
