"""Turning the multilingual model, as its makers publish it, into small files that processes can share.

The layers become an ONNX graph with 8-bit weights. The word table, four fifths of the model, stays
outside it, so that only the rows in use are ever read.
"""

import json
import os
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from somtum.recall.embedding import model_files, sentencepiece

_ROWS_AT_ONCE = 10_000
# The layers' weights are unsigned, since signed ones overflow on x86 processors without VNNI.
_ZERO_POINT = 128
_RUNTIME_DOMAIN = "com.microsoft"


def _quantized(
    values: NDArray[np.float32], axis: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.maximum(np.abs(values).max(axis=axis, keepdims=True), 1e-9) / 127
    return np.round(values / scales).astype(np.int8), scales.ravel()


class _Encoder:
    """Builds BERT's layers: from a text's word vectors to the mean of its last hidden states."""

    def __init__(self, weights: Any, config: dict[str, Any]) -> None:
        self._weights, self._config = weights, config
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def _constant(self, values: NDArray[Any]) -> str:
        name = f"constant{len(self._constants)}"
        self._constants.append(numpy_helper.from_array(np.ascontiguousarray(values), name))
        return name

    def _stored(self, name: str) -> str:
        return self._constant(self._weights.get_tensor(name))

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"value{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, inputs, [name], **attributes))
        return name

    def _dense(self, values: str, name: str) -> str:
        matrix = self._weights.get_tensor(f"{name}.weight").T
        levels, scales = _quantized(matrix, 0)
        inputs = (
            values,
            self._constant((levels.astype(np.int16) + _ZERO_POINT).astype(np.uint8)),
            self._constant(scales),
            self._constant(np.full(len(scales), _ZERO_POINT, np.uint8)),
            self._stored(f"{name}.bias"),
        )
        return self._node("DynamicQuantizeMatMul", *inputs, domain=_RUNTIME_DOMAIN)

    def _normalized_sum(self, one: str, other: str, name: str) -> str:
        return self._node(
            "LayerNormalization",
            self._node("Add", one, other),
            self._stored(f"{name}.LayerNorm.weight"),
            self._stored(f"{name}.LayerNorm.bias"),
            epsilon=self._config["layer_norm_eps"],
        )

    def _attention(self, states: str, name: str) -> str:
        size, heads = self._config["hidden_size"], self._config["num_attention_heads"]
        by_head = self._constant(np.array([-1, heads, size // heads], np.int64))

        def projected(part: str, order: list[int]) -> str:
            split = self._node("Reshape", self._dense(states, f"{name}.self.{part}"), by_head)
            return self._node("Transpose", split, perm=order)

        scores = self._node("MatMul", projected("query", [1, 0, 2]), projected("key", [1, 2, 0]))
        scale = self._constant(np.array([(size // heads) ** -0.5], np.float32))
        shares = self._node("Softmax", self._node("Mul", scores, scale))
        mixed = self._node("MatMul", shares, projected("value", [1, 0, 2]))
        whole = self._constant(np.array([-1, size], np.int64))
        joined = self._node("Reshape", self._node("Transpose", mixed, perm=[1, 0, 2]), whole)
        output = self._dense(joined, f"{name}.output.dense")
        return self._normalized_sum(output, states, f"{name}.output")

    def _layer(self, states: str, name: str) -> str:
        attended = self._attention(states, f"{name}.attention")
        wide = self._dense(attended, f"{name}.intermediate.dense")
        output = self._dense(
            self._node("Gelu", wide, domain=_RUNTIME_DOMAIN), f"{name}.output.dense"
        )
        return self._normalized_sum(output, attended, f"{name}.output")

    def model(self) -> onnx.ModelProto:
        size, stored = self._config["hidden_size"], self._weights.get_tensor
        places = stored("embeddings.position_embeddings.weight")
        places = self._constant(places + stored("embeddings.token_type_embeddings.weight")[0])
        states = self._normalized_sum("words", self._node("Gather", places, "places"), "embeddings")
        for number in range(self._config["num_hidden_layers"]):
            states = self._layer(states, f"encoder.layer.{number}")
        mean = self._node("ReduceMean", states, axes=[0], keepdims=0)
        inputs = [
            helper.make_tensor_value_info("words", TensorProto.FLOAT, ["length", size]),
            helper.make_tensor_value_info("places", TensorProto.INT64, ["length"]),
        ]
        outputs = [helper.make_tensor_value_info(mean, TensorProto.FLOAT, [size])]
        return helper.make_model(
            helper.make_graph(self._nodes, "encoder", inputs, outputs, self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME_DOMAIN, 1)],
            ir_version=8,
        )


def _save_word_table(weights: Any, path: str) -> None:
    source = weights.get_slice("embeddings.word_embeddings.weight")
    count, size = source.get_shape()
    table = np.zeros(count, [("levels", "i1", size), ("scale", "<f4")])
    for start in range(0, count, _ROWS_AT_ONCE):
        rows = slice(start, min(start + _ROWS_AT_ONCE, count))
        table["levels"][rows], table["scale"][rows] = _quantized(source[rows], 1)
    np.save(path, table)


def convert(config_path: str, tokenizer_path: str, weights_path: str, folder: str) -> None:
    def target(name: str) -> str:
        return os.path.join(folder, name)

    with open(config_path, "rb") as config, open(tokenizer_path, "rb") as tokenizer:
        settings, vocabulary = json.load(config), json.load(tokenizer)["model"]["vocab"]
    sentencepiece.save(vocabulary, target(model_files.PIECES), target(model_files.PIECE_SCORES))
    with safe_open(weights_path, "numpy") as weights:
        _save_word_table(weights, target(model_files.WORD_TABLE))
        # The runtime maps weights that lie in a file of their own, so processes share them.
        onnx.save(
            _Encoder(weights, settings).model(),
            target(model_files.LAYERS),
            save_as_external_data=True,
            location=model_files.LAYER_WEIGHTS,
        )
