import json
import shutil

from somtum.app.correcting.review import is_rule
from somtum.core.records.memory import Memory


def test_stats_keep_the_originals_fields_and_values(user, shared):
    shutil.copytree(shared / "somtum/fixtures/home-v1", user.data, copy_function=shutil.copyfile)
    theirs, ours = (
        json.loads((shared / "somtum/fixtures/cli-v1/stats.json").read_bytes()),
        user.json("stats"),
    )
    del theirs["cache_entries"]  # The original counted retired entries too.
    assert {key: ours[key] for key in theirs} == theirs


def test_since_narrows_the_events_and_estimates_are_called_so(user, library):
    library.remember("The zanzibar flag gates refunds")
    user.prompt("zanzibar refunds")
    assert user.json("stats", "--since", "1d")["injections"] == 1
    user.sql("UPDATE token_ledger SET created_at = 1")
    assert user.json("stats", "--since", "1d")["injections"] == 0
    assert "An estimate." in user.run("stats").stdout


def test_only_a_recurring_rule_is_proposed_and_never_twice(user, library):
    rules = [
        "Never edit the @generated client by hand.",
        "Please never edit the @generated client by hand!",
        "Always squash before merging.",
    ]
    for number, rule in enumerate(rules):
        library.capture(user.conversation(str(number)).ask(rule).say("OK.").path)
    file = user.project / "CLAUDE.md"
    file.write_bytes(b"# Shop\r\nNotes")

    shown = user.run("suggest-claude-md", "--dry-run").stdout
    assert shown.count("+- ") == 1 and "`@generated` client" in shown
    user.run("suggest-claude-md", status=1)
    assert file.read_bytes() == b"# Shop\r\nNotes"
    for _ in range(2):
        user.run("suggest-claude-md", "--yes")
    assert (
        file.read_bytes().startswith(b"# Shop\r\nNotes\r\n\r\n## ")
        and file.read_bytes().count(b"by hand") == 1
    )


def test_only_a_lasting_rule_in_the_users_words_is_worth_pinning():
    rule = Memory(id="A", kind="decision", title="Never use floats for money", created_at=0)
    assert is_rule(rule)
    assert not is_rule(rule.replace(tags=["transient"]))
    assert not is_rule(rule.replace(body="Decided: Never use floats for money\nWhy: They round"))
