"""The record of what hooks sent: whole, exact, bounded, and erased with its sources."""

import json
import time
from datetime import UTC, datetime, timedelta

import pytest
from support.agents import ERROR, sample_of
from support.secrets import TOKEN

from somtum.agents import registry
from somtum.app import service
from somtum.app.correcting import forgotten
from somtum.app.reports import sent
from somtum.core.project import locate
from somtum.hooks import trial
from somtum.store import activity_log

FLAG, ASKS_FOR_FLAG = "The zanzibar flag gates refunds", "What does the zanzibar flag gate?"
QUESTION, ANSWER = "Where is the VAT rate defined?", "It is `RATE` in pricing.py, by Kerryzebra."


def page(user, before="", **wanted):
    with service.reading(locate(str(user.project))) as workspace:
        return sent.page(workspace, sent.Filter(**wanted), before)


def cards(user, **wanted):
    return page(user, **wanted)["cards"]


def tried(user, prompt):
    with service.reading(locate(str(user.project))) as workspace:
        return sent.described(workspace, trial.of_prompt(workspace, prompt, None))


def cache_an_answer(user):
    user.write("pricing.py", "RATE = 0.07\n")
    time.sleep(0.01)
    user.end_turn(user.conversation("cached").ask(QUESTION).read("pricing.py").say(ANSWER))


def warm_start(user):
    talk = user.conversation("long").ask("Never touch the Kerryzebra folder.").say("Understood.")
    user.end_turn(talk, "PreCompact")
    return talk, user.told("session_start", session=talk.session, source="compact")


@pytest.mark.parametrize("agent", registry.NAMES)
def test_every_agents_texts_are_recorded_as_sent(user, library, agent):
    user.write("shop/pricing.py", "total = round(sum(lines) * RATE)")
    user.end_turn(user.conversation().fix_vat())
    library.remember("ห้ามแก้ไฟล์ migration", pinned=True)
    sample = sample_of(agent)
    for session, name, kind, given in [
        ("a", "pre_prompt", "prompt", {"prompt": "Is VAT rounded per line in the cart?"}),
        ("b", "pre_read", "file", {"file": user.project / "shop/pricing.py"}),
        ("c", "post_tool", "error", {"error": ERROR}),
    ]:
        payload = json.dumps(sample.payload(user, name, session, **given), default=str)
        printed = user.run("hook", name, "--agent", agent, stdin=payload).stdout
        context = sample.context_in(json.loads(printed.splitlines()[-1]))
        its = cards(user, conversation=session)[::-1]
        # Copilot takes the context after the user's own prompt.
        context = context.removeprefix(given.get("prompt", "")).lstrip()
        assert context == "\n".join(card["text"] for card in its)
        assert (its[-1]["kind"], its[-1]["agent"]) == (kind, agent) and its[-1]["sources"]
    assert cards(user, kind="file")[0]["subject"] == "shop/pricing.py"
    assert "vat total" in cards(user, kind="error")[0]["subject"]


def test_a_start_without_rules_a_subagent_and_past_work_name_their_sources(user):
    talk = user.conversation().fix_vat().ask("Add refunds").todos(**{"Write the model": "pending"})
    user.end_turn(talk.say("I will go on tomorrow."))
    start = user.told("session_start")
    past = user.prompt("What did we do today?", session="other")
    rule = user.remember("Never use tabs", "--pin")
    subagent = user.told("subagent_start", agent_id="helper")

    third, second, first = cards(user)
    assert [first["text"], second["text"], third["text"]] == [start, past, subagent]
    assert {source["type"] for source in first["sources"]} == {"passage"}
    assert [source["id"] for source in second["sources"] + third["sources"]] == [talk.session, rule]
    assert user.json("stats")["injections"] == 3

    with service.writing(locate(str(user.project))) as workspace:
        for source in (first["sources"][0], *second["sources"], *third["sources"]):
            assert source["state"] == "live"
            forgotten.set_state(workspace, source["type"], source["id"], True)
    assert {each["state"] for card in cards(user) for each in card["sources"]} == {"forgotten"}


def test_a_cached_answer_that_was_forgotten_can_be_restored(user):
    cache_an_answer(user)
    [(entry_id,)] = user.sql("SELECT id FROM cache_entries")
    with service.writing(locate(str(user.project))) as workspace:
        forgotten.set_state(workspace, "cache", entry_id, True)
        assert [each.type for each in forgotten.all_in(workspace)] == ["cache"]
        forgotten.set_state(workspace, "cache", entry_id, False)
        assert forgotten.all_in(workspace) == []


def test_a_gated_file_a_hint_a_cached_answer_and_a_warm_start_are_recorded(user):
    user.set("file_gating.enabled", "true")
    big = user.write("big.py", ("def step(order):\n" + "    order.total += 1\n" * 20) * 12)
    user.end_turn(user.conversation().ask("How do steps work?").read("big.py").say("In turn."))
    cache_an_answer(user)
    gated = user.hook("pre_read", tool_name="Read", tool_input={"file_path": big})
    expected = {
        "gate": gated["hookSpecificOutput"]["permissionDecisionReason"],
        "cache_hint": user.prompt(QUESTION, session="a"),
        "warm_start": warm_start(user)[1],
    }
    user.set("cache.mode", "answer")
    expected["cache_answer"] = user.hook("pre_prompt", session="b", prompt=QUESTION)["reason"]
    for kind, text in expected.items():
        (card,) = cards(user, kind=kind)
        assert card["text"] and card["text"] in text


