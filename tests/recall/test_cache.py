import itertools
import json
import os
import shutil
import time

import pytest
from support.real_client import tool
from support.secrets import TOKEN

from somtum.core.project import locate
from somtum.recall.cache import equivalence, fingerprints
from somtum.store import cached_answers
from somtum.store.workspace import Workspace

QUESTION, ANSWER = "Where is the VAT rate defined?", "It is `RATE` in pricing.py, at seven percent."
WINDOWS = map(str, itertools.count())


@pytest.fixture(autouse=True)
def pricing(user):
    user.write("docs/notes.md", "notes")
    file = user.write("pricing.py", "RATE = 0.07\n")
    time.sleep(0.01)
    return file


def answered(user, question=QUESTION, step=lambda talk: talk.read("pricing.py")):
    talk = user.conversation(next(WINDOWS)).ask(question)
    step(talk)
    user.end_turn(talk.say(ANSWER))
    return talk


def hits(user, prompt=QUESTION, session=None):
    return "[somtum-cache]" in user.prompt(prompt, session=session or next(WINDOWS))


def test_a_hit_is_a_hint_until_its_file_changes(user):
    answered(user)
    output = user.hook("pre_prompt", prompt=f"  {QUESTION}\n")
    assert ANSWER in output["hookSpecificOutput"]["additionalContext"] and "decision" not in output
    user.write("docs/notes.md", "an unrelated change")
    assert hits(user)
    user.write("pricing.py", "RATE = 0.10\n")
    assert not hits(user)
    stats = user.json("stats")
    assert (stats["cache_hits"], stats["cache_misses"], stats["tokens_avoided_measured"]) == (
        2,
        1,
        0,
    )


@pytest.mark.parametrize(
    "step",
    [
        lambda talk: talk.tool("Grep", pattern="RATE"),
        lambda talk: talk.run("grep -rn 'RATE' . | head -5"),
        lambda talk: None,
    ],
)
@pytest.mark.parametrize(
    "change",
    [
        lambda user: user.write("docs/new.py", "RATE = 1"),
        lambda user: (user.project / "docs/notes.md").unlink(),
    ],
)
def test_an_answer_from_a_search_or_from_nothing_rests_on_every_file(user, step, change):
    answered(user, step=step)
    assert hits(user)
    change(user)
    assert not hits(user)


def test_an_answer_rests_on_what_earlier_turns_read(user):
    talk = (
        user.conversation()
        .ask("Summarise the docs folder")
        .read("docs/notes.md")
        .say("Only notes.")
    )
    user.end_turn(talk.ask(QUESTION).read("pricing.py").say(ANSWER))
    assert hits(user)
    user.write("docs/notes.md", "changed")
    assert not hits(user)


def test_a_file_that_changed_after_it_was_read_is_not_cached(user):
    answered(
        user,
        step=lambda talk: (
            talk.read("pricing.py"),
            time.sleep(0.02),
            user.write("pricing.py", "RATE = 0.10\n"),
        ),
    )
    assert user.json("cache", "list") == []


@pytest.mark.parametrize(
    "step",
    [
        lambda talk: talk.edit("pricing.py"),
        lambda talk: talk.run("pytest"),
        lambda talk: talk.run("git status"),
        lambda talk: talk.run("cat pricing.py > copy.py"),
        lambda talk: talk.run(f"grep -E '{'rate|' * 200}vat' pricing.py && python stats.py"),
        lambda talk: talk.run(f"grep rate {'pricing.py ' * 100}&& python stats.py"),
        lambda talk: talk.tool("WebSearch", query="vat"),
        lambda talk: talk.tool("Read", file_path="/etc/hosts"),
        lambda talk: talk.tool("mcp__tracker__issue", id="1"),
    ],
)
def test_a_turn_that_did_more_than_look_is_not_cached(user, step):
    answered(user, step=step)
    assert user.json("cache", "list") == []


def test_prompts_that_lean_on_the_conversation_or_the_moment_are_not_cached(user):
    prompts = [
        "yes",
        "and the other one?",
        "Why does it round down?",
        "What is the cost of this approach to rounding?",
        "Are the cart tests passing?",
        "What is the git status?",
        "แล้วอีกอันล่ะ",
        f"Is {TOKEN} valid?",
    ]
    for prompt in prompts:
        answered(user, prompt)
    assert user.json("cache", "list") == []
    assert user.holders_of(TOKEN) == []


@pytest.mark.parametrize("project", ["app", "application", "repository"])
def test_a_question_about_this_project_leans_on_nothing(user, project):
    answered(user, f"How does this {project} compute VAT?")
    assert len(user.json("cache", "list")) == 1


def test_a_backfill_caches_nothing(user):
    user.conversation().ask(QUESTION).read("pricing.py").say(ANSWER)
    assert user.json("backfill")["added"] == 1
    assert not hits(user)


@pytest.mark.parametrize(
    "again", [QUESTION, "where is VAT rate defined", "No, that's outdated", "ไม่ใช่ครับ", "不对"]
)
def test_asking_again_or_objecting_in_the_same_window_retires_the_entry(user, again):
    answered(user)
    assert hits(user, session="one") and hits(user, session="two")
    assert len(json.loads((user.data / f"session/lh_{user.id}.json").read_text())["windows"]) == 2
    user.prompt("Thanks. Please add a discount field to the orders.", session="two")
    assert hits(user)

    assert not hits(user, again, session="one")
    assert not hits(user)
    assert user.json("stats")["cache_false_hits"] == 1


