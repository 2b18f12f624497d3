import shutil

import pytest
from support.stores import fill

from somtum.app.runtime.resident_model import IDLE_SECONDS, ResidentModel
from somtum.core.project import locate
from somtum.store.workspace import Workspace

PARAPHRASE = "which database caches a basket"


@pytest.mark.e2e
@pytest.mark.processes
def test_reindex_downloads_the_model_and_embeds_what_lacks_a_vector(
    user, library, hub_env, model_folder
):
    fill(library)
    assert "somtum reindex" in user.run("reindex", status=1).stderr
    assert "keywords alone" in user.run("search", "x", "--strategy", "hybrid").stderr
    assert user.json("reindex", env=hub_env) == {
        "ok": True,
        "project_id": user.id,
        "embedded": 5,
        "failed": 0,
    }
    assert user.json("reindex")["embedded"] == 0


@pytest.mark.parametrize("strategy", ["embeddings", "hybrid", "index"])
def test_a_paraphrase_is_found_by_meaning_and_not_by_words(user, library, model, strategy):
    fill(library)
    done = user.run("search", PARAPHRASE, "--strategy", strategy)
    assert "Carts live in Redis" in done.stdout.splitlines()[0]
    assert ("served by hybrid" in done.stderr) == (strategy == "index")
    assert user.titles("search", PARAPHRASE, "--strategy", "bm25") == []
    assert user.titles("search", "volcanic eruption", "--strategy", strategy) == []


def test_new_and_edited_memories_get_vectors_by_themselves(user, model):
    memory_id = user.remember("Carts live in Redis")
    user.settle()
    (before,) = user.sql("SELECT vector FROM vectors")
    user.run("edit", memory_id, env={"EDITOR": "sed -i.bak s/Redis/Postgres/"})
    user.end_turn(user.conversation().fix_vat())
    after = user.sql("SELECT vector FROM vectors")
    assert len(after) == 2 and before not in after


def test_a_local_folder_is_another_model_whose_vectors_stay_apart(
    user, library, model, model_folder
):
    fill(library)
    user.run("reindex")
    user.sql("UPDATE vectors SET vector = x'00'")
    user.set(
        "retrieval.embeddings.model",
        shutil.copytree(next(model_folder.iterdir()), user.home / "mine"),
    )
    assert user.json("reindex")["embedded"] == 5
    assert user.titles("search", PARAPHRASE)[0] == "Carts live in Redis"


def test_turned_off_reindex_says_so(user):
    user.set("retrieval.embeddings.enabled", "false")
    assert user.json("reindex", status=1) == {"ok": False, "reason": "disabled"}


def test_the_model_is_never_waited_for_and_is_let_go_when_idle(user, model):
    now = [0]
    project = locate(str(user.project))
    resident, workspace = ResidentModel(project, clock=lambda: now[0]), Workspace(project)
    assert resident.meaning(workspace) is None
    resident.finish_loading(60)
    resident.release_if_idle()
    assert resident.meaning(workspace)

    now[0] += IDLE_SECONDS + 1
    resident.release_if_idle()
    assert resident.meaning(workspace) is None
    resident.finish_loading(60)
    assert resident.meaning(workspace)


def test_a_note_that_alone_means_the_same_is_injected_with_no_word_in_common(user, library, model):
    fill(library)
    library.remember("Invoices are printed with a header that shows the company's logo.")
    user.settle()
    with user.mcp() as server:
        server.wait_for_model()
        asked = "Does the bill carry our brand emblem at the top of the printout?"
        assert "logo" in server.told("pre_prompt", prompt=asked)
        assert server.told("pre_prompt", session="next", prompt="Suggest a hike for Sunday") == ""
