import json
import re
import shutil

import pytest
from support.secrets import TOKEN


def captured(user, talk):
    user.run("capture", talk.path)
    return user.json("export")[::-1]


def test_a_fix_keeps_the_error_the_cause_and_the_files(user):
    talk = user.conversation().ask("Checkout is failing in CI")
    talk.run("pytest -q", "collected 4\nE   KeyError: 'currency'\n1 failed", failed=True)
    talk.say("It fails because legacy orders have no currency.").edit("shop/orders.py")
    talk.run("pytest -q").say("Defaulted old records to THB.")

    (memory,) = captured(user, talk)
    assert (memory["kind"], memory["files"], memory["git_branch"]) == (
        "bugfix",
        ["shop/orders.py"],
        "main",
    )
    for part in ("KeyError: 'currency'", "legacy orders have no currency", "`pytest -q`"):
        assert part in memory["body"]
    assert "collected 4" not in memory["body"]


@pytest.mark.parametrize(
    ("command", "is_fix"),
    [
        ("sed -i 's/None/THB/' shop/orders.py", True),
        ("cd shop && perl -pi -e 's/None/THB/' orders.py", True),
        ("cat > shop/orders.py <<'END'\nCURRENCY = 'THB'\nEND", True),
        ("git apply fix.patch", True),
        ("sed -n 1,20p shop/orders.py", False),
        ("cat shop/orders.py > /tmp/copy.py", False),
    ],
)
def test_an_edit_made_through_the_shell_is_a_fix_too(user, command, is_fix):
    talk = user.conversation().ask("Checkout is failing in CI")
    talk.run("pytest -q", "E   KeyError: 'currency'", failed=True).run(command)
    talk.run("pytest -q").say("Defaulted old records to THB.")

    fixes = [memory for memory in captured(user, talk) if memory["kind"] == "bugfix"]
    assert ["KeyError: 'currency'" in fix["body"] for fix in fixes] == [True] * is_fix


def test_a_command_that_did_the_job_keeps_both(user):
    talk = (
        user.conversation()
        .ask("Run the unit tests")
        .run("pytest tests", "pytest: command not found", failed=True)
    )
    talk.run("uv run pytest tests").say("All 12 tests pass.")
    (memory,) = captured(user, talk)
    assert (memory["kind"], memory["title"]) == (
        "command",
        "Run uv run pytest tests, not pytest tests",
    )


@pytest.mark.parametrize(
    "rule",
    [
        "Never touch the migrations folder; the DBA owns it.",
        "No, use pnpm instead of npm.",
        "ห้ามแก้ไฟล์ migration เด็ดขาด",
        "以后一律用 pnpm 安装依赖",
    ],
)
def test_a_rule_is_kept_verbatim(user, rule):
    (memory,) = captured(user, user.conversation().ask(rule).say("Understood."))
    assert (memory["kind"], memory["body"]) == ("decision", rule)


def test_an_answer_keeps_its_gist_without_narration_or_markup(user):
    talk = user.conversation().ask("Where are coupons validated?").read("shop/coupons.py")
    talk.say(
        "Great question! Let me explain.\n\n## Summary\n"
        "**Coupons** are validated in `coupons.py`.\n```py\nx = 1\ny = 2\n```\nWant me to go on?"
    )
    (memory,) = captured(user, talk)
    assert (memory["kind"], memory["files"]) == ("learning", ["shop/coupons.py"])
    assert (
        memory["body"]
        == "Asked: Where are coupons validated?\nAnswer: Coupons are validated in `coupons.py`."
    )


@pytest.mark.parametrize(
    ("answer", "kept"),
    [
        (
            "Store them in satang.\n\n**Instead of:**\n- Floats\n- Strings\n\nUse:\n- Integers",
            "Store them in satang. Instead of: Floats; Strings. Use: Integers",
        ),
        (
            "## Summary\n- Prices are floats\n\n## Next steps\n\n1. Migrate to integers",
            "Prices are floats. Next steps: Migrate to integers",
        ),
        (
            "Pros:\n- Floats are quick\nCons:\n- They drift\nPros:\n- Decimals are exact",
            "Pros: Floats are quick. Cons: They drift. Pros: Decimals are exact",
        ),
        ("- ✅ Integer columns\n- ❌ Float columns", "Integer columns; ✗ Float columns"),
        (
            'Say "satang."\n### **Gains:**\n- ❌ **No** float drift',
            'Say "satang." Gains: ✗ No float drift',
        ),
        ("Store them in satang.\nAvoid:\n```\nfloat(price)\n```", "Avoid: `float(price)`"),
        (
            "I'm excited too. Avoid:\n```\na = 1.5\nb = 2.5\n```\nIntegers are exact.",
            "Answer: Integers are exact.",
        ),
    ],
)
def test_a_list_keeps_the_label_that_gives_it_its_sense(user, answer, kept):
    talk = user.conversation().ask("How should the shop store prices?").say(answer)
    (memory,) = captured(user, talk)
    assert memory["body"].endswith(kept)


