"""Seeing why something was recalled, and replacing it."""

import itertools
import json
import time

import pytest

from somtum.store import activity_log

QUESTION = "Which queue runs the invoice jobs?"
WRONG, RIGHT = "Invoice jobs run on the RQ queue", "Invoice jobs run on the Procrastinate queue"
ASIDE = "The Kerryzebra carrier has no return-label API."
ASKS_FOR_ASIDE = "Does the Kerryzebra carrier have a return-label API?"
WINDOWS = map(str, itertools.count())


def recalled(user, prompt=QUESTION):
    return user.prompt(prompt, session=next(WINDOWS))


def superseded_by(user, item_id):
    return user.json("show", item_id)["superseded_by"]


def answered(user):
    """A question whose answer is a memory, a passage and a cache entry."""
    user.write("jobs.py", "QUEUE = 'default'\n")
    time.sleep(0.01)
    user.end_turn(user.conversation().ask(QUESTION).read("jobs.py").say(f"{WRONG}."))
    return user.json("list")[0]["id"], user.json("search", "--journal", "RQ")[0]["id"]


@pytest.fixture
def aside(user):
    """The id of a passage that no memory quotes."""
    talk = user.conversation().ask("Set up returns").run("echo looking").say(ASIDE).run("true")
    user.end_turn(talk.say("Customers will print their own slips."))
    found = user.json("search", "--journal", "Kerryzebra")
    return next(each["id"] for each in found if each["text"] == ASIDE)


def test_the_recall_line_shows_an_id_that_commands_take(user):
    memory_id = user.remember(WRONG)
    line = user.hook("pre_prompt", prompt=QUESTION)["systemMessage"]
    assert line == f"Somtum recalled: [{memory_id[-8:]}] {WRONG}"
    user.run("forget", memory_id[-8:])
    assert recalled(user) == ""


def test_a_superseded_memory_is_found_but_not_injected_until_it_is_restored(user):
    old, new = user.remember(WRONG), user.remember(RIGHT)
    assert f"somtum restore {old[-8:]}" in user.run("supersede", old[-8:].lower(), new[-8:]).stdout
    assert RIGHT in (context := recalled(user)) and WRONG not in context
    assert user.json("search", "RQ")[0]["label"] == "superseded"

    assert f"somtum forget {new[-8:]}" in user.run("restore", old).stderr
    user.run("forget", new)
    assert WRONG in recalled(user)


def test_what_cannot_be_superseded_is_refused_and_changes_nothing(user, aside):
    one, two, three, forgotten = (user.remember(f"Note {name}") for name in ("a", "b", "c", "d"))
    everywhere = user.remember("Tabs", "--global")
    user.run("forget", forgotten)
    user.run("supersede", one, two)
    user.run("supersede", two, three)
    before = user.run("export").stdout

    for old, new, cause in (
        (three, three[-8:], "itself"),
        (three, two, "itself superseded"),
        (three, one, "itself superseded"),
        (one, three, "already superseded"),
        (three, forgotten, "forgotten"),
        (forgotten, three, "forgotten"),
        (everywhere, three, "every project"),
        (three, aside, "Only a memory"),
        (user.json("show", aside)["conversation"], three, "is a conversation"),
        (three, "nonesuch", "nonesuch"),
    ):
        assert cause in user.run("supersede", old, new, status=1).stderr
    assert user.run("export").stdout == before


def test_the_agents_correction_keeps_the_kind_files_scope_and_pin(user):
    old = user.remember(WRONG, "--kind", "decision", "--file", "jobs.py", "--global", "--pin")
    done = user.use("replace", id=old[-8:], body=RIGHT)
    new = user.json("show", done["id"])
    assert (done["superseded"], superseded_by(user, old)) == (old, new["id"])
    assert [new[name] for name in ("kind", "files", "scope")] == ["decision", ["jobs.py"], "global"]
    assert RIGHT in (rules := user.told("session_start")) and WRONG not in rules


def test_a_correction_that_is_made_on_a_branch_holds_where_the_mistake_did(user):
    user.commit(**{"a.py": "a"})
    old = user.remember(WRONG)
    user.git("checkout", "-q", "-b", "spike")
    user.commit(**{"b.py": "b"})
    user.use("replace", id=old, body=RIGHT)
    user.git("checkout", "-q", "-")
    assert RIGHT in recalled(user)


@pytest.mark.parametrize(("replaced", "restored"), [(0, 0), (1, 1), (1, 0)])
def test_a_wrong_answer_leaves_recall_and_the_cache_by_its_memory_or_passage(
    user, replaced, restored
):
    ids = answered(user)
    assert "[somtum-cache]" in recalled(user)
    new = user.use("replace", id=ids[replaced], body=RIGHT)["id"]
    assert RIGHT in (context := recalled(user)) and "RQ queue" not in context
    assert superseded_by(user, ids[0]) == new

    user.run("restore", ids[restored])
    assert (superseded_by(user, ids[0]), user.json("show", ids[1])["label"]) == (None, "")


