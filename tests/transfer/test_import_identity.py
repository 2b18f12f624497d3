"""An import gives the same time and the same memory, however it is written and wherever it is run."""

import json

import pytest

from somtum.core.errors import InputError
from somtum.core.ids import stable_id
from somtum.transfer import records

TEN_O_CLOCK = 1_772_618_400_000


def time_of(written):
    return records.Incoming.checked(
        {"kind": "other", "title": "T", "body": "", "created_at": written}
    ).created_at


@pytest.mark.parametrize(
    "written",
    [
        "1772618400",
        " 1772618400.0 ",
        1772618400,
        "1772618400000",
        "20260304100000",
        202603041000,
        "2026-03-04T17:00+07:00",
    ],
)
def test_each_way_to_write_a_time(written):
    assert time_of(written) == TEN_O_CLOCK


def test_a_date_without_dashes():
    assert time_of("20260304") == time_of(20260304) == time_of("2026-03-04")


@pytest.mark.parametrize("written", ["2026", "46085", "03/04/2026", "1772618400000000", "20260231"])
def test_a_time_that_would_be_a_guess_is_refused(written):
    with pytest.raises(InputError, match="created_at"):
        time_of(written)


def test_a_note_imported_on_two_machines_is_one_and_different_ones_stay_two(new_user, tmp_path):
    machines = [new_user(), new_user()]
    entity = {"type": "entity", "name": "Cart", "observations": ["lives in Redis"]}
    for number, each in enumerate(machines):
        each.write("notes/deploy.md", "# Deploys\nNever on a Friday.")
        notes = each.write("notes/mine.md", f"# Mine\nMachine {number}.").parent
        each.run("import", "--from", "auto-memory", notes)
        each.run("import", "--from", "mcp-memory", each.write("graph.jsonl", json.dumps(entity)))
    machines[0].write("notes/deploy.md", "# Deploys\nNever on a Monday.")
    machines[0].run("import", "--from", "auto-memory", machines[0].project / "notes")
    for each in [*machines, machines[0]]:
        each.run("sync", "--remote", tmp_path)
    for each in machines:
        assert sorted(each.titles()) == ["Cart: lives in Redis", "Deploys", "Mine", "Mine"]
        assert each.titles("search", "monday") == ["Deploys"]


def test_a_note_keeps_the_id_that_an_earlier_version_gave_it(user):
    note = user.write("notes/deploy.md", "# Deploys\nNever on a Monday.")
    earlier = {
        "id": stable_id(0, str(note.resolve()), ""),
        "kind": "other",
        "title": "Old",
        "body": "",
    }
    user.run("import", user.write("old.jsonl", json.dumps(earlier)))
    user.run("import", "--from", "auto-memory", note.parent)
    assert [(each["id"], each["title"]) for each in user.json("list")] == [
        (earlier["id"], "Deploys")
    ]
