"""Conversations as they really run: in lower case, with tables, checklists and asides."""

TEST = "pytest tests/test_catalog.py"
ERROR = "E   AssertionError: the Thai title was not found"
GIVES_UP = "FTS5 does not work, because it cannot split Thai titles. I reverted the change."


def try_fts(talk):
    talk.edit("catalog.py", "scan(books)", "match(books)").run(TEST, ERROR, failed=True)
    return talk.run("git restore catalog.py").say(GIVES_UP)


def test_a_failure_that_went_with_a_dead_end_is_not_left_open(user):
    user.end_turn(try_fts(user.conversation().ask("Try FTS5 for the catalog search")))
    assert user.json("timeline", "--open") == []


def test_a_failure_that_was_there_before_a_dead_end_stays_open(user):
    talk = user.conversation().ask("Mend the catalog search").run(TEST, ERROR, failed=True)
    user.end_turn(try_fts(talk))
    assert [each["kind"] for each in user.json("timeline", "--open")] == ["failure"]
