"""Where the embedding models are. Importing this costs nothing; its submodules load libraries."""

import os
from dataclasses import dataclass

from somtum.core import home
from somtum.core.config.keys import KEYS
from somtum.core.config.loader import Settings, read_object
from somtum.recall.embedding import runtime

DEFAULT_MODEL = KEYS["retrieval.embeddings.model"].default
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MULTILINGUAL_DOWNLOAD = "480 MB"
NEEDS_EXTRA = (
    "The multilingual model needs Somtum's `multilingual` extra. Install Somtum again as you did before, "
    "from 'PATH[multilingual]' or 'somtum[multilingual] @ git+URL'."
)
# Stored vectors and fitted thresholds hold for these commits alone.
REVISIONS = {
    DEFAULT_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
POOLING = "1_Pooling/config.json"
# Names the commit that a model without a fixed revision was downloaded at.
ORIGIN = "origin.json"
# What the multilingual model is converted to.
LAYERS, LAYER_WEIGHTS, WORD_TABLE = "layers.onnx", "layers.data", "words.npy"
PIECES, PIECE_SCORES = "pieces.npy", "piece_scores.npy"
CONVERTED = LAYERS, LAYER_WEIGHTS, WORD_TABLE, PIECES, PIECE_SCORES
MULTILINGUAL_NAME = "multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class ModelFiles:
    # Stored with each vector, so that vectors of different models never meet.
    name: str
    weights: str
    tokenizer: str
    is_multilingual: bool = False
    # The first token stands for the text, as in BGE, and not the mean of all.
    pools_first_token: bool = False


def is_local(model: str) -> bool:
    return model.startswith(("~", ".")) or os.path.isabs(model)


def folder_of(model: str) -> str:
    if is_local(model):
        return os.path.realpath(os.path.expanduser(model))
    return home.path("models", model.replace("/", "--").replace("\\", "--"))


def files_of(model: str) -> ModelFiles | None:
    folder = folder_of(model)
    weights = next(filter(os.path.isfile, (os.path.join(folder, name) for name in WEIGHTS)), None)
    if not weights or not os.path.isfile(tokenizer := os.path.join(folder, TOKENIZER)):
        return None
    name = f"{folder}@{os.path.getsize(weights)}" if is_local(model) else model
    if commit := read_object(os.path.join(folder, ORIGIN)).get("commit"):
        name += f"@{commit}"
    if read_object(os.path.join(folder, POOLING)).get("pooling_mode_cls_token"):
        return ModelFiles(f"{name}+cls", weights, tokenizer, pools_first_token=True)
    return ModelFiles(name, weights, tokenizer)


def multilingual_files() -> ModelFiles | None:
    paths = {name: os.path.join(folder_of(MULTILINGUAL_NAME), name) for name in CONVERTED}
    if not all(map(os.path.isfile, paths.values())):
        return None
    return ModelFiles(MULTILINGUAL_NAME, paths[LAYERS], paths[PIECES], is_multilingual=True)


def lacks_extra() -> bool:
    """Only converting the multilingual model takes these packages."""
    from importlib.util import find_spec

    return not all(map(find_spec, ("onnx", "safetensors")))


def chosen(model: str, multilingual: bool) -> tuple[ModelFiles, ...]:
    """That model, and then the multilingual one, which serves only beside it."""
    if not (runtime.is_installed() and (first := files_of(model))):
        return ()
    second = multilingual_files() if multilingual else None
    return (first, second) if second else (first,)


def all_available(settings: Settings) -> tuple[ModelFiles, ...]:
    if not settings.retrieval_embeddings_enabled:
        return ()
    return chosen(settings.retrieval_embeddings_model, settings.retrieval_embeddings_multilingual)
