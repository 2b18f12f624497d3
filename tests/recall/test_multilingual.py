import json
import math
import shutil
import sys
from contextlib import closing

import numpy as np
import pytest
from support.stores import fill

from somtum.app.runtime import embeddings
from somtum.core.project import locate
from somtum.recall.embedding import model_files
from somtum.recall.embedding.sentencepiece import WordPieces
from somtum.recall.embedding.vector_index import Meaning
from somtum.store.workspace import Workspace

SETTING = "retrieval.embeddings.multilingual"
CARTS, INVOICES = "Carts live in Redis", "ใบกำกับภาษีต้องมีเลขประจำตัวผู้เสียภาษี"
THAI_CARTS = "ตะกร้าสินค้าหมดอายุหลังหนึ่งสัปดาห์ใช่ไหม"
TEXTS = [
    "Hello,  wORLD!\nparse_webhook(raw) → 𓀀𓀀 ①",
    "แก้บั๊กการชำระเงินใน checkout.py ให้หน่อย",
    "令牌过期后没有刷新，导致验证失败。",
    "¿Dónde está el carrito? Почему счёт пуст? الْفَاتُورَةُ 결제 오류 đặt vé",
]


def workspace_of(user):
    return closing(Workspace(locate(str(user.project))))


def talk_in_thai(user):
    talk = user.conversation()
    talk.ask("ทำไมการอัปโหลดรูปภาพขนาดใหญ่ถึงล้มเหลว")
    talk.say("เซิร์ฟเวอร์จำกัดขนาดไฟล์รูปภาพที่อัปโหลดไว้ที่หนึ่งเมกะไบต์")
    return talk


def test_a_search_in_one_language_finds_work_in_another(user, library, multilingual):
    fill(library)
    user.end_turn(talk_in_thai(user))
    for words, title in [
        (THAI_CARTS, CARTS),
        ("购物车一周后过期吗", CARTS),
        ("¿Los carritos caducan después de una semana?", CARTS),
        ("which taxpayer number must a tax invoice show", INVOICES),
        ("user authentication fails when the token expires", "修复用户身份验证失败"),
    ]:
        assert user.titles("search", words)[0] == title
    assert "เมกะไบต์" in user.passages("limit on the file size of uploaded images")[0]
    assert user.titles("search", "ภูเขาไฟระเบิด") == []

    with user.mcp() as server:
        server.wait_for_model()
        assert CARTS in json.dumps(server.use("recall", query=THAI_CARTS))


def test_english_with_english_is_judged_as_before_and_the_rest_is_marked(
    user, library, multilingual
):
    fill(library)
    user.run("reindex")
    english, chinese, docs = [1, 2, 3], 5, [1, 2, 3, 4, 5]
    with workspace_of(user) as workspace:
        first, second = embeddings.installed_models(workspace)

        def near(words, *models, among=docs):
            return Meaning(*models).nearest(workspace.store, "memories", words, 5, among)

        def across(words):
            return sorted(
                doc for doc, (_, _, is_across) in near(words, first, second).items() if is_across
            )

        alone, both = near("cart expiry", first), near("cart expiry", first, second)
        assert [both[doc] for doc in english] == [alone[doc] for doc in english]
        assert list(near("cart expiry", first, second, among=[chinese])) == [chinese]
        assert across("cart expiry") == [4, chinese]
        assert across(THAI_CARTS) == [*english, chinese]
        assert near(THAI_CARTS, first) == {} == near("Wo wird der Warenkorb gespeichert?", first)


def reference_vector(weights, ids):
    """BERT as published, in plain numpy and full precision."""

    def dense(values, name):
        return values @ weights.get_tensor(f"{name}.weight").T + weights.get_tensor(f"{name}.bias")

    def normalized(values, name):
        values = (values - values.mean(1, keepdims=True)) / values.std(1, keepdims=True)
        scale, bias = (
            weights.get_tensor(f"{name}.LayerNorm.{part}") for part in ("weight", "bias")
        )
        return values * scale + bias

    words = weights.get_slice("embeddings.word_embeddings.weight")
    states = np.concatenate([words[each : each + 1] for each in ids])
    states += weights.get_tensor("embeddings.position_embeddings.weight")[: len(ids)]
    states += weights.get_tensor("embeddings.token_type_embeddings.weight")[0]
    states = normalized(states, "embeddings")
    for layer in (f"encoder.layer.{number}" for number in range(12)):
        query, key, value = (
            dense(states, f"{layer}.attention.self.{part}").reshape(-1, 12, 32).swapaxes(0, 1)
            for part in ("query", "key", "value")
        )
        shares = np.exp(query @ key.swapaxes(1, 2) / 32**0.5)
        mixed = (shares / shares.sum(2, keepdims=True) @ value).swapaxes(0, 1).reshape(-1, 384)
        name = f"{layer}.attention.output"
        states = normalized(states + dense(mixed, f"{name}.dense"), name)
        wide = dense(states, f"{layer}.intermediate.dense")
        wide *= (1 + np.vectorize(math.erf)(wide / 2**0.5)) / 2
        states = normalized(states + dense(wide, f"{layer}.output.dense"), f"{layer}.output")
    return states.mean(0) / np.linalg.norm(states.mean(0))


