"""A memory can be understood without its conversation."""

import pytest

from somtum.core.text import error_lines, prose


def captured(user, library, talk):
    library.capture(talk.path)
    return user.json("export")[::-1]


@pytest.mark.parametrize(
    "go_ahead", ["แก้เลย", "จัดการเลยครับ", "hazlo", "давай, исправляй", "고쳐줘"]
)
def test_a_go_ahead_in_any_language_joins_the_turn_before(user, library, go_ahead):
    talk = user.conversation().ask("Why is the invoice total wrong?").read("invoice.py")
    library.capture(talk.say("It is wrong because VAT is added twice.").path)
    talk.ask(go_ahead).edit("invoice.py").say("Done.")
    (memory,) = captured(user, library, talk)
    assert memory["files"] == ["invoice.py"] and "added twice" in memory["body"]
    assert "invoice" in memory["title"] or "VAT" in memory["title"]


def test_a_short_new_request_is_no_go_ahead(user, library):
    talk = user.conversation().ask("How is the invoice total made?").read("invoice.py")
    talk.say("It sums the lines.").ask("add discounts").edit("invoice.py")
    assert len(captured(user, library, talk.say("Added discounts to the invoice total."))) == 2


def test_a_commit_or_a_plan_names_the_work(user, library):
    talk = user.conversation().ask("that thing from before is still annoying").edit("cart.py")
    library.capture(talk.say("Done.").path)
    talk.ask("commit it").run('git commit -m "fix(cart): keep coupons after a login"')
    talk.say("Committed.").ask("now the other part")
    talk.tool("ExitPlanMode", plan="# Plan: Expire guest carts after a week\n\nAdd a job.")
    stored = captured(user, library, talk.edit("jobs.py").say("Done."))
    assert [memory["title"] for memory in stored] == [
        "Keep coupons after a login",
        "Expire guest carts after a week",
    ]


@pytest.mark.parametrize(
    ("answer", "gist"),
    [
        ("- [x] Refunds\n- [ ] Chargebacks", "[x] Refunds; [ ] Chargebacks"),
        (
            "Wrap it in `<details>` and pass `**kwargs`.",
            "Wrap it in `<details>` and pass `**kwargs`.",
        ),
        (
            "| Queue | Jobs/s | Cron |\n|---|---|---|\n| RQ | 900 | ❌ |\n| Huey | 400 | ✅ |",
            "RQ: Jobs/s 900, Cron ✗; Huey: Jobs/s 400, Cron yes",
        ),
        ("## If we shard\n\nJoins get slow.", "If we shard: Joins get slow."),
    ],
)
def test_markup_that_carries_meaning_is_kept(answer, gist):
    assert prose.gist(answer, 600) == gist


@pytest.mark.parametrize(
    "code", ["except ValueError:  # no such row", 'log.info("error: retrying")', "error: str = ''"]
)
def test_a_quoted_line_of_code_is_not_the_error(code):
    assert error_lines.error_line(f"    {code}\nconnection refused") == "connection refused"


@pytest.mark.parametrize("now", ["timeout = max(30, floor)\n", "a = max(30, x)\nb = max(30, y)\n"])
def test_a_backfilled_edit_of_part_of_a_line_is_not_outdated(user, library, now):
    talk = user.conversation().ask("Raise the gateway timeout")
    talk.edit("gateway.py", "max(10,", "max(30,").say("Raised the gateway timeout to 30.")
    user.write("gateway.py", now)
    assert len(captured(user, library, talk)) == 1
    assert "rewritten" not in user.run("search", "gateway timeout").stdout
    user.write("gateway.py", "something = other()\n")
    assert "rewritten" in user.run("search", "gateway timeout").stdout


def test_a_file_brings_a_choice_that_the_user_made_and_not_a_plain_change(user, library):
    talk = user.conversation().ask("Tune the retries")
    talk.say("I recommend two retries, because the gateway bans bursts.").ask("go ahead")
    talk.edit("client.py").say("Capped retries at two.")
    talk.ask("Sort the imports").edit("client.py").say("Sorted the client's imports.")
    assert {memory["kind"] for memory in captured(user, library, talk)} == {"decision", "other"}
    opening = {"file_path": str(user.project / "client.py")}
    told = user.told("pre_read", tool_name="Read", tool_input=opening)
    assert "bans bursts" in told and "imports" not in told
