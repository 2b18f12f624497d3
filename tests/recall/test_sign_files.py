"""The file of signs that windows share gives what reading every vector gives."""

from contextlib import closing

import numpy as np
import pytest
from support.stores import NOTES, fill

from somtum.app import embeddings
from somtum.core.project import locate
from somtum.recall.embedding import vector_index
from somtum.recall.embedding.vector_index import Meaning
from somtum.store.workspace import Workspace

TITLES = [title for title, _, _ in NOTES]


@pytest.fixture
def notes(user, library, model, monkeypatch):
    monkeypatch.setattr(vector_index, "MAPPED_FROM", 1)
    # Room for as many again, so that one more note fits into the file.
    monkeypatch.setattr(vector_index, "_SPARE_SHARE", 1)
    return fill(library)


def found_by_a_new_window(user):
    with closing(Workspace(locate(str(user.project)))) as workspace:
        meaning = Meaning(*embeddings.installed_models(workspace))
        docs = list(meaning.nearest(workspace.store, "memories", "a basket's cache", 10))
    titles = dict(user.sql("SELECT rowid, title FROM observations"))
    return [titles[doc] for doc in docs]


def sign_file(user):
    (file,) = user.folder.glob("signs/*")
    return file


def test_a_second_window_takes_the_signs_from_the_file(user, notes):
    first = found_by_a_new_window(user)
    assert first[0] == "Carts live in Redis" and sorted(first) == sorted(TITLES)
    assert found_by_a_new_window(user) == first
    saved = np.load(sign_file(user))
    saved["present"] = False
    np.save(sign_file(user), saved)
    assert found_by_a_new_window(user) == []


def test_later_vectors_are_added_and_leave_the_file_as_it_is(user, notes):
    found_by_a_new_window(user)
    before = sign_file(user).read_bytes()
    user.remember("Baskets are cached for a week")
    assert found_by_a_new_window(user)[0] == "Baskets are cached for a week"
    assert sign_file(user).read_bytes() == before


def test_the_file_is_made_again_once_a_vector_has_gone(user, notes):
    found_by_a_new_window(user)
    user.sql("DELETE FROM vectors WHERE doc = 1")
    found_by_a_new_window(user)
    assert np.load(sign_file(user))["present"].sum() == len(NOTES) - 1


@pytest.mark.parametrize("kept", [0, 40, 400])
def test_a_file_that_was_cut_short_is_made_again(user, notes, kept):
    expected = found_by_a_new_window(user)
    whole = sign_file(user).read_bytes()
    sign_file(user).write_bytes(whole[:kept])
    assert found_by_a_new_window(user) == expected
    assert sign_file(user).stat().st_size == len(whole)


def test_where_no_file_can_be_written_the_vectors_are_read(user, notes):
    (user.folder / "signs").write_text("in the way")
    assert sorted(found_by_a_new_window(user)) == sorted(TITLES)


def test_a_purge_removes_the_file(user, notes):
    found_by_a_new_window(user)
    file = sign_file(user)
    user.run("purge", notes[0].id, "--yes")
    assert not file.exists()
