import json

import pytest
from support.agents import Rollout

from somtum.agents.codex.discovery import TRANSCRIPTS
from somtum.core.records.turn import bounded

CARTS = ("Where do the carts live?", "The carts live in Redis.")
INVOICES = ("Where do the invoices live?", "The invoices live in Mongo.")
BACKUPS = ("Where do the backups live?", "The backups live in Glacier.")
HEARTBEAT = "<heartbeat>\n  <automation_id>ci</automation_id>\n</heartbeat>\n"
NOTICE = '<subagent_notification>{"status": {"completed": "Done"}}</subagent_notification>'
CONTINUE = '<codex_internal_context source="goal">\nGo on.\n{}</codex_internal_context>'
RULE = "From now on, always use pnpm instead of npm."


def turns_of(talk):
    """Also checks that a read which resumes at any turn gives the same ones."""
    transcript, context = TRANSCRIPTS.open(str(talk.path)), {}
    turns = list(transcript.turns(0, context))
    for place, turn in enumerate(turns):
        assert list(transcript.turns(turn.offset, json.loads(json.dumps(context)))) == turns[place:]
    return turns


def exchanges(talk):
    return [(turn.asks[0].text, turn.answer, turn.secondhand) for turn in turns_of(talk)]


def recalled(user):
    titles = user.json("list")
    found = {word for word in ("Redis", "Mongo", "Glacier") if user.passages(word)}
    assert len(titles) == len(found)
    return found


@pytest.mark.parametrize("order", ["all at once", "old file first", "new file first"])
def test_a_reverted_turn_is_hidden_in_whatever_order_the_files_are_read(user, order):
    talk = Rollout(user).task(*CARTS)
    mark = talk.mark()
    talk.task(*INVOICES)
    if order == "old file first":
        user.run("backfill")
    talk.revert(mark).task(*BACKUPS)
    if order == "new file first":
        user.run("capture", talk.path)
    user.run("backfill")
    assert recalled(user) == {"Redis", "Glacier"}


def test_reverts_add_up_and_count_before_anything_more_is_asked(user, monkeypatch):
    talk = Rollout(user).task(*CARTS)
    mark = talk.mark()
    talk.task(*INVOICES).revert(mark).task(*BACKUPS)
    mark = talk.mark()
    talk.task("Is that safe?", "It is.").revert(mark)
    user.run("backfill")
    assert recalled(user) == {"Redis", "Glacier"}
    talk.revert(None)
    user.run("backfill")
    assert recalled(user) == set()
    monkeypatch.setenv("CODEX_HOME", str(user.home / ".codex"))
    assert TRANSCRIPTS.of_conversation(talk.session) == str(talk.path)


def test_a_fork_or_an_empty_successor_hides_nothing(user):
    talk = Rollout(user).task(*CARTS)
    mark = talk.mark()
    talk.task(*INVOICES)
    Rollout(user, history_base=mark, forked_from_id=talk.session).task(*BACKUPS)
    talk.revert(mark).path.write_text("")
    user.run("backfill")
    assert recalled(user) == {"Redis", "Mongo", "Glacier"}


@pytest.mark.parametrize(
    ("message", "ask"),
    [
        (HEARTBEAT, "(heartbeat)"),
        ("Automation: Nightly\nAutomation ID: nightly\n\nAlways check CI.", "(automation)"),
        (NOTICE, "(notice)"),
        ("<something_new>Wake up</something_new>", "(notice)"),
        ("", "(notice)"),
        (CONTINUE.format(""), "(goal)"),
    ],
)
def test_a_wake_up_is_a_turn_of_its_own(user, message, ask):
    talk = Rollout(user).task(*CARTS).event("task_started").ask(message).run("gh run list")
    talk.say("CI is green.").event("task_complete").task(*BACKUPS)
    assert exchanges(talk) == [(*CARTS, False), (ask, "CI is green.", True), (*BACKUPS, False)]