def test_a_day_old_last_hit_file_is_removed(user):
    answered(user)
    old = user.data / "session/lh_0123456789abcdef.json"
    old.parent.mkdir(exist_ok=True)
    old.write_text("{}")
    os.utime(old, (0, time.time() - 25 * 3600))
    assert hits(user) and not old.exists()


def test_size_and_age_limits_and_clear(user):
    user.set("cache.max_entries", "1")
    answered(user, "Where is the discount rate defined?")
    answered(user)
    assert [each["prompt"] for each in user.json("cache", "list")] == [QUESTION]
    user.sql("UPDATE cache_entries SET created_at = 1")
    assert not hits(user)
    assert user.json("cache", "clear") == {"cleared": 1}


@pytest.mark.parametrize("command", ["forget", "purge"])
def test_an_answer_goes_with_its_memory(user, command):
    answered(user)
    user.run(command, user.json("list")[0]["id"])
    assert not hits(user)
    assert bool(user.holders_of("seven percent")) == (command == "forget")


def test_the_resident_server_matches_rewordings_and_offers_the_cache_tools(user, model):
    answered(user)
    assert not hits(user, "Where do we define the VAT rate?")
    with user.mcp() as server:
        server.wait_for_model()
        assert ANSWER in server.told("pre_prompt", prompt="Where do we define the VAT rate?")
        assert server.use("cache_lookup", prompt="Where is the VAT rate not defined?") == {
            "hit": False,
            "tokens": 0,
        }
        hit = server.use("cache_lookup", prompt=QUESTION)
        assert list(hit) == ["hit", "id", "response", "model", "hit_count", "tokens"]
        assert server.use("report_false_hit", cache_entry_id=hit["id"])["ok"]
        assert not server.use("cache_lookup", prompt=QUESTION)["hit"]
        assert server.use("stats")["cache_false_hits"] == 1


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Does the cart call pricing?", "Does pricing call the cart?"),
        ("Why is the limit 10?", "Why is the limit 100?"),
        ("Explain src/a.py", "Explain src/A.py"),
        ("Why is it cached?", "Why isn't it cached?"),
        ("เปิดล็อกอย่างไร", "ปิดล็อกอย่างไร"),
    ],
)
def test_a_near_miss_is_another_question(one, other):
    assert equivalence.asks_the_same(one, one + " please") and not equivalence.asks_the_same(
        one, other
    )


def test_the_originals_entries_are_checked_by_its_fingerprints(user, shared):
    shutil.copytree(shared / "somtum/fixtures/home-v1", user.data, copy_function=shutil.copyfile)
    shutil.copytree(
        shared / "somtum/fixtures/workspace",
        user.project,
        dirs_exist_ok=True,
        copy_function=shutil.copyfile,
    )
    entries = cached_answers.usable(Workspace(locate(".")).store)
    assert len(entries) == 4 and all(
        fingerprints.still_hold(str(user.project), entry) for entry in entries
    )
    user.write("src/Cart.ts", "changed")
    assert sum(fingerprints.still_hold(str(user.project), entry) for entry in entries) == 3


def test_in_answer_mode_the_real_client_makes_no_request_until_the_file_changes(
    user, claude, pricing
):
    user.run("init", "-y")
    user.run("init", "-y", "--global", "--hooks", "command")
    user.set("cache.mode", "answer")
    claude(QUESTION, tool("Read", file_path=str(pricing)), ANSWER)

    cached = claude(QUESTION)
    assert (
        cached.requests == [] and ANSWER in cached.stdout and "again to ask afresh" in cached.stdout
    )
    assert user.json("stats")["tokens_avoided_measured"] == 220

    pricing.write_text("RATE = 0.10\n")
    assert claude(
        QUESTION, tool("Read", file_path=str(pricing)), "It is ten percent, in pricing.py."
    ).requests
    cached = claude(QUESTION)
    assert cached.requests == [] and "ten percent" in cached.stdout
    assert claude(QUESTION, resume=cached.session_id).requests


def test_an_answer_belongs_to_its_package_and_is_not_kept_under_an_assumption(user):
    talk = user.conversation().ask("Assume that we only sell in Singapore").say("Fine.")
    user.end_turn(talk.ask(QUESTION).read("pricing.py").say(ANSWER))
    assert not hits(user)
    answered(user)
    assert hits(user) and "[somtum-cache]" not in user.prompt(QUESTION, cwd=user.project / "docs")


def test_a_repeated_turns_answer_goes_with_the_memory_that_it_repeats(user):
    answered(user)
    user.write("pricing.py", "RATE = 0.07  # VAT\n")
    time.sleep(0.01)
    answered(user)
    assert hits(user)
    user.run("forget", user.json("list")[0]["id"])
    assert not hits(user)


def test_an_answer_from_a_pipe_into_a_program_is_not_cached(user):
    answered(user, step=lambda talk: talk.run("ls |& python rates.py"))
    assert user.json("cache", "list") == []