@pytest.mark.e2e
@pytest.mark.processes
def test_reindex_converts_the_published_model_faithfully(user, library, model, hub_env):
    from huggingface_hub import try_to_load_from_cache
    from safetensors import safe_open
    from tokenizers import Tokenizer

    def published(name):
        repository = model_files.MULTILINGUAL_MODEL
        cache, revision = f"{hub_env['HF_HOME']}/hub", model_files.REVISIONS[repository]
        return try_to_load_from_cache(repository, name, cache, revision)

    fill(library)
    user.set(SETTING, "true")
    assert "somtum reindex" in user.run("reindex", status=1).stderr
    assert user.json("reindex", env=hub_env)["embedded"] == 5

    files = model_files.multilingual_files()
    converted = embeddings.open_model(files)
    pieces = WordPieces(files.tokenizer, files.tokenizer.replace("pieces", "piece_scores"))
    tokenizer = Tokenizer.from_file(published("tokenizer.json")).compile()
    with safe_open(published("model.safetensors"), "numpy") as weights:
        for text in TEXTS:
            ids = tokenizer.encode(text, padding=None).ids
            assert pieces.ids(text, 128) == ids
            assert converted.embed(text) @ reference_vector(weights, ids) > 0.98


def test_a_damaged_model_leaves_english_working_and_doctor_mends_it(
    user, library, multilingual, hub_env
):
    (user.data / "models" / model_files.MULTILINGUAL_NAME / model_files.LAYER_WEIGHTS).write_bytes(
        b"cut"
    )
    fill(library)
    assert user.titles("search", "which database caches a basket")[0] == CARTS
    assert "damaged" in user.run("doctor", status=1).stdout
    user.spawns = True  # The hub's client reads its environment once.
    user.run("doctor", "--fix", env=hub_env, status=None)
    assert user.titles("search", THAI_CARTS)[0] == CARTS


def test_turned_off_it_makes_no_vectors_though_it_is_there(user, library, multilingual):
    user.set(SETTING, "false")
    fill(library)
    user.run("reindex")
    assert user.sql("SELECT DISTINCT model FROM vectors") == [(model_files.DEFAULT_MODEL,)]


def test_without_the_extra_it_is_named_and_english_works(user, library, model, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnx", None)
    fill(library)
    user.set(SETTING, "true")
    assert "`multilingual` extra" in user.run("reindex", status=1).stderr
    assert "480 MB" in user.run("status").stdout
    assert user.titles("search", "which database caches a basket")[0] == CARTS


@pytest.mark.parametrize(
    ("locale", "has_thai", "is_offered"),
    [("en_US.UTF-8", False, False), ("C.UTF-8", True, True), ("de_DE.UTF-8", False, True)],
)
def test_init_with_yes_names_the_model_and_leaves_it(user, locale, has_thai, is_offered):
    talk_in_thai(user) if has_thai else user.conversation().fix_vat()
    printed = user.run("init", "--yes", env={"LANG": locale}).stdout
    assert ("480 MB" in printed) == (SETTING in printed) == is_offered
    assert user.json("config", "get", SETTING) is False


def test_init_asks_on_a_terminal_and_then_uses_it(user, model, multilingual_folder):
    shutil.copytree(multilingual_folder, user.data / "models", dirs_exist_ok=True)
    user.set("extraction.backend", "none")
    talk_in_thai(user)
    with user.terminal("init") as terminal:
        terminal.expect("480 MB")
        terminal.sendline("y")
    user.settle()
    assert len(user.sql("SELECT DISTINCT model FROM passage_vectors")) == 2
    assert user.passages("limit on the file size of uploaded images")