def test_the_prompt_comes_from_the_journal_so_no_secret_or_private_word_is_recorded(user):
    user.remember(FLAG)
    prompt = f"The <private>zanzibar</private> flag gates refunds? {TOKEN}"
    talk = user.conversation().ask(prompt)
    assert FLAG in user.prompt(prompt, session=talk.session)
    assert cards(user)[0]["prompt"] is None
    user.end_turn(talk.say("It is old."))

    (card,) = cards(user)
    assert card["prompt"]["text"] == "The flag gates refunds? [REDACTED]"
    assert card["sources"][0]["matched"] == [] and user.holders_of(TOKEN) == []


def test_an_error_is_named_only_by_words_that_a_memory_holds(user):
    user.remember("KeyError: zanzibar refunds", "--kind", "bugfix")
    assert user.told("post_tool", error=f"using {TOKEN}\nKeyError: zanzibar refunds")
    assert cards(user)[0]["subject"] == "keyerror zanzibar refunds"
    assert user.holders_of(TOKEN) == []


def test_nothing_is_recorded_while_paused_nor_a_warm_start_while_capture_is_off(user):
    user.remember(FLAG)
    user.run("pause")
    user.prompt(ASKS_FOR_FLAG)
    user.run("resume")
    user.set("capture.enabled", "false")
    warm_start(user)
    assert cards(user) == [] and user.holders_of("Kerryzebra") == []


def test_purging_a_global_memory_in_one_project_reaches_anothers_record(user):
    memory_id = user.remember(FLAG, "--global")
    user.remember("Invoices run on Celery")
    assert FLAG in user.prompt(ASKS_FOR_FLAG) and user.prompt("Do invoices run on Celery?")
    assert "zanzibar" in cards(user)[1]["sources"][0]["matched"]
    user.prompt(ASKS_FOR_FLAG, session="again")
    assert "zanzibar" in user.json("why")["candidates"][0]["matched"]

    user.run("purge", memory_id, cwd=user.home)
    assert user.holders_of("zanzibar") == []
    assert ["Celery" in card["text"] for card in cards(user)] == [True]


@pytest.mark.parametrize("purged", ["memory", "passage", "conversation"])
def test_a_purge_takes_every_text_that_repeats_it(user, purged):
    cache_an_answer(user)
    (passage,) = user.json("search", "--journal", "Kerryzebra")
    user.told("session_start", session="a")
    for number, prompt in enumerate([QUESTION, "What did we do today?", "Kerryzebra RATE?"]):
        assert "Kerryzebra" in user.prompt(prompt, session=str(number))
    targets = {
        "memory": user.json("list")[0]["id"],
        "passage": passage["id"],
        "conversation": passage["conversation"],
    }
    user.run("purge", targets[purged])
    assert cards(user) == [] and user.holders_of("Kerryzebra") == []


def test_a_warm_start_goes_with_a_purge_and_with_a_scrub(user):
    talk, text = warm_start(user)
    assert "Kerryzebra" in text
    user.run("purge", talk.session)
    assert user.holders_of("Kerryzebra") == []

    user.run("reset", "-y")
    warm_start(user)
    user.set("privacy.redact_patterns", '["Kerryzebra"]')
    user.run("doctor", "--fix", status=None)
    assert user.holders_of("Kerryzebra", user.folder) == [str(user.folder / "config.json")]


def test_an_expired_passage_leaves_the_record(user):
    talk = user.conversation(start=datetime.now(UTC) - timedelta(days=40))
    talk.ask("Set up returns").run("echo looking").say("The Kerryzebra carrier has no label API.")
    user.end_turn(talk.run("true").say("Customers will print their own slips."))
    assert "Kerryzebra" in user.prompt("Does the Kerryzebra carrier have a label API?")
    user.set("journal.keep_days", "30")
    assert cards(user) == []


def test_the_record_is_bounded_and_pages_cover_it_once(user, library, monkeypatch):
    monkeypatch.setattr(activity_log, "SENT_FILE_BYTES", 4_000)
    monkeypatch.setattr(sent, "_PAGE", 2)
    library.remember(FLAG)
    for number in range(20):
        user.prompt(ASKS_FOR_FLAG, session=str(number))
    assert sum(file.stat().st_size for file in user.folder.glob("sent*")) < 10_000

    seen, before = [], ""
    while before is not None:
        found = page(user, before)
        seen += [int(card["session_id"]) for card in found["cards"]]
        before = found["next"]
    assert 4 < found["total"] < 20 and seen == list(range(19, 19 - found["total"], -1))


def test_a_trial_says_what_the_hook_would_and_writes_nothing(user):
    user.remember(FLAG)
    cache_an_answer(user)
    prompts = [ASKS_FOR_FLAG, QUESTION, "What did we do today?"]
    cards(user)
    texts = [tried(user, prompt)["text"] for prompt in prompts]
    assert not list(user.data.glob("session/lh_*")) and not list(user.folder.glob("sent*"))
    assert not (user.folder / "activity.jsonl").exists()
    assert all(texts) and texts == [user.prompt(each, session=each) for each in prompts]


def test_a_silent_trial_says_why(user):
    assert "no memories yet" in tried(user, ASKS_FOR_FLAG)["reason"]
    user.remember(FLAG)
    assert "names no topic" in tried(user, "ok")["reason"]
    assert "no thread or memory matches" in tried(user, "Write a poem on weather")["reason"]
    user.set("injection.enabled", "false")
    assert "injection is off" in tried(user, ASKS_FOR_FLAG)["reason"]
    user.run("pause")
    assert "paused" in tried(user, ASKS_FOR_FLAG)["reason"]