def test_a_notice_during_a_turn_or_an_aborted_wake_up_leaves_the_turn_whole(user):
    talk = Rollout(user).event("task_started").ask(CARTS[0]).run("ls").ask(NOTICE).say(CARTS[1])
    talk.event("task_complete").event("task_started").event("turn_aborted")
    assert exchanges(talk) == [(*CARTS, False)] and not turns_of(talk)[0].interrupted


def test_a_rollback_counts_prompts_and_not_wake_ups(user):
    talk = Rollout(user).task(*CARTS).task(*INVOICES).task(NOTICE, "Mongo it is.")
    talk.event("thread_rolled_back", num_turns=1)
    user.run("backfill")
    assert recalled(user) == {"Redis"}


def test_a_heartbeats_verdict_and_a_late_reply_lose_their_markup(user):
    verdict = HEARTBEAT.replace("</heartbeat>", "<message>All quiet.</message></heartbeat>")
    tag, reply = "send_user_message_question_reply", [{"question": "Where?", "answer": "Oslo"}]
    talk = Rollout(user).task(HEARTBEAT, verdict).task(f"<{tag}>{json.dumps(reply)}</{tag}>", "Ok")
    beat, replied = turns_of(talk)
    assert beat.answer == "All quiet." and replied.messages[1].text == "Where?\n→ Oslo"


@pytest.mark.parametrize("form", ["event", "continuation"])
def test_the_objective_of_an_older_clients_goal_is_the_ask(user, form):
    talk = Rollout(user)
    if form == "event":
        talk.event("thread_goal_updated", goal={"objective": "Keep p99 < 5 ms"})
    again = CONTINUE.format("<objective>\nKeep p99 &lt; 5 ms\n</objective>\n")
    talk.task(again, "Halfway.").task(again, "Done.")
    assert exchanges(talk) == [("Keep p99 < 5 ms", "Halfway.\n\nDone.", False)]


def test_a_goal_that_the_agent_set_itself_is_not_the_users_ask(user):
    talk = Rollout(user).event("task_started").ask(CARTS[0])
    talk.event("thread_goal_updated", goal={"objective": "Find carts"}).event("task_complete")
    talk.task(CONTINUE.format("<objective>Find carts</objective>"), CARTS[1])
    assert exchanges(talk) == [(*CARTS, False)]


@pytest.mark.parametrize("heading", ["## My request:", "## My request for Codex:"])
def test_an_editors_preface_is_left_out_and_the_turns_id_stays(user, heading):
    written = f"# Context from my IDE setup:\n\n## Active file: cart.py\n\n{heading}\n{CARTS[0]}"
    (ask,) = turns_of(Rollout(user).ask(written))[0].asks
    named = CARTS[0] if "Codex" in heading else written
    assert (ask.text, ask.record) == (CARTS[0], f"2026-03-01T10:00:02.000+00:00{named}")


@pytest.mark.parametrize(
    "typed", ["It fails.\n## My request:\nFix it", "<private>a\n## My request:\nb</private> Fix it"]
)
def test_the_users_own_heading_cuts_nothing(user, typed):
    assert turns_of(Rollout(user).ask(typed))[0].asks[0].text == bounded(typed)


def test_only_the_users_blocks_of_a_message_are_their_words(user):
    texts = ["<plugins>a</plugins>", "Warning: too many processes", CARTS[0]]
    kinds = {"content_item_kinds": ["unknown", "generic.warning", "user.text"]}
    talk = Rollout(user).record(
        "response_item",
        role="user",
        content=[{"text": text} for text in texts],
        internal_chat_message_metadata_passthrough=kinds,
    )
    assert exchanges(talk) == [(CARTS[0], "", False)]


@pytest.mark.parametrize(
    ("header", "author"),
    [({"source": "exec"}, "a script"), ({"originator": "codex_exec"}, "a script"), ({}, "")],
)
def test_a_headless_run_is_a_scripts(user, header, author):
    assert turns_of(Rollout(user, **header).task(RULE, "Understood."))[0].author == author


