"""A phrase in quotes matches exactly, and one without comes first."""

import pytest

from somtum.app import search, service
from somtum.app.browsing.listing import Listing
from somtum.core.project import locate
from somtum.core.text import phrases

EXACT = "We agreed that the cart\nis the **order**, in all but name."
NEAR = [f"Order {n}: the order is the cart, and the cart order is cart {n}." for n in range(12)]


@pytest.mark.parametrize(
    ("phrase", "text", "is_in"),
    [
        ("don't  Retry", "No, DON’T\nretry it", True),
        ("run pytest, then", "Run `pytest`, then lint", True),
        ("*.o", "rm main.o", False),
        ("the cart", "the cartographer", False),
        ("carts expire", "cart expires", False),
        ("ใบกำกับภาษี", "ออกใบกำกับภาษีใหม่", True),
        ("ÉTÉ", "un été chaud", True),
    ],
)
def test_what_counts_as_exact(phrase, text, is_in):
    assert phrases.is_in(phrase, text) == is_in


@pytest.mark.parametrize("words", ['"cart is the order"', "name “cart is the order”", '"all but"'])
def test_every_interface_gives_only_what_holds_the_phrase(user, library, words):
    holding = {library.remember(EXACT).id}
    for number, text in enumerate([EXACT, *NEAR[:3]]):
        library.capture(user.conversation(str(number)).ask(f"Explain part {number}").say(text).path)
    library.remember(NEAR[0])
    # A captured memory has the answer's lines as sentences, so it holds only the shorter phrase.
    if words == '"all but"':
        holding |= {each["id"] for each in user.json("export") if "all but" in each["body"]}

    assert user.passages(words) == [EXACT]
    assert {each["id"] for each in user.json("search", words)} == holding
    recalled = str(user.use("recall", query=words))
    assert "all but name" in recalled and "Order 0" not in recalled
    with service.reading(locate(str(user.project))) as workspace:
        assert set(Listing(workspace, words, search.Criteria("live")).ids()) == holding
    assert user.passages('"order cart the"') == user.json("search", '"order cart the"') == []


def test_the_words_as_typed_come_first_without_quotes(user, library):
    exact = "Among many other things, we once agreed that the cart is the order in all but name."
    for number, text in enumerate([exact, *NEAR]):
        library.capture(user.conversation(str(number)).ask(f"Explain part {number}").say(text).path)
    first, second, *_ = user.passages("cart is the order")
    assert first == exact and second in NEAR