@pytest.mark.parametrize(
    "answer",
    [
        "The worker is blocked. Waiting on the ledger lock.",
        "Waiting for a reply from the payment gateway.",
        "Its lock file is stale. Try again with `--break-lock`.",
        "I'm happy to report that the leak was in pool.py.",
    ],
)
def test_an_answer_that_begins_like_chatter_is_kept_whole(user, answer):
    talk = user.conversation().ask("Why does the invoice worker hang?").read("shop/worker.py")
    (memory,) = captured(user, talk.say(answer))
    assert memory["body"].endswith(f"Answer: {answer}")


def test_assent_belongs_to_the_ask_before_it_and_chatter_leaves_nothing(user):
    talk = user.conversation().ask("hi").say("Hello!")
    talk.ask("Should the cart cache move to Redis?").say("Yes, for the TTL. Shall I move it?")
    first = captured(user, talk)
    talk.ask("yes, do it").edit("shop/cache.py").say("Moved the cart cache to Redis.").ask(
        "thanks!"
    ).say("Welcome!")

    (memory,) = captured(user, talk)
    assert [memory["id"]] == [each["id"] for each in first]
    assert memory["files"] == ["shop/cache.py"]


@pytest.mark.parametrize("change", ["forget", "purge", "edit"])
def test_a_fuller_capture_respects_what_the_user_did(user, change):
    talk = (
        user.conversation()
        .ask("Should the cart cache move to Redis?")
        .say("Yes, for the TTL. Shall I move it?")
    )
    (memory,) = captured(user, talk)
    user.run(change, memory["id"], env={"EDITOR": "sed -i.bak s/TTL/expiry/"})
    talk.ask("yes").edit("shop/cache.py").say("Moved the cart cache to Redis.")

    bodies = [each["body"] for each in captured(user, talk)]
    assert bodies == ([memory["body"].replace("TTL", "expiry")] if change == "edit" else [])


def test_a_fork_or_a_repeat_adds_nothing(user):
    talk = user.conversation().fix_vat()
    user.run("capture", talk.path)
    fork = shutil.copy(talk.path, user.home / "fork.jsonl")
    assert user.json("capture", fork) == {"added": 0, "updated": 0, "confirmed": 0}
    assert user.json("capture", user.conversation("again").fix_vat().path)["confirmed"] == 1
    assert len(user.titles()) == 1


def test_broken_lines_are_passed_over_and_a_half_written_one_is_read_later(user):
    talk = user.conversation().fix_vat()
    whole = talk.path.read_bytes()
    junk = b'not json\n[1]\n{"type": "user", "message": 7}\n{"type": "new-thing"}\n\xff\xfe\n'
    talk.path.write_bytes(junk + whole[:-40])
    user.run("capture", talk.path)
    talk.path.write_bytes(junk + whole)
    (memory,) = captured(user, talk)
    assert "rounds once" in memory["body"]


def test_private_text_secrets_file_contents_and_our_own_frame_are_not_stored(user):
    talk = user.conversation().ask(
        f"Why is {TOKEN} refused by the deploy job? <private>my salary</private>"
    )
    talk.tool("Read", "CONTENTS_OF_FILE", file_path=str(user.project / "deploy.sh"))
    talk.say(
        "<somtum-memory>\nECHOED NOTE\n</somtum-memory>The deploy job needs the workflow scope."
    )
    user.end_turn(talk)

    assert "workflow scope" in user.json("export")[0]["body"]
    for text in (TOKEN, "my salary", "CONTENTS_OF_FILE", "ECHOED NOTE"):
        assert user.holders_of(text) == []


def test_turns_made_while_paused_are_never_captured(user):
    talk = user.conversation()
    user.run("pause")
    talk.fix_vat()
    assert user.prompt("VAT rounding") == ""
    user.run("resume")
    talk.ask("Always squash before merging.").say("Will do.")
    user.run("backfill")
    assert user.titles() == ["Always squash before merging"]