def test_a_superseded_passage_stays_readable_and_travels(user, new_user, aside):
    new = user.remember("The Kerryzebra carrier has had a return-label API since v2")
    user.run("supersede", aside, new)
    shown = user.run("show", aside).stdout
    assert ASIDE in shown and f"replaced by: {new}" in shown
    assert "since v2" in (context := recalled(user, ASKS_FOR_ASIDE)) and ASIDE not in context

    other = new_user()
    other.run("import", user.write("all.jsonl", user.run("export", "--journal").stdout))
    assert other.json("show", aside)["label"] == f"superseded by {new}"


@pytest.mark.parametrize("mode", ["hint", "answer"])
def test_why_says_when_the_cache_answers_instead(user, mode):
    user.set("cache.mode", mode)
    answered(user)
    tried = user.json("why", QUESTION)
    assert tried["instead"] == f"cache_{mode}"
    assert tried["candidates"] and not any(each["told"] for each in tried["candidates"])
    assert user.json("stats")["cache_hits"] == 0

    assert WRONG in json.dumps(user.hook("pre_prompt", prompt=QUESTION))
    assert user.json("why")["instead"] == f"cache_{mode}"
    assert "prompt cache answers instead" in user.run("why").stdout
    user.write("jobs.py", "QUEUE = 'other'\n")
    assert "instead" not in user.json("why", QUESTION)


@pytest.mark.parametrize("prompt", ["What did we do today?", "Where did we leave off?"])
def test_why_says_when_the_timeline_answers_instead(user, aside, prompt):
    assert "timeline answers instead" in user.run("why", prompt).stdout
    assert recalled(user, prompt)
    assert user.json("why")["instead"] == "timeline"


def test_the_why_tool_explains_its_own_conversation(user):
    queue, _ = user.remember(WRONG), user.remember("The zanzibar flag gates refunds")
    user.prompt(QUESTION, session="mine")
    user.prompt("What does the zanzibar flag gate?", session="other")
    for arguments in ({"conversation": "mine"}, {"prompt": QUESTION}):
        best = user.use("why", **arguments)["candidates"][0]
        assert (best["id"], best["title"], best["injected"]) == (queue, WRONG, True)
    assert user.use("why", conversation="new")["candidates"] == []


@pytest.mark.parametrize("purged", ["id", "conversation"])
def test_a_recorded_passage_is_explained_until_it_is_purged(user, aside, purged):
    source = {
        "type": "passage",
        "id": aside,
        "conversation": user.json("show", aside)["conversation"],
    }
    candidate = source | {"global": False, "told": True, "matched": ["kerryzebra"]}
    entry = {"id": "1", "at": 1, "kind": "prompt", "session_id": "w", "method": "keywords"}
    entry |= {"text": ASIDE, "sources": [source], "candidates": [candidate]}
    activity_log.record_sent(str(user.folder), entry)
    (shown,) = user.json("why")["candidates"]
    assert (shown["type"], shown["title"]) == ("passage", ASIDE)

    user.run("purge", user.json("show", aside)[purged])
    assert user.json("why") is None and user.holders_of("Kerryzebra") == []


def test_why_explains_a_thread(user, aside):
    assert ASIDE in recalled(user, ASKS_FOR_ASIDE)
    for entry in (user.json("why"), user.json("why", ASKS_FOR_ASIDE)):
        (best,) = (each for each in entry["candidates"] if each["told"])
        assert (
            best["type"] == "thread" and best["title"] == user.json("show", best["id"])["subject"]
        )
    assert f"{best['id']}\t" in user.run("why").stdout


@pytest.mark.parametrize("purged", ["passage", "conversation"])
def test_the_record_of_an_injection_goes_with_its_passage(user, aside, purged):
    recalled(user, ASKS_FOR_ASIDE)
    assert user.json("why")["candidates"][0]["type"] == "thread"
    target = aside if purged == "passage" else user.json("show", aside)["conversation"]
    recalled(user, ASKS_FOR_ASIDE)  # This one is still in the hooks' log.

    user.run("purge", target)
    assert user.json("why") is None and user.holders_of("Kerryzebra") == []


def test_the_timeline_gives_a_correction_in_the_place_of_the_claim(user):
    user.end_turn(user.conversation().ask("Where is the shop hosted?").say("It runs on Heroku."))
    (claim,) = user.json("search", "--journal", "Heroku")
    user.use("replace", id=claim["id"], title="The shop runs on Fly", body="The shop runs on Fly.")
    for told in (user.run("timeline").stdout, user.prompt("What did we do today?")):
        assert "runs on Fly" in told and "Heroku" not in told
