"""What keeps a window's server small must not change what it computes."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from tokenizers import Tokenizer, Truncation

from somtum.recall.embedding import mapped_weights, model_files
from somtum.recall.embedding.english_pieces import EnglishPieces
from somtum.recall.embedding.onnx_model import TOKENS, Model

TEXT = "Why does the café's checkout_total() round 19.99 down?"
WORDS = [
    *"the Checkout unaffable getElementById a0 19.99 don't ## [SEP] [sep] [MASK] x".split(),
    *"Café İstanbul ΟΔΟΣ straße ทดสอบ 数据库 ログイン 한국어 Привет हिन्दी مَرحبا 🙂 ﬁ".split(),
    *" \t\n\r\0\x0b\x1c\x85\xa0\u2028\u3000\u200b\ufffd\u0301\ue000$^`~_-—…“¿≠",
    "a" * 100,
]


@pytest.fixture(scope="module")
def tokenizers(model_folder):
    path = str(next(model_folder.glob("*/tokenizer.json")))
    return EnglishPieces(path), Tokenizer.from_file(path).compile()


@given(text=st.lists(st.sampled_from(WORDS), max_size=40).map("".join))
@example(text=" ".join(WORDS[::-1]))
@example(text=TEXT * 20)
def test_the_small_tokenizer_gives_the_librarys_ids(tokenizers, text):
    small, library = tokenizers
    expected = library.encode(text, padding=None, truncation=Truncation(TOKENS)).ids
    assert small.ids(text, TOKENS) == expected


@pytest.fixture
def files(model):
    return model_files.files_of(model_files.DEFAULT_MODEL)


def copies(user):
    return list(user.data.glob("models/mapped/*/*/weights.data"))


def agrees_with_the_original(files):
    expected = Model(files).embed(TEXT)
    return Model(files, is_resident=True).embed(TEXT) == pytest.approx(expected, abs=1e-6)


def test_one_mapped_copy_gives_the_same_vectors_and_follows_the_models_file(user, files):
    assert agrees_with_the_original(files)
    (copy,) = copies(user)
    made = copy.stat().st_mtime_ns
    held = Model(files, is_resident=True)
    assert copy.stat().st_mtime_ns == made
    if sys.platform == "linux":
        assert str(copy) in Path("/proc/self/maps").read_text()
    del held

    os.utime(files.weights, (0, 0))
    mapped_weights.copy_of(files.weights)
    assert len(copies(user)) == 1 and copies(user) != [copy]


def test_a_damaged_copy_is_passed_over_and_then_made_again(user, files):
    mapped_weights.copy_of(files.weights)
    copies(user)[0].write_bytes(b"cut short")
    assert agrees_with_the_original(files)
    assert "the model is not shared" in (user.data / "hook.log").read_text()
    Model(files, is_resident=True)
    assert copies(user)[0].stat().st_size > 10**7


def test_the_model_works_where_no_copy_can_be_written(user, files):
    (user.data / "models" / "mapped").write_text("in the way")
    assert agrees_with_the_original(files)


def test_a_server_imports_the_sdks_client_only_if_it_is_asked_for():
    script = """
import sys
from somtum.server.mcp import lean_sdk
lean_sdk.load()
import somtum.server.mcp.protocol
assert not {"mcp.client", "mcp.server.mcpserver", "cryptography"} & sys.modules.keys()
from mcp import Client
from mcp.server import MCPServer
"""
    subprocess.run([sys.executable, "-c", script], check=True)
