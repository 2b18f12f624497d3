"""Complete lists, and changing many memories with one undo."""

import pytest
from support.stores import fill, import_notes

from somtum.app import memories, service
from somtum.app.browsing.listing import Listing
from somtum.app.correcting import tidying
from somtum.app.search import Criteria
from somtum.core.errors import InputError
from somtum.core.project import locate


@pytest.fixture
def workspace(user):
    with service.writing(locate(str(user.project))) as opened:
        yield opened


def titles(workspace, words, state="live", **narrowed):
    page = Listing(workspace, words, Criteria(state, **narrowed)).page(0, 40)
    return [memory.title for memory, _ in page.memories]


def state_of(user):
    return [
        user.sql("SELECT id, tags, pinned, deleted_at, superseded_by, edited_at FROM observations"),
        user.sql("SELECT id, deleted_at FROM turns"),
        user.sql("SELECT doc, deleted_at, superseded_by FROM passages"),
    ]


def test_a_search_pages_to_its_true_total(user, workspace):
    import_notes(user, 130)
    listing = Listing(workspace, "widgets", Criteria("live"))
    pages = [listing.page(offset, 40) for offset in range(0, 160, 40)]
    assert {page.total for page in pages} == {130}
    paged = [memory.id for page in pages for memory, _ in page.memories]
    assert paged == listing.ids() and len(set(paged)) == 130


@pytest.mark.parametrize("words", ["raw signature webhooks", "webho", "raw zeppelin"])
def test_every_state_is_searched_by_words(library, workspace, words):
    webhook = fill(library)[2]
    assert titles(workspace, words) == [webhook.title]
    library.forget(webhook.id)
    assert titles(workspace, words) == []
    assert titles(workspace, words, "forgotten") == [webhook.title]
    assert titles(workspace, words, "all") == [webhook.title]


def test_forgotten_thai_is_searched_by_words(library, workspace):
    invoice = fill(library)[3]
    library.forget(invoice.id)
    assert titles(workspace, "สรรพากร ใบกำกับ", "forgotten") == [invoice.title]


def test_an_id_finds_that_memory_alone_at_every_interface(user, library, workspace):
    wanted = fill(library)[1]
    library.remember(f"Build {' '.join(wanted.id)} is not {wanted.id[:10]}")
    for typed in (wanted.id, wanted.short_id, wanted.id.lower()):
        assert titles(workspace, typed) == user.titles("search", typed) == [wanted.title]
        assert [each.id for each in library.search(typed)] == [wanted.id]
        assert [each["id"] for each in user.use("recall", query=typed)["results"]] == [wanted.id]
    library.forget(wanted.id)
    assert user.titles("search", wanted.id) == user.use("recall", query=wanted.id)["results"] == []
    assert titles(workspace, wanted.id) == [wanted.title]


def test_the_tag_filter_ignores_case(user, library, workspace):
    library.remember("Tagged", tags=["Billing", "Überweisung"])
    library.remember("Plain")
    for tag in ("billing", "BILLING", "überweisung"):
        assert titles(workspace, "", tag=tag) == user.titles("list", "--tag", tag) == ["Tagged"]


def test_pinned_includes_global_rules(workspace):
    memories.remember(workspace, "Answer briefly", scope="global", pinned=True)
    memories.remember(workspace, "Deploy briefly", pinned=True)
    for words in ("", "briefly"):
        assert sorted(titles(workspace, words, "pinned")) == ["Answer briefly", "Deploy briefly"]


@pytest.mark.parametrize("action", ["forget", "restore", "pin", "unpin", "tag", "untag"])
def test_undo_brings_back_exactly_what_was_there(user, library, workspace, action):
    talk = user.conversation().ask("Fix the rounding of VAT").edit("vat.py")
    user.end_turn(talk.say("VAT is now rounded once, on the total."))
    library.forget(user.sql("SELECT id FROM conversations")[0][0])
    pinned, forgotten, tagged, superseded, newer = fill(library)
    memories.pin(workspace, pinned)
    memories.forget(workspace, forgotten)
    memories.change(workspace, tagged, tags=["Old", "kept"])
    memories.change(workspace, superseded, superseded_by=newer.id)
    before = state_of(user)
    assert before[1][0][1] is not None

    tidied = tidying.apply(workspace, Listing(workspace, "", Criteria("all")).ids(), action, "old")
    changed = {"forget": 4, "restore": 3, "pin": 2, "unpin": 1, "tag": 5, "untag": 1}[action]
    assert len(tidied.changes) == changed and state_of(user) != before
    assert tidying.undo(workspace, tidied) == changed
    assert state_of(user) == before


def test_undo_keeps_later_changes_and_passes_over_the_purged(user, library, workspace):
    first, second, *_ = fill(library)
    rule = memories.remember(workspace, "Answer briefly", scope="global")
    tidied = tidying.apply(workspace, [first.id, second.id, rule.id, "unknown"], "tag", "old")
    memories.change(workspace, first, tags=["old", "later"])
    user.run("purge", second.id, "--yes")
    assert tidying.undo(workspace, tidied) == 2
    assert [memories.find(workspace, each.id).tags for each in (first, rule)] == [["later"], []]
    with pytest.raises(InputError, match="one tag"):
        tidying.apply(workspace, [first.id], "tag", " ")


def test_it_holds_no_global_lock_while_it_waits_for_the_projects(workspace):
    """A correction takes the project's lock first. In the other order, each would wait for the other."""
    held_global_lock = []

    def before(statement):
        if statement.startswith("BEGIN"):
            held_global_lock.append(workspace.global_store.db.in_transaction)

    workspace.store.db.set_trace_callback(before)
    tidying.apply(workspace, [], "pin")
    assert held_global_lock == [False]
