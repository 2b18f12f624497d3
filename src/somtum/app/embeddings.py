"""Getting the embedding models, and giving stored text its vectors."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from somtum.core import job_queue, jobs
from somtum.core.errors import ModelError, SettingsError
from somtum.core.progress import Advance, no_progress
from somtum.recall.embedding import model_files, runtime
from somtum.store.index.vectors import CORPORA, MEMORIES, PASSAGES
from somtum.store.workspace import ProjectView, Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.onnx_model import Model
    from somtum.recall.embedding.vector_index import Meaning

# A search embeds this many first, and leaves any more to the worker.
_EMBEDDED_BEFORE_A_SEARCH = 50


def queue_missing(view: ProjectView) -> bool:
    """Queue the making of any missing vectors. True if there is work for the worker."""
    if any(
        corpus.lacking(store, files.name, 1)
        for files in model_files.all_available(view.settings)
        for store in view.ready_stores()
        for corpus in CORPORA
    ):
        job_queue.add(view.project, jobs.Embed())
        return True
    return False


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


def open_model(files: model_files.ModelFiles, is_resident: bool = False) -> "Model":
    if files.is_multilingual:
        from somtum.recall.embedding.multilingual_model import MultilingualModel

        return MultilingualModel(files)
    from somtum.recall.embedding.onnx_model import Model

    return Model(files, is_resident)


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
    workspace: Workspace, model: "Model", most: int = 2**62, advance: Advance = no_progress
) -> Embedded:
    """At most `most` memories of each store, and as many passages."""
    from somtum.recall.embedding.embedder import embed_lacking

    return Embedded(
        sum(embed_lacking(store, MEMORIES, model, most, advance) for store in workspace.stores),
        embed_lacking(workspace.store, PASSAGES, model, most, advance),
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
