import pytest

from somtum.recall.highlights import Highlighter


@pytest.mark.parametrize(
    ("query", "text", "marked"),
    [
        ("failing tests", "The test FAILED, in the latest run", ["test", "FAILED"]),
        ("the vat", "See add_vat in the private cart", ["add_vat"]),
        ("webho", "A webhook came", ["webho"]),
        ("don't", "I don’t know", ["don’t"]),
        ("cafe", "🙂 Café open", ["Café"]),
        ("ใบกำกับภาษี", "ออกใบกำกับภาษีให้ลูกค้า", ["ใบกำกับภาษี"]),
        ("ตะกร้า", "ร้านค้าปิดแล้ว", []),
        ("购物车", "清空购物车之后", ["购物车"]),
        ("a(b", "call a(b) now", ["a(b"]),
        (" ", "anything", []),
    ],
)
def test_the_words_that_matched_are_found(query, text, marked):
    assert [text[start:end] for start, end in Highlighter(query).spans(text)] == marked
