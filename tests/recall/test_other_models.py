"""A model of the user's choice, which the hub's cache holds, with no network."""

import shutil

import numpy as np
import pytest

from somtum.core.errors import ModelError
from somtum.recall.embedding import download, model_files

onnx = pytest.importorskip("onnx")

MODEL = "example/encoder"
FIRST_TOKEN = 101
WORDS = np.random.default_rng(0).normal(size=(30_522, 8)).astype(np.float32)


def save_word_table(path):
    """A model whose weights lie in a second file, as those of large ones do."""
    ids = onnx.helper.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, None])
    states = onnx.helper.make_tensor_value_info("states", onnx.TensorProto.FLOAT, [1, None, 8])
    lookup = onnx.helper.make_node("Gather", ["words", "input_ids"], ["states"])
    table = onnx.numpy_helper.from_array(WORDS, "words")
    graph = onnx.helper.make_graph([lookup], "table", [ids], [states], [table])
    made = onnx.helper.make_model(
        graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 17)]
    )
    onnx.save(made, path, save_as_external_data=True, location=f"{path.name}_data")


@pytest.fixture
def publish(user, model_folder, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(user.home / "hub"))
    repository = user.home / "hub" / "models--example--encoder"

    def at(commit, pooling=None):
        snapshot = repository / "snapshots" / commit
        for folder in (snapshot / "onnx", snapshot / "1_Pooling", repository / "refs"):
            folder.mkdir(parents=True, exist_ok=True)
        (repository / "refs" / "main").write_text(commit)
        shutil.copy(next(model_folder.glob("*/tokenizer.json")), snapshot)
        save_word_table(snapshot / "onnx" / "model.onnx")
        if pooling:
            (snapshot / model_files.POOLING).write_text(pooling)
        return snapshot

    return at


@pytest.mark.parametrize("first", [False, True])
def test_its_second_file_and_its_pooling_come_along(publish, first):
    publish("a" * 40, f'{{"pooling_mode_cls_token": {str(first).lower()}}}')
    expected = WORDS[FIRST_TOKEN] / np.linalg.norm(WORDS[FIRST_TOKEN])
    assert np.allclose(download.obtain(MODEL).embed("carts live in redis"), expected) == first


def test_vectors_of_another_commit_stay_apart(user, publish):
    user.remember("Carts live in Redis")
    user.set("retrieval.embeddings.model", MODEL)
    publish("a" * 40)
    assert user.json("reindex")["embedded"] == 1
    publish("b" * 40)
    assert user.json("reindex")["embedded"] == 0
    shutil.rmtree(user.data / "models")
    assert user.json("reindex")["embedded"] == 1


def test_without_weights_nothing_passes_for_a_model(publish):
    shutil.rmtree(publish("a" * 40) / "onnx")
    with pytest.raises(ModelError, match=f"download {MODEL}"):
        download.obtain(MODEL)
    assert model_files.files_of(MODEL) is None
