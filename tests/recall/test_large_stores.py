"""A large store is searched by short cuts, which must still find the best match."""

from contextlib import closing

import numpy as np
import pytest
from support.decisions import talk_through
from support.stores import import_notes

from somtum.core import home
from somtum.core.project import locate
from somtum.recall import journal_corpus, memory_corpus
from somtum.recall.embedding import binary_index, packing
from somtum.recall.query import Query
from somtum.recall.ranking import rank
from somtum.store.workspace import ProjectView

SIZE, BITS = 384, 4


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)).astype(np.float32)


def signs_of(vectors):
    found = binary_index.Signs(SIZE)
    found.make_room(len(vectors))
    packed = [packing.pack(vector, BITS) for vector in vectors]
    found.add(list(range(len(vectors))), packing.planes_of(packed, SIZE, BITS))
    return found


@pytest.mark.parametrize("sampled", [0, 100, 300])
def test_the_coarse_pass_keeps_the_nearest_however_unlike_them_its_sample_is(sampled):
    distances = np.random.default_rng(0).integers(50, 200, 5_000).astype(np.uint16)
    distances[: 20 * binary_index._SAMPLE_STEP : binary_index._SAMPLE_STEP] = sampled
    kept = binary_index._smallest(distances, 200)
    assert sorted(distances[kept]) == sorted(distances)[:200]


def test_the_coarse_pass_finds_a_text_that_is_only_somewhat_near():
    chance = np.random.default_rng(0)
    vectors = unit(chance.normal(size=(10_000, SIZE)))
    stored = signs_of(vectors)
    for doc in range(0, len(vectors), 500):
        # Their cosine is about 0.4.
        query = unit(vectors[doc] + 2.3 * unit(chance.normal(size=SIZE)))
        assert doc in stored.nearest(query, 5, None)


@pytest.mark.parametrize("allowed", [3, 1_000])
def test_the_coarse_pass_keeps_to_the_texts_that_a_filter_allows(allowed):
    vectors = unit(np.random.default_rng(0).normal(size=(2_000, SIZE)))
    among = range(1, allowed + 1)
    found = signs_of(vectors).nearest(unit(2 * vectors[0] + vectors[2]), 10, among)
    assert found[0] == 2 and set(found) <= set(among) and len(found) == min(allowed, 10)


@pytest.fixture
def small_budgets(user, monkeypatch):
    """A hundred notes then count as a large store, in which "red" is a common word."""
    import_notes(user, 100)
    monkeypatch.setattr(memory_corpus, "_POSTINGS", 45)
    monkeypatch.setattr(memory_corpus, "_OTHER_POSTINGS", 0)
    monkeypatch.setattr(journal_corpus, "_POSTINGS", 8)


def test_common_words_choose_among_the_holders_of_a_rare_one(library, small_budgets):
    wanted = library.remember("The gasket is red")
    for number in range(40):
        library.remember(f"Gasket {number} gasket")
    assert library.search("red gasket", k=1)[0].id == wanted.id


def test_a_query_of_common_words_alone_is_still_answered(library, small_budgets):
    found = library.search("blue widget shelf ships", k=10)
    assert len(found) == 10 and all("blue" in each.body for each in found)


def test_common_words_choose_among_the_threads_that_hold_a_rare_one(user, library, small_budgets):
    answers = [
        "The gasket is red.",
        "The gasket is round.",
        *(f"Shelf {n} is red." for n in range(12)),
    ]
    for number, answer in enumerate(answers):
        library.capture(
            user.conversation(str(number)).ask(f"Describe part {number}").say(answer).path
        )
    assert user.use("recall", query="red gasket", k=1)["conclusions"][0]["text"].endswith(
        "gasket is red."
    )


def test_a_sequel_is_found_behind_any_number_of_earlier_threads_that_match_better(user):
    for days_ago in range(50, 110):
        talk_through(user, f"Describe part {days_ago}", "The gasket is red.", days_ago=days_ago)
    talk_through(user, "Order the spares", "A thicker gasket is ordered.", days_ago=5)
    with closing(ProjectView(locate(str(user.project)))) as view:
        after = home.now() - 20 * 86_400_000
        corpus = journal_corpus.Threads(view.ready_store(), after=after)
        hits = rank(corpus, Query("red gasket", view.ready_stores()), 3)
    assert [hit.item.created_at > after for hit in hits] == [True]
