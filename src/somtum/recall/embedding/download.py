"""Fetching a model from its hub. Only `init`, `reindex` and `doctor --fix` do this."""

import logging
import os
import shutil
from contextlib import suppress

from somtum.core import home
from somtum.core.errors import ModelError
from somtum.recall.embedding import model_files
from somtum.recall.embedding.model_files import ModelFiles
from somtum.recall.embedding.onnx_model import Model


def _fetch(model: str, afresh: bool) -> None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)

    def copy(name: str) -> None:
        cached = hf_hub_download(model, name, force_download=afresh)
        # A copy of our own: the hub's cache may be cleaned, or lie elsewhere for the server.
        target = os.path.join(model_files.folder_of(model), name)
        home.make_folder(os.path.dirname(target))
        os.replace(shutil.copyfile(cached, f"{target}.{os.getpid()}.tmp"), target)

    copy(model_files.TOKENIZER)
    for name in model_files.WEIGHTS:
        with suppress(RemoteEntryNotFoundError):
            return copy(name)
    return None


def _files(model: str) -> ModelFiles:
    if files := model_files.files_of(model):
        return files
    raise ModelError(
        f"{model} must hold {model_files.TOKENIZER} and one of {', '.join(model_files.WEIGHTS)}."
    )


def obtain(model: str) -> Model:
    """The loaded model, downloaded first if it is missing or damaged."""
    if model_files.is_local(model):
        return Model(_files(model))
    if present := model_files.files_of(model):
        with suppress(ModelError):
            return Model(present)
    try:
        _fetch(model, afresh=bool(present))
    except Exception as error:  # The hub's client raises its HTTP library's errors as well.
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"Could not download {model} ({cause}). Try again with `somtum reindex`."
        ) from error
    return Model(_files(model))
