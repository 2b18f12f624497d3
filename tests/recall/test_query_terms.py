"""Finding a query's terms in a text takes short cuts, which must miss nothing that the index holds."""

import numpy as np
import pytest

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import shared_start, stems
from somtum.recall.embedding import signs

TEXT = (
    "Sensibility, skies and ponies: hoping the RELATIONAL parseHTTPResponse of Cart_total "
    "agrees with utf8 in _private files; café ошибок ภาษาไทย"
)


@pytest.mark.parametrize("word", sorted(set(tokenizer.words(TEXT, ends=True))))
def test_each_indexed_word_is_found_by_the_start_of_its_stem(word):
    start = shared_start(stems([word])[word])
    found = {each for _, each in tokenizer.words_starting(tokenizer.pieces(TEXT), (start,))}
    assert word in found
    assert found == {each for each in tokenizer.words(TEXT, ends=True) if each.startswith(start)}


@pytest.mark.parametrize("sampled", [0, 100, 300])
def test_the_coarse_pass_keeps_the_nearest_however_unlike_them_its_sample_is(sampled):
    distances = np.random.default_rng(0).integers(50, 200, 5_000).astype(np.uint16)
    distances[: 20 * signs._SAMPLE_STEP : signs._SAMPLE_STEP] = sampled
    kept = signs._smallest(distances, 200)
    assert sorted(distances[kept]) == sorted(distances)[:200]
