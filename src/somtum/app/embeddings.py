"""Getting the embedding model, and giving stored text its vectors."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from somtum.core import job_queue, jobs
from somtum.core.errors import ModelError, SettingsError
from somtum.core.progress import Advance, no_progress
from somtum.recall.embedding import model_files
from somtum.store.index.vectors import CORPORA, MEMORIES, PASSAGES
from somtum.store.workspace import ProjectView, Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.onnx_model import Model
    from somtum.recall.embedding.vector_index import Meaning

# A search embeds this many first, and leaves any more to the worker.
_EMBEDDED_BEFORE_A_SEARCH = 50


def queue_missing(view: ProjectView) -> bool:
    """Queue the making of any missing vectors. True if there is work for the worker."""
    files = model_files.available(view.settings)
    if files and any(
        corpus.lacking(store, files.name, 1) for store in view.ready_stores() for corpus in CORPORA
    ):
        job_queue.add(view.project, jobs.Embed())
        return True
    return False


def obtain_model(workspace: Workspace) -> "Model":
    """The chosen model, downloaded first if it is missing or damaged."""
    from somtum.recall.embedding import download

    if not workspace.settings.retrieval_embeddings_enabled:
        raise SettingsError(
            "Embeddings are off. First: somtum config set retrieval.embeddings.enabled true"
        )
    return download.obtain(workspace.settings.retrieval_embeddings_model)


@cache
def load(files: model_files.ModelFiles) -> "Model":
    from somtum.recall.embedding.onnx_model import Model

    return Model(files)


def installed_model(view: ProjectView) -> "Model | None":
    """None if meaning is turned off, or its model is not on this machine."""
    files = model_files.available(view.settings)
    return load(files) if files else None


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
    try:
        model = installed_model(workspace)
    except ModelError:
        return None
    if not model:
        return None
    from somtum.recall.embedding.vector_index import Meaning

    embed_missing(workspace, model, _EMBEDDED_BEFORE_A_SEARCH)
    return Meaning(model)
