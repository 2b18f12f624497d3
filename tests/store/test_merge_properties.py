"""The two merges, on generated states: of two stores, and of two edits."""

from itertools import count

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from somtum.app.runtime.lifecycle import open_for_reading, project_at
from somtum.core.records import edit_merge
from somtum.core.records.memory import Memory
from somtum.store import conflicts, memory_reader, memory_writer

WORDS = st.sampled_from(["Redis", "cookies", "ตะกร้า"])
LISTS = st.lists(st.sampled_from("abcd"), unique=True)
STATES = st.fixed_dictionaries(
    {
        "title": WORDS,
        "body": WORDS,
        "edited_at": st.none() | st.integers(1, 3),
        "extent": st.integers(0, 2),
        "deleted_at": st.none() | st.integers(1, 2),
        "superseded_by": st.none() | st.sampled_from("XY"),
        "pinned": st.booleans(),
        "git_branch": st.none() | st.just("main"),
        "revisions": st.dictionaries(st.sampled_from([*memory_writer.PARTS]), st.integers(1, 2)),
    }
)
NUMBERS = count()


@pytest.fixture
def store(user):
    with open_for_reading(project_at()) as workspace, workspace.store.writing():
        yield workspace.store


def merged(store, states):
    """The state that a store ends in, and every wording that it keeps."""
    name = f"M{next(NUMBERS)}"
    for state, history in states:
        conflicts.reconcile(store, state.replace(id=name), history)
    return memory_reader.get(store, name), memory_writer.history(store, name)


def same(one, other):
    return conflicts.same_state(one[0], other[0])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(STATES, min_size=2, max_size=4), st.data())
def test_order_grouping_and_repetition_change_nothing_and_no_edit_is_lost(store, fields, data):
    states = [(Memory(id="", created_at=1, **each), []) for each in fields]
    result = merged(store, states)
    cut = data.draw(st.integers(1, len(states) - 1))
    grouped = merged(store, [merged(store, states[cut:]), merged(store, states[:cut])])

    assert same(result, merged(store, data.draw(st.permutations(states))))
    assert same(result, merged(store, states * 2)) and same(result, grouped)
    edits = {(each["title"], each["body"]) for each in fields if each["edited_at"]}
    for memory, history in (result, grouped):
        assert edits <= {(each["title"], each["body"]) for each in [memory.fields(), *history]}


@given(*[st.fixed_dictionaries({"body": WORDS, "kind": WORDS, "tags": LISTS})] * 3)
def test_two_edits_are_both_kept_or_their_conflict_is_named(base, mine, theirs):
    before, current = (Memory(id="M", created_at=1, title="T", **each) for each in (base, theirs))
    clashing = [
        name for name in ("body", "kind") if len({base[name], mine[name], theirs[name]}) == 3
    ]
    if clashing:
        with pytest.raises(edit_merge.EditConflictError) as raised:
            edit_merge.merge(before, mine, current)
        assert sorted(raised.value.fields) == clashing
        return
    result = edit_merge.merge(before, mine, current)
    for edit in (mine, theirs):
        assert all(
            getattr(result, name) == edit[name] or edit[name] == base[name]
            for name in ("body", "kind")
        )
        assert set(edit["tags"]) - set(base["tags"]) <= set(result.tags)
        assert (set(base["tags"]) - set(edit["tags"])).isdisjoint(result.tags)
