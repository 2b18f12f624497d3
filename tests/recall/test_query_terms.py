"""Finding a query's terms in a text takes short cuts, which must miss nothing that the index holds."""

import pytest

from somtum.core.text import tokenizer
from somtum.core.text.stemmer import shared_start, stems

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
