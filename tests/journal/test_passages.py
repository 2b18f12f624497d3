"""Whatever was said can be found again, and read in its place."""

import json
import shutil
import sys

import pytest
from support.agents import Rollout

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

QUESTION = "Which region should the bucket be in?"


def eventful(user):
    talk = user.conversation().ask("Find out how returns work with the carrier")
    talk.tool(
        "Agent", "The carrier signs callbacks with the X-Kerry-Signature header.", prompt="Look"
    )
    talk.say("The carrier has no return-label API.").run(
        "make labels", "KeyError: 'depot'", failed=True
    )
    talk.run("make labels", "TimeoutError: the sandbox gateway hung up", failed=True)
    talk.run('git commit -m "Print labels on the thermal printer"')
    talk.tool(
        "AskUserQuestion",
        f'User has answered your questions: "{QUESTION}"="Jakarta, for the latency". You can now continue.',
        questions=[{"question": QUESTION, "options": []}],
    )
    talk.say("RQ needs only Redis, while Celery also wants a broker. I recommend RQ.")
    talk.ask("ok go with that").edit("jobs.py").say("Done.")
    talk.compact("Summary: the invoices are archived in Glacier after ninety days.")
    return talk.ask("thanks").say("You're welcome.")


@pytest.mark.parametrize(
    ("words", "said", "speaker"),
    [
        ("X-Kerry-Signature", "signs callbacks", "subagent"),
        ("return label API", "has no return-label API", "agent"),
        ("sandbox gateway", "TimeoutError", "shell"),
        ("thermal printer", "Print labels", "agent"),
        ("Glacier", "ninety days", "agent"),
        ("Celery broker", "RQ needs only Redis", "agent"),
        ("Jakarta", "for the latency", "user"),
    ],
)
def test_each_kind_of_thing_that_was_said_is_found(user, words, said, speaker):
    talk = eventful(user)
    user.end_turn(talk)

    best = user.json("search", "--journal", words)[0]

    assert said in best["text"] and (best["speaker"], best["conversation"]) == (
        speaker,
        talk.session,
    )
    assert best["matched"] and best["date"] and isinstance(best["created_at"], int)


def test_file_contents_tool_output_thinking_and_injected_text_are_not_kept(user):
    talk = user.conversation().ask("Check the parser <somtum-memory>injectedword</somtum-memory>")
    talk.record("assistant", {"content": [{"type": "thinking", "thinking": "thoughtword"}]})
    talk.tool("Read", "contentword", file_path="a.py").run("make", "outputword")
    talk.tool("WebFetch", "pageword", url="https://example.com").edit("a.py", "", "editword = 1")
    talk.run("cat > b.py <<EOF\nheredocword = 1\nEOF").say("The parser is sound.")
    user.end_turn(talk)

    assert user.passages("parser sound")
    for word in "injected thought content output page edit heredoc".split():
        assert user.holders_of(f"{word}word") == []


def test_a_long_answer_is_cut_at_natural_breaks_and_loses_no_sentence(user):
    sentences = [
        f"Warehouse number {number} ships its pallets on day {number}." for number in range(60)
    ]
    talk = user.conversation().ask("List the warehouses").say(" ".join(sentences))
    user.end_turn(talk)

    said = [each["text"] for each in user.json("show", talk.session)["passages"][1:]]

    assert " ".join(said) == " ".join(sentences)
    assert all(len(each) <= 450 and each.endswith(".") for each in said)


def test_a_fork_a_second_read_and_a_growing_turn_add_nothing_twice(user):
    talk = (
        user.conversation()
        .ask("Why is the export slow?")
        .say("First finding: the join is unindexed.")
    )
    user.end_turn(talk)
    (first,) = user.json("search", "--journal", "unindexed")
    user.end_turn(talk.run("make bench").say("Second finding: the cursor is not streamed."))
    fork = talk.path.with_name("fork.jsonl")
    fork.write_text(talk.path.read_text().replace(talk.session, "the-fork"))

    assert user.json("backfill")["passages"] == 0
    assert [each["id"] for each in user.json("search", "--journal", "unindexed")] == [first["id"]]
    assert len(user.passages("finding")) == 2


@pytest.mark.parametrize("words", ["don't", "DON’T", "don't do it"])
def test_a_search_of_common_words_finds_that_text(user, words):
    user.remember("Refunds by hand: don't do it")
    user.remember("It is done nightly")
    user.end_turn(user.conversation().ask("Shall I drop the table?").say("No, don’t do it."))

    assert user.passages(words) == ["No, don’t do it."]
    assert "Refunds by hand: don't do it" in user.titles("search", words)
    assert "It is done nightly" not in user.titles("search", words)


def test_a_terminal_and_a_pipe_show_memories_and_then_passages(user):
    user.end_turn(eventful(user).fix_vat())

    with user.terminal("search", "add_vat rounds") as screen:
        screen.expect("bugfix")
        screen.expect("In the journal")
        screen.expect("matched")
    piped = [
        line.split("\t")[1] for line in user.run("search", "add_vat rounds").stdout.splitlines()
    ]
    assert piped[:2] == ["bugfix", "agent"]
    assert (
        "no kind or tag"
        in user.run("search", "--journal", "x", "--kind", "bugfix", status=1).stderr
    )


def test_a_passage_is_found_by_meaning(user, model):
    user.end_turn(eventful(user))

    assert (
        "no return-label API"
        in user.passages("shipping company lacks an endpoint for stickers on sent-back parcels")[0]
    )


