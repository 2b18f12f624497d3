import pytest

from somtum.core.records import memory_parts
from somtum.core.text import intent, prose


@pytest.mark.parametrize(
    ("sentence", "passing"),
    [
        ("Staging is currently down.", True),
        ("The build is running now.", True),
        ("Right now the payment sandbox is unreachable.", True),
        ("The registry seems to be down, so the install timed out.", True),
        ("ตอนนี้ staging ล่มอยู่", True),
        ("If staging is down, use the mock.", False),
        ("Prices are currently stored as floats.", False),
        ("Memory use is down by half.", False),
        ("The queue is failing over to Redis, and we still keep the lock.", False),
    ],
)
def test_a_passing_state_is_told_from_a_lasting_one(sentence, passing):
    assert intent.is_transient(sentence) is passing


def test_a_body_is_read_back_as_its_parts_and_free_text_is_not():
    body = memory_parts.render({"Asked": "Why: this?", "Cause": "", "Did not help": "the\npool"})
    assert memory_parts.parse(body) == {"Asked": "Why: this?", "Did not help": "the pool"}
    assert memory_parts.parse("Note: use pnpm") == memory_parts.parse(f"Use pnpm\n{body}") == {}


@pytest.mark.parametrize(
    ("ask", "agrees"),
    [
        ("Yes, and add a test", True),
        ("Option B", True),
        ("Option parsing drops the verbose flag", False),
        ("Surely that is wrong", False),
        ("Do items get deleted?", False),
        ("Yesterday it worked", False),
    ],
)
def test_agreement_is_a_whole_word(ask, agrees):
    assert intent.agrees(ask) is agrees


@pytest.mark.parametrize(
    ("ask", "is_one"),
    [
        ("Never use floats for money.", True),
        ("Prefer pathlib to os.path.", True),
        ("In this repository, tests live beside the code.", True),
        ("Remember to run the linter.", True),
        ("Nevertheless the export test fails.", False),
        ("Nevermind the export test.", False),
        ("Preferences are lost after a restart.", False),
        ("I preferred the old layout.", False),
        ("In this report the totals are wrong.", False),
        ("Remember tomorrow is the release.", False),
        ("This is notable: the cache is cold.", False),
    ],
)
def test_a_rule_is_known_by_whole_words(ask, is_one):
    assert intent.directives(ask) == [ask] * is_one


def test_an_acknowledgement_and_narration_are_known_by_whole_words():
    assert intent.was_taken_as_a_rule("Invoice totals are in satang", "Will do.")
    assert not intent.was_taken_as_a_rule("Check the invoice totals", "Will double-check them.")
    answer = "Let me look. Should include the header now. Should I go on?"
    assert list(prose.statements(answer)) == ["Should include the header now."]
