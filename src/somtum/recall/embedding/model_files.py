"""Where the embedding model is. Importing this costs nothing; its submodules load libraries."""

import os
from dataclasses import dataclass

from somtum.core import home
from somtum.core.config.keys import KEYS
from somtum.core.config.loader import Settings

DEFAULT_MODEL = KEYS["retrieval.embeddings.model"].default
TOKENIZER = "tokenizer.json"
WEIGHTS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")


@dataclass(frozen=True)
class ModelFiles:
    # Stored with each vector, so that vectors of different models never meet.
    name: str
    weights: str
    tokenizer: str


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
    return ModelFiles(name, weights, tokenizer)


def available(settings: Settings) -> ModelFiles | None:
    """The chosen model, if meaning is turned on and the model is on this machine."""
    enabled = settings.retrieval_embeddings_enabled
    return files_of(settings.retrieval_embeddings_model) if enabled else None