def test_show_opens_a_passage_among_its_neighbours_and_a_memory_leads_to_its_turn(user):
    talk = user.conversation().fix_vat()
    user.end_turn(talk)
    talk.path.unlink()
    (memory,), passage = user.json("list"), user.json("search", "--journal", "before summing")[0]

    for typed in (passage["id"], passage["id"][-10:].lower()):
        shown = user.run("show", typed).stdout
        assert shown.index("VAT test") < shown.index("before summing") < shown.index("rounds once")
        assert f"claude --resume {talk.session}" in shown
    assert "VAT test" in user.json("show", user.json("show", memory["id"])["passage"])["text"]


def test_the_tools_find_open_and_page_through_a_conversation_whose_transcript_is_gone(user):
    talk = user.conversation()
    for number in range(60):
        talk.ask(f"How does warehouse {number} ship?").say(
            f"Warehouse {number} ships pallets by barge. " * 9
        )
    user.end_turn(talk)
    shutil.rmtree(user.home / ".claude")

    with user.mcp() as server:
        reply = server.call("recall", query="warehouse 41 barge")
        best = reply["structuredContent"]["passages"][0]
        (opened,) = server.use("get", ids=[best["id"]])["passages"]
        its_page = server.use("read_conversation", id=best["id"])
        pages = [
            server.use("read_conversation", id=talk.session, page=n + 1)
            for n in range(its_page["pages"])
        ]
        beyond = server.call("read_conversation", id=talk.session, page=99)

    assert 8_000 < len(reply["content"][0]["text"]) < 14_500
    assert all(
        each["created_at"] and each["date"] for each in reply["structuredContent"]["results"]
    )
    assert "Warehouse 41" in best["text"] and "warehouse 41" in opened["before"][-1]["text"]
    assert "warehouse 42" in opened["after"][0]["text"] and best in its_page["passages"]
    asked = [
        each["text"] for page in pages for each in page["passages"] if each["speaker"] == "user"
    ]
    assert asked == [f"How does warehouse {number} ship?" for number in range(60)]
    assert all(len(json.dumps(page)) < 12_000 for page in pages) and beyond["isError"]


def test_a_rewound_turn_is_not_recalled(user):
    talk = user.conversation().fix_vat()
    fork_at = talk.last
    user.end_turn(
        talk.ask("Move the carts to Mongo").edit("carts.py").say("Carts now live in Mongo.")
    )
    assert user.passages("Mongo")

    user.end_turn(
        talk.rewind_to(fork_at)
        .ask("Move the carts to Redis")
        .edit("carts.py")
        .say("Carts now live in Redis.")
    )

    assert user.passages("Mongo") == [] and user.titles("search", "Mongo") == []
    assert user.passages("Redis") and user.passages("add_vat")


@pytest.mark.parametrize("is_forgotten", [False, True])
def test_coming_back_to_a_rewound_turn_restores_it_unless_it_was_forgotten(user, is_forgotten):
    talk = user.conversation().fix_vat()
    before = talk.last
    talk.ask("Move the carts to Mongo").edit("carts.py").say("Carts now live in Mongo.")
    after = talk.last
    user.end_turn(talk)
    if is_forgotten:
        user.run("forget", user.json("search", "Mongo")[0]["id"])

    def is_current_after_going_to(record):
        user.end_turn(talk.rewind_to(record).ask("thanks").say("You are welcome."))
        return bool(user.titles("search", "Mongo"))

    for _ in range(2):
        assert not is_current_after_going_to(before)
        assert is_current_after_going_to(after) != is_forgotten


def test_a_turn_that_codex_rolled_back_is_not_recalled(user):
    talk = Rollout(user).ask("Where do the carts live?").say("The carts live in Mongo.")
    talk.record("event_msg", type="thread_rolled_back", num_turns=1)
    talk.ask("Where do the invoices live?").say("The invoices live in Glacier.")
    user.run("backfill")

    assert (
        user.passages("Mongo") == []
        and user.titles("search", "Mongo") == []
        and user.passages("Glacier")
    )


@pytest.mark.parametrize("folder", ["archived_sessions", "sessions/2026/03/01"])
def test_archived_and_compressed_codex_rollouts_are_read_once(user, folder):
    talk = (
        Rollout(user, folder=folder).ask("Where do the carts live?").say("The carts live in Redis.")
    )
    content = talk.path.read_bytes()
    talk.path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(content))
    talk.path.unlink()
    user.run("backfill")
    talk.path.write_bytes(content)
    user.run("backfill")

    assert user.passages("Redis") == ["The carts live in Redis."] and len(user.titles()) == 1


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_damaged_compressed_rollout_is_named_and_stops_no_other(user, is_cut):
    talk = Rollout(user).ask("Where do the carts live?").say("The carts live in Redis.")
    whole = zstd.compress(talk.path.read_bytes())
    talk.path.with_suffix(".jsonl.zst").write_bytes(whole[:-20] if is_cut else b"not zstd")
    talk.path.unlink()
    user.conversation().fix_vat()

    assert ".jsonl.zst cannot be decompressed" in user.run("backfill").stderr
    assert len(user.titles()) == 1


def test_a_screenshot_with_no_words_is_a_turn_of_its_own(user):
    talk = user.conversation().fix_vat()
    user.end_turn(talk)
    (before,) = user.json("export")
    talk.record(
        "user", {"content": [{"type": "image", "source": {"type": "base64", "data": "AAAA"}}]}
    )
    user.end_turn(
        talk.edit("nav.css").say("The navbar no longer overlaps the logo on narrow screens.")
    )

    assert user.json("show", before["id"])["body"] == before["body"]
    assert user.passages("navbar logo") and len(user.titles()) == 2
