import pytest

from somtum.app import search, service
from somtum.app.runtime.lifecycle import project_by_id
from somtum.core.records.memory import GLOBAL_ID


@pytest.mark.parametrize(
    "command",
    [
        ["list"],
        ["search", "tabs"],
        ["search", "--journal", "tabs"],
        ["stats"],
        ["status"],
        ["timeline"],
        ["export"],
        ["why", "Do we indent with tabs?"],
    ],
    ids=" ".join,
)
def test_reading_outside_a_project_makes_no_store(user, command):
    user.run(*command, cwd=user.home)
    assert not (user.data / "projects").exists()


def test_global_memories_are_found_outside_a_project(user):
    user.remember("Indent with tabs", "--global")
    assert user.titles("search", "tabs", cwd=user.home) == ["Indent with tabs"]
    assert list((user.data / "projects").iterdir()) == [user.folder]


def test_a_folder_without_git_is_read_once_it_has_a_store(user):
    user.remember("Kept here", cwd=user.home)
    assert user.titles(cwd=user.home) == ["Kept here"]


def test_a_search_with_only_the_global_store_leaves_no_project_folder(user):
    with service.reading(project_by_id(GLOBAL_ID)) as workspace:
        search.find(workspace, "tabs", search.Criteria(), strategy="bm25")
    assert not list(user.data.glob("projects/*/activity.jsonl"))


def test_a_mailbox_file_that_vanishes_after_it_was_listed_stops_nothing(user):
    user.remember("The zanzibar flag gates refunds")
    (user.folder / "sync").mkdir()
    (user.folder / "sync" / "0123456789ab.0.1.0123456789ab.jsonl").symlink_to("gone")
    assert "zanzibar" in user.prompt("What does the zanzibar flag gate?")
    assert user.titles() == ["The zanzibar flag gates refunds"]
