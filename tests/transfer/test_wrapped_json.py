"""An export that was copied from a chat or a page, with a line before it."""

import json

import pytest

from somtum.transfer import json_reader

RECORD = {"kind": "decision", "title": "Carts live in Redis", "body": "For a day."}


@pytest.mark.parametrize("opening", ["```json", "// my memories"])
def test_a_line_before_an_array_gets_one_clear_error(user, opening):
    file = user.write("notes.json", f"{opening}\n{json.dumps([RECORD], indent=2)}\n")
    (error,) = user.run("import", file, status=1).stderr.splitlines()
    assert "Line 1 is not JSON" in error and user.titles() == []


def test_a_line_before_json_lines_costs_no_record(user):
    file = user.write("notes.jsonl", f"// my memories\n{json.dumps(RECORD)}\n")
    assert "line 1" in user.run("import", file, status=1).stderr
    assert user.titles() == ["Carts live in Redis"]


@pytest.mark.parametrize("start", ["{", "//"])
@pytest.mark.parametrize("length", [150, 450])
def test_a_line_that_is_too_long_costs_no_other_record(user, monkeypatch, start, length):
    monkeypatch.setattr(json_reader, "LINE_CHARACTERS", 100)
    file = user.write("notes.jsonl", f"\n{start}{'x' * length}\n{json.dumps(RECORD)}\n\nnonsense\n")
    done = user.json("import", file, status=1)
    assert done["imported"] == 1
    assert [error.partition(":")[0] for error in done["errors"]] == ["line 2", "line 5"]
