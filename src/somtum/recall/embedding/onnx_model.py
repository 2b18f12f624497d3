"""Turning a text into a unit vector, with an ONNX sentence model."""

import os
from collections.abc import Callable
from itertools import combinations

# Otherwise its import alone writes a device id and an event store for telemetry.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import numpy as np
import onnxruntime

from somtum.core.errors import ModelError
from somtum.recall.embedding.model_files import DEFAULT_MODEL, ModelFiles
from somtum.recall.embedding.packing import Vector

TOKENS = 128
# Someone waits for a query's vector, and in English this many tokens rank nearly as well in half the time.
_ENGLISH_QUERY_TOKENS = 64
_CHARACTERS = 1_200
_UNRELATED = (
    "The checkout page shows the wrong total.",
    "How do I rotate the logs on this server?",
    "She adopted a puppy last spring.",
    "Rename the parser's config option.",
    "The chart's legend overlaps its axis.",
)
_UNRELATED_IN_DEFAULT_MODEL = 0.03


def open_session(path: str, shares_weights: bool = False) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # One thread and no arena: as fast for one short text, and memory does not creep up.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.enable_cpu_mem_arena = False
    options.log_severity_level = 4
    if shares_weights:
        # Packing would give each process a copy of its own.
        options.add_session_config_entry("session.disable_prepacking", "1")
    onnxruntime.disable_telemetry_events()
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def _open_tokenizer(path: str) -> Callable[[str, int], list[int]]:
    from tokenizers import Tokenizer, Truncation

    tokenizer = Tokenizer.from_file(path).compile()
    return lambda text, most: tokenizer.encode(text, padding=None, truncation=Truncation(most)).ids


class Model:
    def __init__(self, files: ModelFiles) -> None:
        self.files, self.name = files, files.name
        try:
            self._open()
            self.size = len(self.embed("probe"))
        except Exception as error:  # Both libraries raise bare exceptions.
            raise ModelError(
                f"The model {self.name} is damaged or unsuitable. `somtum reindex` fetches it again."
            ) from error
        self._floor = self._cosine_of_unrelated()

    def _cosine_of_unrelated(self) -> float:
        if self.name == DEFAULT_MODEL:
            return _UNRELATED_IN_DEFAULT_MODEL
        pairs = combinations(map(self.embed, _UNRELATED), 2)
        return min(float(np.mean([one @ other for one, other in pairs])), 0.95)

    def _open(self) -> None:
        self._token_ids = _open_tokenizer(self.files.tokenizer)
        self._session = open_session(self.files.weights)
        self._inputs = [each.name for each in self._session.get_inputs()]

    def _pooled(self, text: str, tokens: int) -> Vector:
        ids = np.array([self._token_ids(text, tokens)], dtype=np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self.files.pools_first_token else output.mean(axis=0)
        pooled: Vector = output
        return pooled

    def embed(self, text: str, tokens: int = TOKENS) -> Vector:
        pooled = self._pooled(text[:_CHARACTERS], tokens)
        return pooled / max(float(np.linalg.norm(pooled)), 1e-9)

    def embed_query(self, text: str) -> Vector:
        return self.embed(text, _ENGLISH_QUERY_TOKENS if self.name == DEFAULT_MODEL else TOKENS)

    def label(self, text: str) -> bytes:
        """What is stored after a text's vector: its language, if the model reads several."""
        return b""

    def on_default_scale(self, cosine: float) -> float:
        """Some models put all texts close together, and thresholds are set for the default."""
        return 1 - (1 - cosine) * (1 - _UNRELATED_IN_DEFAULT_MODEL) / (1 - self._floor)