def test_the_clients_own_conversations_are_not_indexed(user):
    for header in (
        {"source": {"subagent": {"other": "guardian"}}},
        {"source": {"subagent": "memory_consolidation"}},
        {"source": {"subagent": "compact"}},
        {"source": {"internal": "anything"}},
        {"source": "cli", "thread_source": "thread_title"},
    ):
        Rollout(user, **header).task(*INVOICES)
    Rollout(user, source={"subagent": "review"}).task(*BACKUPS)
    user.run("backfill")
    assert user.passages("Glacier") and not user.passages("Mongo")


def test_a_forked_helpers_task_is_not_the_users_words(user):
    talk = Rollout(user, "0002", source={"subagent": {"thread_spawn": {}}}, cli_version="0.177.3")
    talk.record("session_meta", id="0000", source="cli", cli_version="0.1")
    talk.event("task_started", turn_id="0001").ask(CARTS[0]).say(CARTS[1])
    talk.event("task_started", turn_id="0003").ask(RULE)
    assert [turn.secondhand for turn in turns_of(talk)] == [False, True]
    list(TRANSCRIPTS.open(str(talk.path)).turns(0, context := {}))
    assert context["version"] == "0.177.3"


@pytest.mark.parametrize(
    ("command", "output", "status", "branch"),
    [
        ("git switch -qc vat origin/main", "Switched to a new branch 'vat'", 0, "vat"),
        ("git checkout -q -b vat origin/main 2>&1", "", 0, "vat"),
        ("git switch -q vat", "", 0, "vat"),
        ("git checkout vat && pytest", "Switched to branch 'vat'\n1 failed", 1, "vat"),
        ("git checkout 1a2b3c4", "HEAD is now at 1a2b3c4 Work", 0, None),
        ("git switch vat", "fatal: invalid reference: vat", 128, "main"),
        ("git checkout Makefile", "Updated 1 path from the index", 0, "main"),
        ("git checkout vat -- cart.py", "", 0, "main"),
        ("cd /elsewhere && git switch vat", "Switched to branch 'vat'", 0, "main"),
        ("git -C ../other switch vat", "Switched to branch 'vat'", 0, "main"),
        ("grep checkout build.log", "Switched to branch 'vat'", 0, "main"),
    ],
)
def test_the_branch_follows_gits_commands(user, command, output, status, branch):
    talk = Rollout(user).task(*CARTS).ask("Move on").run(command, output, status).task(*BACKUPS)
    assert [turn.branch for turn in turns_of(talk)] == ["main", branch, branch]


def test_each_turn_has_its_own_folder_and_that_checkouts_branch(user):
    talk = Rollout(user).task(*CARTS)
    places = [f"{user.project}/api", "/elsewhere", "/third", str(user.project)]
    for place in places:
        git = {"branch": "third"} if place == "/third" else None
        talk.event("task_started").record("turn_context", cwd=place, git=git).ask("And?").say("No.")
    talk.call("exec_command", "Switched to branch 'x'", cmd="git switch x", workdir="/elsewhere")
    assert [(turn.folder, turn.branch) for turn in turns_of(talk)[1:]] == list(
        zip(places, ["main", None, "third", "main"], strict=True)
    )


def test_a_conversation_whose_folder_is_gone_is_found_by_its_repository(user):
    ours, other = ({"repository_url": f"git@github.com:Example/{n}"} for n in ("shop.git", "blog"))
    Rollout(user, cwd=str(user.home / "gone"), git=ours).task(*CARTS)
    Rollout(user, cwd=str(user.home / "gone"), git=other).task(*INVOICES)
    Rollout(user, cwd=str(user.home), git=ours).task(*BACKUPS)
    user.run("backfill")
    assert recalled(user) == {"Redis"}
