"""Turning a text into a unit vector, with an ONNX sentence model."""

from itertools import combinations

import numpy as np
import onnxruntime
from tokenizers import Tokenizer, Truncation

from somtum.core.errors import ModelError
from somtum.recall.embedding.model_files import DEFAULT_MODEL, ModelFiles
from somtum.recall.embedding.packing import Vector

_TOKENS = 128
_CHARACTERS = 1_200
_UNRELATED = (
    "The checkout page shows the wrong total.",
    "How do I rotate the logs on this server?",
    "She adopted a puppy last spring.",
    "Rename the parser's config option.",
    "The chart's legend overlaps its axis.",
)
_UNRELATED_IN_DEFAULT_MODEL = 0.03


class Model:
    def __init__(self, files: ModelFiles) -> None:
        self.files, self.name = files, files.name
        options = onnxruntime.SessionOptions()
        # One thread and no arena: as fast for one short text, and memory does not creep up.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.enable_cpu_mem_arena = False
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        try:
            self._tokenizer = Tokenizer.from_file(files.tokenizer).compile()
            self._session = onnxruntime.InferenceSession(
                files.weights, options, ["CPUExecutionProvider"]
            )
            self._inputs = [each.name for each in self._session.get_inputs()]
            self.size = len(self.embed("probe"))
        except Exception as error:  # Both libraries raise bare exceptions.
            raise ModelError(
                f"The model {self.name} is damaged or unsuitable. `somtum reindex` fetches it again."
            ) from error
        self._floor = _UNRELATED_IN_DEFAULT_MODEL
        if self.name != DEFAULT_MODEL:
            pairs = combinations(map(self.embed, _UNRELATED), 2)
            self._floor = min(float(np.mean([one @ other for one, other in pairs])), 0.95)

    def embed(self, text: str) -> Vector:
        encoded = self._tokenizer.encode(
            text[:_CHARACTERS], padding=None, truncation=Truncation(_TOKENS)
        )
        ids = np.array([encoded.ids], dtype=np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        output = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        pooled: Vector = output.mean(axis=0) if output.ndim == 2 else output
        return pooled / max(float(np.linalg.norm(pooled)), 1e-9)

    def on_default_scale(self, cosine: float) -> float:
        """Some models put all texts close together, and thresholds are set for the default."""
        return 1 - (1 - cosine) * (1 - _UNRELATED_IN_DEFAULT_MODEL) / (1 - self._floor)
