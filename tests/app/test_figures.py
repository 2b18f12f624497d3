from datetime import datetime

import pytest
from support.figures import (
    EXPECTED,
    OLD_ERROR,
    add_event,
    add_ledger,
    add_renamed_file,
    add_to_log,
)

from somtum.app import service
from somtum.app.browsing.files import Files
from somtum.app.reports import figures
from somtum.app.runtime import stores
from somtum.app.runtime.lifecycle import project_at
from somtum.app.runtime.stores import StoreInfo
from somtum.core import dates, home


def test_each_figure_is_counted_and_explained(user, library):
    library.remember("Kept")
    library.forget(library.remember("Forgotten").id)
    add_ledger(user)
    found = user.json("stats")
    assert {name: found[name] for name in EXPECTED} == EXPECTED
    assert found["new_memories"] == found["memories"] == 1
    assert set(EXPECTED) < set(found["explanations"])
    assert "-450  Net tokens" in user.run("stats").stdout


@pytest.mark.parametrize("name", ["ICT-7", "NPT-5:45", "EST5EDT,M3.2.0,M11.1.0"])
def test_a_week_is_seven_local_days_in_the_statistics_and_the_charts(user, zone, monkeypatch, name):
    zone(name)
    # In the third zone, the clocks went forward on the 8th.
    monkeypatch.setattr(home, "now", lambda: int(datetime(2026, 3, 10, 15).timestamp() * 1000))
    user.remember("Old")
    midnight = int(datetime(2026, 3, 4).timestamp() * 1000)
    last_night = int(datetime(2026, 3, 10).timestamp() * 1000)
    user.sql("UPDATE observations SET created_at = ?", midnight - 1)
    user.remember("Stored today")
    for at in (midnight - 1, midnight, last_night - 1, last_night):
        add_event(user, "injection", 10, at)

    for week in ("7d", "1w"):
        found = user.json("stats", "--since", week)
        assert (found["since"], found["injections"], found["new_memories"]) == (midnight, 3, 1)
    with service.reading(project_at()) as workspace:
        days = figures.tallies(workspace.store, figures.day_starts(7))
    assert [day.events["injection"] for day in days] == [1, 0, 0, 0, 0, 1, 1]
    for figure in figures.FIGURES:
        assert sum(map(figure.of, days)) == found[figure.name]


def test_a_period_may_be_given_in_other_ways(user):
    assert figures.start_of_period("1d") == dates.parse_typed("today")
    assert figures.start_of_period("99999999w") is None
    assert "at least one day" in user.run("stats", "--since", "0d", status=1).stderr


def test_the_open_work_told_at_a_start_is_counted(user, library):
    talk = user.conversation().ask("Add refunds").todos(**{"Write the model": "pending"})
    library.capture(talk.say("I will go on tomorrow.").path)
    assert "Write the model" in user.told("session_start", source="startup")
    found = user.json("stats")
    assert found["injections"] == 1
    assert found["tokens_net_estimated"] == -found["tokens_injected_estimated"] < 0


def test_the_mcp_tool_gives_the_same_figures(user):
    user.remember("Kept")
    add_ledger(user)
    add_event(user, "injection", 7, 1)
    assert user.use("stats", since="7d").items() >= user.json("stats", "--since", "7d").items()


def counts_by_file(containing=""):
    with service.reading(project_at()) as workspace:
        files = Files(workspace.project, workspace.store).most_named(containing)
    return {file.path: file.count for file in files}


def test_a_file_is_followed_through_a_rename_until_its_old_path_is_used_again(user, library):
    add_renamed_file(user, library)
    assert counts_by_file() == counts_by_file("BASKET") == {"cart.py": 3}
    user.write("basket.py", "OTHER = 1\n")
    assert counts_by_file() == {"basket.py": 2, "cart.py": 2}


def test_a_file_counts_live_memories_and_the_originals_absolute_paths(user, library):
    library.remember("Of the original", files=["x.py"])
    user.sql("UPDATE observations SET files = json_array(?)", f"{user.project}/a.py")
    library.remember("Of today", files=["a.py"])
    library.forget(library.remember("Wrong", files=["a.py", "b.py"]).id)
    assert counts_by_file() == {"a.py": 2}


def test_a_label_is_as_short_as_tells_a_project_apart():
    known = [
        StoreInfo("1", "shop", None, "/src/shop"),
        StoreInfo("2", "api", None, "/src/work/api"),
        StoreInfo("3", "api", None, "/src/one/play/api"),
        StoreInfo("4", "api", None, "/src/two/play/api"),
        StoreInfo("5", "web", "https://example.com/web.git", "/src/web"),
        StoreInfo("6", "web", None, "/src/web"),
        StoreInfo("7", None, None, None),
    ]
    assert list(stores.labels(known).values()) == [
        *("shop", "work/api", "one/play/api", "two/play/api"),
        *("web (https://example.com/web.git)", "web (6)", "7"),
    ]


def test_the_dashboard_opens_the_folders_project_or_else_a_known_one(user, monkeypatch):
    assert stores.project_to_show().id == user.id
    monkeypatch.chdir(user.home)
    assert stores.project_to_show().id == "__global__"
    user.remember("Kept")
    assert stores.project_to_show().id == user.id
    user.remember("A folder without git is a project once it has a store", cwd=user.home)
    assert stores.project_to_show().root == str(user.home)


def test_the_log_is_read_in_local_time_with_each_projects_name(user, zone):
    zone("ICT-7")
    user.remember("Kept")
    add_to_log(user, f"{OLD_ERROR} project={user.id}")
    add_to_log(user, "    at some stack frame")
    assert user.run("log").stdout.splitlines()[-2:] == [
        "2026-03-02 03:30:05 shop [session_start] ERROR: the disk is full",
        "    at some stack frame",
    ]
