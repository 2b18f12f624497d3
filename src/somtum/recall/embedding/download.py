"""Fetching a model from its hub. Only `init`, `reindex` and `doctor --fix` do this."""

import json
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from somtum.core import home
from somtum.core.errors import ModelError
from somtum.recall.embedding import model_files
from somtum.recall.embedding.model_files import ModelFiles
from somtum.recall.embedding.onnx_model import Model

_PUBLISHED = "config.json", model_files.TOKENIZER, "model.safetensors"


def _download(model: str, name: str, afresh: bool = False, commit: str | None = None) -> str:
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    revision = model_files.REVISIONS.get(model, commit)
    return hf_hub_download(model, name, revision=revision, force_download=afresh)


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub's client raises its HTTP library's errors as well.
        cause = str(error).strip().partition("\n")[0][:200]
        raise ModelError(
            f"Could not {action} ({cause}). Try again with `somtum reindex`."
        ) from error


def _download_all(model: str, afresh: bool) -> tuple[str, dict[str, str]]:
    """One commit, and where the hub's cache has each of its files that is needed."""
    from huggingface_hub.errors import EntryNotFoundError

    cached = {model_files.TOKENIZER: _download(model, model_files.TOKENIZER, afresh)}
    commit = os.path.basename(os.path.dirname(cached[model_files.TOKENIZER]))

    def add(name: str) -> None:
        cached[name] = _download(model, name, afresh, commit)

    if model == model_files.DEFAULT_MODEL:
        add(model_files.WEIGHTS[0])
        return commit, cached
    for weights in model_files.WEIGHTS:
        try:
            add(weights)
            break
        # Offline, a file that the model lacks looks like one that was never fetched.
        except EntryNotFoundError:
            if weights == model_files.WEIGHTS[-1]:
                raise
    for optional in (f"{weights}_data", model_files.POOLING):
        with suppress(EntryNotFoundError):
            add(optional)
    return commit, cached


def _fetch(model: str, afresh: bool) -> None:
    commit, cached = _download_all(model, afresh)
    folder = model_files.folder_of(model)
    # Nothing of another commit may stay. The tokenizer goes first and comes last, so that
    # a folder that is half done does not pass for a model.
    for name in (model_files.TOKENIZER, *model_files.WEIGHTS, model_files.POOLING):
        with suppress(FileNotFoundError):
            os.remove(os.path.join(folder, name))
    home.make_folder(folder)
    if model not in model_files.REVISIONS:
        home.write(os.path.join(folder, model_files.ORIGIN), json.dumps({"commit": commit}))
    for name, path in reversed(cached.items()):
        # A copy of our own: the hub's cache may be cleaned, or lie elsewhere for the server.
        target = os.path.join(folder, name)
        home.make_folder(os.path.dirname(target))
        os.replace(shutil.copyfile(path, f"{target}.{os.getpid()}.tmp"), target)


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
    with _explained(f"download {model}"):
        _fetch(model, afresh=bool(present))
    return Model(_files(model))


def _fetch_and_convert() -> None:
    from somtum.recall.embedding import conversion

    model, folder = (
        model_files.MULTILINGUAL_MODEL,
        model_files.folder_of(model_files.MULTILINGUAL_NAME),
    )
    with _explained(f"download {model}"):
        config, tokenizer, weights = (_download(model, name) for name in _PUBLISHED)
    home.make_folder(folder)
    with _explained(f"convert {model}"), tempfile.TemporaryDirectory(dir=folder) as draft:
        conversion.convert(config, tokenizer, weights, draft)
        # Replaced and never written over, since a running server has them mapped.
        for name in model_files.CONVERTED:
            os.replace(os.path.join(draft, name), os.path.join(folder, name))


def obtain_multilingual() -> Model:
    """The loaded model, downloaded and converted first if it is missing or damaged."""
    from somtum.recall.embedding.multilingual_model import MultilingualModel

    if present := model_files.multilingual_files():
        with suppress(ModelError):
            return MultilingualModel(present)
    if model_files.lacks_extra():
        raise ModelError(f"{model_files.NEEDS_EXTRA} Then run `somtum reindex`.")
    _fetch_and_convert()
    files = model_files.multilingual_files()
    assert files
    return MultilingualModel(files)
