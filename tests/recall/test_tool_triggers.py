"""Recall at the point of action."""

ERROR = (
    "Exit code 1\nFile /tmp/run7/tests/test_cart.py\nE   AssertionError: VAT total 53.49 != 53.50"
)


def reading(user, file, **payload):
    return user.hook(
        "pre_read", tool_name="Read", tool_input={"file_path": str(user.project / file)}, **payload
    )


def test_a_file_brings_its_decisions_and_fixes_once_and_never_alters_the_call(user, library):
    library.remember("Keep rates as Decimal", kind="decision", files=["shop/pricing.py"])
    library.remember("What pricing does", kind="file_summary", files=["shop/pricing.py"])

    output = reading(user, "shop/pricing.py")["hookSpecificOutput"]
    assert set(output) == {"hookEventName", "additionalContext"}
    assert (
        "Decimal" in output["additionalContext"]
        and "What pricing" not in output["additionalContext"]
    )
    assert reading(user, "shop/pricing.py") == reading(user, "shop/other.py") == {}
    assert reading(user, "shop/pricing.py", agent_id="helper")


def test_a_known_error_brings_its_fix_and_another_error_does_not(user, library):
    library.capture(user.conversation().fix_vat().path)
    for other in (
        "E   AssertionError: VAT rate is missing",
        "Exit code 1",
        "E   KeyError: 'total'",
    ):
        assert user.told("post_tool", error=other) == ""
    assert user.told("post_tool", error=ERROR, is_interrupt=True) == ""
    assert "rounds once" in user.told("post_tool", error=ERROR)
    assert user.told("post_tool", error=ERROR) == ""


def test_a_failure_that_a_pipe_hides_counts_but_reading_a_log_does_not(user, library):
    library.capture(user.conversation().fix_vat().path)
    done = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": ERROR + "\n1 failed"}}
    assert user.hook("post_tool", tool_input={"command": "cat old.log"}, **done) == {}
    output = user.hook("post_tool", tool_input={"command": "pytest | tail"}, **done)[
        "hookSpecificOutput"
    ]
    assert output["hookEventName"] == "PostToolUse" and "rounds once" in output["additionalContext"]


def test_an_error_is_known_whichever_shell_reports_it(user, library):
    talk = (
        user.conversation()
        .ask("Migrate the database")
        .run("alembic upgrade head", "bash: alembic: command not found", failed=True)
    )
    library.capture(talk.run("uv run alembic upgrade head").say("Migrated.").path)
    assert "uv run alembic" in user.told(
        "post_tool", error="/bin/bash: line 1: alembic: command not found"
    )


def test_a_file_that_many_tasks_change_brings_only_what_somebody_wrote(user, library):
    def fix(subject):
        talk = user.conversation(subject).ask(f"The {subject} export crashes")
        talk.run("pytest", f"E   KeyError: '{subject}'", failed=True).edit("shop/export.py")
        talk.run("pytest").say(f"It crashed because old orders have no {subject} field.")

    library.remember("Exports stay in UTF-8", kind="decision", files=["shop/export.py"])
    fix("depot")
    user.run("backfill")
    assert "because" in str(reading(user, "shop/export.py", session_id="early"))

    for subject in "coupon invoice label parcel refund tariff voucher wallet zone".split():
        fix(subject)
    user.run("backfill")
    told = str(reading(user, "shop/export.py", session_id="late"))
    assert "UTF-8" in told and "because" not in told


def test_a_rule_that_is_its_own_title_is_told_once_at_its_file(user, library):
    rule = "always pass a valid cart id"
    library.remember(rule, title=rule.capitalize(), kind="decision", files=["shop/cart.py"])
    assert str(reading(user, "shop/cart.py")["hookSpecificOutput"]).lower().count(rule) == 1
