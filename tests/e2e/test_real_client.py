"""The real Claude Code client, against a scripted API."""

import json
import re
import sys

import pytest
from support.decisions import ABOUT_REFUNDS, AMENDMENT, REFUNDS
from support.real_client import Message, strings, tool
from support.stores import fill

CHECK = f"{sys.executable} -B check.py"
RELATED = "Does add_vat round the VAT per line, or on the total?"
FIX = "rounds the VAT once"


def times_injected(run, text):
    return sum(value.count(text) for value in strings(run.requests[-1]))


def break_vat(user):
    user.write(
        "check.py",
        "from pricing import add_vat\nassert add_vat([5, 5]) == 11, 'VAT total is one satang short'\n",
    )
    return str(
        user.write(
            "pricing.py",
            "def add_vat(lines):\n    return sum(round(line * 1.07) for line in lines)\n",
        )
    )


def fix_vat(user, claude):
    pricing = break_vat(user)
    claude(
        "The VAT check fails, please fix it",
        tool("Bash", command=CHECK),
        tool("Read", file_path=pricing),
        tool(
            "Edit",
            file_path=pricing,
            old_string="sum(round(line * 1.07) for line in lines)",
            new_string="round(sum(lines) * 1.07)",
        ),
        tool("Bash", command=CHECK),
        f"`add_vat` now {FIX}, on the total, because rounding each line lost a satang.",
    )
    return pricing


@pytest.mark.parametrize("hooks", ["command", "resident"])
def test_what_one_conversation_learns_is_injected_into_the_next(user, claude, hooks):
    user.run("init", "-y", "--hooks", hooks)
    fix_vat(user, claude)

    assert [memory["kind"] for memory in user.json("list")] == ["bugfix"]
    assert claude(RELATED).reached_model(FIX)
    assert not claude("Write a haiku about autumn leaves").reached_model(FIX)
    assert "ERROR" not in user.log()


def talk_through(claude, said):
    session = None
    for prompt, reply in zip(said[::2], said[1::2], strict=True):
        session = claude(prompt, reply, resume=session).session_id
    return session


@pytest.mark.parametrize("hooks", ["command", "resident"])
def test_a_decision_and_its_amendment_reach_a_third_conversation_at_its_first_prompt_only(
    user, claude, hooks
):
    user.run("init", "-y", "--hooks", hooks)
    talk_through(claude, REFUNDS)
    talk_through(claude, AMENDMENT)

    third = claude(ABOUT_REFUNDS, "I changed refund_order, so that it handles an expired card.")
    (told,) = (text for text in strings(third.requests[0]) if "<somtum-memory>" in text)
    assert told.index("Nothing goes to a bank account") < told.index("now valid for one year")
    assert "every gift card refund to the customer's bank" not in told
    for follow_up in ("Add a test for the expired card", "Show that again", "Now commit it"):
        run = claude(follow_up, resume=third.session_id)
        assert times_injected(run, "<somtum-memory>") == 1
    assert "ERROR" not in user.log()


@pytest.mark.parametrize("hooks", ["command", "resident"])
def test_a_fork_is_told_nothing_that_it_said_itself(user, claude, hooks):
    user.run("init", "-y", "--hooks", hooks)
    original = talk_through(claude, REFUNDS)

    fork = claude(ABOUT_REFUNDS, resume=original, args=["--fork-session"])
    assert fork.reached_model("Finance forbids that") and not fork.reached_model("<somtum-memory>")
    assert claude(ABOUT_REFUNDS).reached_model("Nothing goes to a bank account")


def test_a_first_prompt_that_the_server_missed_is_answered_at_the_next_event(user, claude):
    user.run("init", "-y")
    talk_through(claude, REFUNDS)
    state = user.home / ".claude/.claude.json"
    state.write_text(state.read_text().replace('"mcp"', '"--version"'))
    missed = claude(ABOUT_REFUNDS, "Shall I start?")
    state.write_text(state.read_text().replace('"--version"', '"mcp"'))

    assert not missed.reached_model("Nothing goes to a bank account")
    assert claude("yes", resume=missed.session_id).reached_model("Nothing goes to a bank account")


def test_with_three_installs_nothing_happens_twice(user, claude, library):
    old = {
        event: [{"matcher": "", "hooks": [{"type": "command", "command": f"somtum hook {name}"}]}]
        for event, name in (("UserPromptSubmit", "pre_prompt"), ("SessionEnd", "post_session"))
    }
    user.write(".claude/settings.json", json.dumps({"hooks": old}))
    user.run("init", "-y")
    user.run("init", "-y", "--global", "--hooks", "command")
    fix_vat(user, claude)
    library.remember("The DBA owns the migrations.", title="Never touch them", pinned=True)

    run = claude(RELATED)
    assert (times_injected(run, FIX), times_injected(run, "The DBA owns")) == (1, 1)
    assert len(user.titles()) == 2


def test_a_paraphrase_is_recalled_through_the_resident_path(user, claude, library, model):
    fill(library)
    library.remember(
        "Customers were signed out after five minutes because the refresh token was never rotated.",
        title="Sessions expired early",
    )
    user.run("init", "-y")
    prompt = "Why do users keep getting logged out so quickly? Is their login timing out?"

    assert user.prompt(prompt) == ""
    assert claude(prompt).reached_model("refresh token was never rotated")


def test_an_edit_and_a_repeated_error_bring_the_fix_through_the_resident_path(user, claude):
    user.run("init", "-y")
    pricing = fix_vat(user, claude)

    edit = claude(
        "go ahead",
        tool("Write", file_path=pricing, content="x = 1\n"),
        tool("Read", file_path=pricing),
    )
    assert not edit.reached_model(FIX, 0) and edit.reached_model(FIX)
    break_vat(user)
    for command in (CHECK, f"{CHECK} 2>&1 | tail -5"):
        error = claude("go ahead", tool("Bash", command=command))
        assert not error.reached_model("Outcome: ", 0) and error.reached_model(
            f"Outcome: `add_vat` now {FIX}", 1
        )


