"""Search for a door that has no model resident: it loads one if one is at hand."""

from typing import TYPE_CHECKING

from somtum.core.errors import ModelError
from somtum.recall.embedding import model_files
from somtum.recall.search import Results, search
from somtum.store import activity_log
from somtum.store.memory_reader import Filter
from somtum.store.workspace import Workspace

if TYPE_CHECKING:
    from somtum.recall.embedding.vector_index import Meaning

# More than this are left to the worker.
_EMBEDDED_FIRST = 100


def loaded_meaning(workspace: Workspace) -> "Meaning | None":
    if not (files := model_files.at_hand(workspace.settings)):
        return None
    from somtum.recall.embedding.onnx_model import Model
    from somtum.recall.embedding.vector_index import Meaning, embed_lacking

    try:
        model = Model(files)
    except ModelError:
        return None
    for store in (workspace.store, workspace.global_store):
        embed_lacking(store, model, _EMBEDDED_FIRST)
    return Meaning(model)


def find(
    workspace: Workspace,
    words: str,
    limit: int | None = None,
    strategy: str | None = None,
    wanted: Filter | None = None,
) -> Results:
    by_words = (strategy or workspace.settings["retrieval.strategy"]) == "bm25"
    meaning = None if by_words else loaded_meaning(workspace)
    results = search(
        workspace, words, limit=limit, strategy=strategy, wanted=wanted, meaning=meaning
    )
    activity_log.count_search(workspace.store, results.strategy)
    return results
