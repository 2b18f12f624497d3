import json

import pytest


def test_settings_merge_from_global_to_personal(user):
    user.run("config", "set", "injection.k", "5", "--global")
    user.set("injection.max_chars", "900")
    user.set("cache.mode", "answer")

    assert json.loads((user.project / ".somtum/config.json").read_text()) == {
        "injection": {"max_chars": 900}
    }
    assert json.loads((user.folder / "config.json").read_text()) == {"cache": {"mode": "answer"}}
    assert [user.json("config", "get", key) for key in ("injection.k", "injection.max_chars")] == [
        5,
        900,
    ]
    user.run("config", "unset", "injection.max_chars")
    assert user.json("config", "get", "injection")["max_chars"] == 3600


def test_a_bad_value_is_named_and_costs_that_key_alone(user):
    user.write(".somtum/config.json", '{"injection": {"k": "many", "max_chars": 700}, "novel": 1}')
    done = user.run("config", "get", "injection", "--json")
    assert "injection.k" in done.stderr
    assert (json.loads(done.stdout)["k"], json.loads(done.stdout)["max_chars"]) == (3, 700)
    assert "whole number" in user.run("config", "set", "injection.k", "-1", status=1).stderr
    assert "injection.k?" in user.run("config", "set", "injecton.k", "1", status=1).stderr


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("sync.remote", "elsewhere:/x"),
        ("extraction.backend", "anthropic"),
        ("retrieval.embeddings.model", "stranger/model"),
        ("cache.mode", "answer"),
        ("file_gating.enabled", True),
        ("privacy.redact_patterns", ["."]),
    ],
)
def test_a_cloned_repository_may_not_set(user, key, value):
    nested = value
    for part in reversed(key.split(".")):
        nested = {part: nested}
    user.write(".somtum/config.json", json.dumps(nested))
    done = user.run("config", "get", key, "--json")
    assert json.loads(done.stdout) != value
    assert f"{key} in" in done.stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_is_read(user, encoding):
    user.write(".somtum/config.json", "").write_text(
        '{"injection": {"k": 2}}\r\n', encoding=encoding
    )
    assert user.json("config", "get", "injection.k") == 2


def test_an_unparsable_file_is_left_alone(user):
    file = user.write(".somtum/config.json", "{oops")
    assert "not valid JSON" in user.run("config", "set", "injection.k", "2", status=1).stderr
    assert file.read_text() == "{oops"