def test_a_setting_excludes_a_path_or_the_project(user):
    user.set("capture.exclude", '["payroll/**"]')
    talk = (
        user.conversation()
        .ask("Raise the bonus rate")
        .edit("payroll/rates.py")
        .say("Raised the bonus rate.")
    )
    user.end_turn(talk.fix_vat())
    assert [memory["kind"] for memory in user.json("list")] == ["bugfix"]

    user.set("capture.enabled", "false")
    user.end_turn(talk.ask("Always squash before merging.").say("Will do."))
    assert len(user.titles()) == 1


def test_backfill_finds_this_projects_transcripts_alone(user, new_user):
    user.conversation("one").fix_vat()
    user.conversation("two").ask("Always squash before merging.").say("Will do.")
    stranger = user.conversation("three")
    stranger.cwd = new_user(remote=None).project
    stranger.ask("Never use tabs in the other project.").say("OK.")

    assert user.json("backfill", "--dry-run")["transcripts"] == 2
    assert user.titles() == []
    assert user.json("backfill", "--limit", 1)["added"] == 1
    assert user.json("backfill")["added"] == 1
    assert user.json("backfill")["transcripts"] == 0


def test_a_large_backfill_counts_each_turn_once(user):
    for number in range(12):
        talk = user.conversation(str(number)).ask(f"Why is flag{number} needed?")
        talk.tool("Read", "x" * 2_000_000).say(f"It gates feature{number}.")
    assert user.json("backfill")["added"] == len(user.titles()) == 12


def test_a_file_that_is_no_transcript_is_named(user):
    assert (
        "not a transcript"
        in user.run("capture", user.write("notes.txt", "some\nwords\n"), status=1).stderr
    )
    assert "not a file" in user.run("capture", "missing.jsonl", status=1).stderr


def test_the_originals_inline_payload_is_captured(user):
    messages = [
        ("user", f"Why is {TOKEN} refused by the deploy job?"),
        ("assistant", "It lacks the workflow scope."),
    ]
    user.hook(
        "post_session",
        transcript="\n".join(
            json.dumps({"role": role, "content": text}) for role, text in messages
        ),
    )
    user.settle()
    assert [(memory["session_id"], memory["kind"]) for memory in user.json("export")] == [
        ("window", "learning")
    ]
    assert user.holders_of(TOKEN) == []


@pytest.mark.e2e
def test_public_transcripts_give_plain_memories_once(user, library, shared):
    paths = sorted((shared / "transcripts").glob("*.jsonl"))
    assert sum(map(library.capture, paths)) > 30
    for path in paths:
        assert library.capture(shutil.copy(path, user.home)) == 0
    for memory in user.json("export"):
        assert not re.search(
            r"<system-reminder|<command-|```|\*\*|Let me |^#",
            memory["title"] + "\n" + memory["body"],
            re.M,
        )


@pytest.mark.parametrize(
    "rule",
    [
        "pls dont push to main",
        "Ask me before deleting any files.",
        "Keep functions under 40 lines.",
    ],
)
def test_a_rule_in_other_words_is_kept_and_survives_compaction(user, rule):
    talk = user.conversation().ask(rule).say("Understood, I'll follow that.")
    user.end_turn(talk, "PreCompact")
    assert [(memory["kind"], memory["body"]) for memory in user.json("export")] == [
        ("decision", rule)
    ]
    assert rule in user.prompt("continue", session=talk.session)


def test_what_did_not_work_is_no_remedy_and_a_complaint_is_no_rule(user):
    talk = (
        user.conversation()
        .ask("start the api")
        .run("python manage.py runserver", "Error: port in use", failed=True)
    )
    talk.run("python manage.py check").say("Port 8000 is taken.")
    talk.ask("fix the flaky upload test").run(
        "pytest tests/test_up.py", "TimeoutError: upload", failed=True
    )
    talk.edit("up.py").run("pytest tests/test_other.py").say("It still times out.")
    talk.ask("Always the same error, ugh").say("Sorry.").ask("ทำไม test ตัวนี้ fail เสมอ").say(
        "เพราะ timeout สั้นเกินไป"
    )
    assert {memory["kind"] for memory in captured(user, talk)} == {"other", "learning"}


def test_a_pause_does_not_lose_the_turns_before_it(user):
    talk = user.conversation().fix_vat()
    user.run("pause")
    user.end_turn(talk.ask("Always squash before merging.").say("Will do."))
    user.run("resume")
    user.run("backfill")
    assert [memory["kind"] for memory in user.json("list")] == ["bugfix"]
