import json

import pytest

MISTYPED = [
    ('{"capture": {"enable": false}}', "Did you mean capture.enabled?"),
    ('{"capture": {"enabled": "false"}}', "must be true or false"),
    ('{"capture": {"exclude": "payroll/**"}}', "must be a list"),
    ('{"capture": {"ignore": ["payroll/**"]}}', "capture.ignore"),
    ('{"capture": false}', "must be an object"),
    ('{"Captrue": {"enabled": false}}', "Did you mean capture.enabled?"),
    ('{"exclude": ["payroll/**"]}', "Did you mean capture.exclude?"),
    ('{"git": {"enabled": "false"}}', "must be true or false"),
    ('{"git": {"enabled": false},}', "not valid JSON"),
    ('{"git": false}', "must be an object"),
    ('{"search": false}', "must be an object"),
    ('{"search": {"from_other_projects": "false"}}', "must be true or false"),
    ('{"journal": {"enabled": 0}}', "must be true or false"),
    ('{"privacy": {"redactPatterns": ["x"]}}', "Did you mean privacy.redact_patterns?"),
    ('{"privacy": {"redact_patterns": ["ACME-("]}}', "not a regular expression"),
    ('{"journal": {"enabled": false},}'.encode("utf-16"), "not valid JSON"),
]


def save(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(("content", "reason"), MISTYPED)
def test_a_mistyped_protection_makes_capture_wait_and_loses_nothing(user, content, reason):
    save(user.data / "config.json", content)
    user.end_turn(user.conversation().fix_vat())
    assert user.titles() == [] and user.holders_of("add_vat") == []
    told = user.hook("session_start")["systemMessage"]
    assert reason in told and "capture waits" in told
    user.settle()

    save(user.data / "config.json", "{}")
    assert len(user.titles()) == 1


def test_other_mistakes_and_a_repositorys_do_not_stop_capture(user):
    own = {"injecton": {"enabled": False}, "cache": {"enable": 1}, "capture": {"_note": "x"}}
    save(user.data / "config.json", json.dumps({**own, "retrieval": {"k": "8"}, "theme": "dark"}))
    user.write(".somtum/config.json", '{"capture": {"enable": false, "exclude": "x"}}')
    user.end_turn(user.conversation().fix_vat())
    assert len(user.titles()) == 1


def test_what_waited_stays_out_once_the_setting_is_corrected(user):
    save(user.folder / "config.json", '{"capture": {"enable": false}}')
    user.end_turn(user.conversation().fix_vat())
    assert "capture waits" in user.run("config", "set", "capture.enabled", "false").stderr
    user.run("config", "unset", "capture.enable")
    assert user.titles() == [] and user.run("config", "get").stderr == ""


def test_nothing_expires_by_the_global_limit_while_the_projects_is_mistyped(user):
    save(user.data / "config.json", '{"journal": {"keep_days": 1}}')
    save(user.folder / "config.json", '{"journal": {"keep_days": "365"}}')
    assert user.json("config", "get", "journal.keep_days") == 0


@pytest.mark.parametrize(
    "key", ["capture.exclude", "privacy.redact_patterns", "file_gating.exclude_globs"]
)
def test_protective_lists_add_up(user, key):
    user.run("config", "set", key, '["a", "b"]', "--global")
    assert '["a","b","c"]' in user.run("config", "set", key, '["b", "c"]').stdout
    user.set(key, "[]")
    assert user.json("config", "get", key) == ["a", "b"]


def test_both_the_global_and_the_projects_patterns_redact(user):
    user.run("config", "set", "privacy.redact_patterns", '["zanzibar"]', "--global")
    user.set("privacy.redact_patterns", '["quokka"]')
    user.remember("Ask zanzibar or quokka")
    assert user.titles() == ["Ask [REDACTED] or [REDACTED]"]


def test_a_section_that_is_written_twice_keeps_both(user):
    save(
        user.data / "config.json", '{"capture": {"enabled": false}, "capture": {"exclude": ["a"]}}'
    )
    assert user.json("config", "get", "capture") == {"enabled": False, "exclude": ["a"]}


def test_sync_waits_too_even_through_the_projects_own_mailbox(user):
    user.run("sync", "--remote", user.folder)
    save(user.data / "config.json", '{"privacy": {"redact_patterns": "zanzibar"}}')
    user.remember("Ask zanzibar about refunds")
    assert "must be a list" in user.run("sync", "--remote", user.home / "remote", status=1).stderr
    assert user.holders_of("refunds", user.folder / "sync") == []

    save(user.data / "config.json", '{"privacy": {"redact_patterns": ["zanzibar"]}}')
    user.remember("Another")
    assert user.holders_of("Ask [REDACTED] about refunds", user.folder / "sync")