def test_a_subagent_gets_the_standing_rules(user, claude, library):
    library.remember("The DBA owns the migrations.", pinned=True)
    user.run("init", "-y")
    task = tool(
        "Agent",
        description="Look",
        prompt="SUBTASK",
        subagent_type="general-purpose",
        run_in_background=False,
    )
    run = claude("go ahead", task, allowed_tools=["Agent"])
    own = [
        at
        for at in range(len(run.requests))
        if run.reached_model("SUBTASK", at) and not run.reached_model("go ahead", at)
    ]
    assert own and run.reached_model("The DBA owns", own[0])


def test_a_prompt_goes_through_with_the_server_dead(user, claude):
    user.run("init", "-y")
    state = user.home / ".claude/.claude.json"
    state.write_text(state.read_text().replace('"mcp"', '"--version"'))
    assert claude("Is anyone there?", "Still here.").stdout.strip() == "Still here."
    assert "[pre_prompt]" not in user.log()


def test_a_subfolder_and_a_worktree_are_wired_too(user, claude, library):
    user.commit(**{"src/a.py": "a"})
    user.git("worktree", "add", "-q", user.home / "tree")
    library.remember("The zanzibar flag gates partial refunds")
    user.run("init", "-y")
    for folder in (user.project / "src", user.home / "tree"):
        assert claude("What does the zanzibar flag gate?", project=folder).reached_model(
            "partial refunds"
        )


def test_a_second_conversation_finds_and_reads_a_mid_turn_fact_and_a_purge_erases_it(user, claude):
    user.run("init", "-y")
    user.set("injection.enabled", "false")
    aside = Message(
        [
            {"type": "text", "text": "Kerryzebra has no return-label API."},
            *tool("Bash", command="true").blocks,
        ]
    )
    claude(
        "Set up returns",
        tool("Bash", command="echo looking"),
        aside,
        "Customers will print their own slips.",
    )

    def read_the_best(request):
        best = re.search(r'"passages":\[{"id":"(.+?)"', " ".join(strings(request["messages"])))
        return tool("mcp__somtum__get", ids=[best[1]])

    second = claude(
        "Look it up",
        tool("mcp__somtum__recall", query="return label API"),
        read_the_best,
        "Found.",
        allowed_tools=["mcp__somtum"],
    )

    assert not second.reached_model("Kerryzebra", 0) and second.reached_model(
        "Kerryzebra has no", 1
    )
    assert second.reached_model('"after":[{')
    user.run("purge", user.json("search", "--journal", "Kerryzebra")[0]["conversation"])
    assert user.holders_of("Kerryzebra") == []


@pytest.mark.parametrize("flags", [[], ["--global", "--hooks", "command"]])
def test_the_slash_commands_work_unprompted_and_are_neither_captured_nor_given_recall(
    user, claude, flags
):
    user.run("init", "-y", *flags)
    fact, question = "The zanzibar flag gates partial refunds", "What does the zanzibar flag gate?"
    reply = "The zanzibar flag gates partial refunds, because the ledger cannot split a payment."

    def command(typed, name, resume=None, **arguments):
        call = tool(f"mcp__somtum__{name}", **arguments)
        run = claude(typed, call, reply, allowed_tools=[], resume=resume)
        assert resume or not run.reached_model("From earlier work")
        return run

    command(f"/somtum:remember {fact}", "remember", title=fact, body=fact)
    (memory_id,) = (memory["id"] for memory in user.json("list"))
    assert command(f"/somtum:search {question}", "recall", query=question).reached_model(
        memory_id, 1
    )
    asked = claude(question)
    assert f"[{memory_id[-8:]}] {fact}" in asked.transcript.read_text()
    why = command("/somtum:why", "why", asked.session_id, conversation=asked.session_id)
    assert why.reached_model(f"`conversation`: {asked.session_id}", 0)
    assert why.reached_model('"injected":true', 1)
    command(f"/somtum:forget {memory_id[-8:]}", "forget", id=memory_id[-8:])
    assert fact not in user.titles() and user.holders_of("ledger cannot split") == []


def test_what_follows_a_slash_command_stays_text_in_a_subfolder_and_a_worktree(user, claude):
    user.commit(**{"src/a.py": "a"})
    user.git("worktree", "add", "-q", user.home / "tree")
    user.run("init", "-y")
    typed = 'it\'s "so"; $(touch made) `touch made` !`touch made` $1 ไทย'
    for folder in (user.project / "src", user.home / "tree"):
        run = claude(f"/somtum:remember {typed}", project=folder)
        assert run.reached_model(typed) and run.reached_model("Store the following with Somtum")
        assert not (folder / "made").exists()


def test_the_agent_replaces_a_wrong_memory_by_the_id_that_it_was_shown(user, claude):
    user.run("init", "-y")
    question = "Which queue runs the invoice jobs?"
    claude(question, "The invoice jobs run on the RQ queue, because Redis is already there.")

    def replace_it(request):
        shown = re.search(r"\[(\w{8}(?:\.\w+)?) · ", " ".join(strings(request["messages"])))
        body = "Invoice jobs run on the Procrastinate queue."
        return tool("mcp__somtum__replace", id=shown[1], body=body)

    claude(
        "The invoice jobs are not on that queue any more",
        replace_it,
        allowed_tools=["mcp__somtum__replace"],
    )
    later = claude(question)
    assert later.reached_model("Procrastinate") and not later.reached_model("Redis is already")
