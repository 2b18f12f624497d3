"""An export that was copied from a chat or a page, with a line before it."""

import json

import pytest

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
