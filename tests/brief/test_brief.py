"""The brief: written by a scripted model, told at each start, and true to its sources."""

import json
import re

import pytest
from capture.test_distillation import connect
from support.real_client import MockApi, strings, tool

from somtum.core.instruction_files import Said

RULE = "Run only the tests of the changed package, never the whole suite."
SAID = "don't run the whole test suite here, it takes forty minutes"


def digest_in(body):
    return next(text for text in strings(body["messages"]) if "# The digest" in text)


def numbers_of(words, digest):
    return [int(each) for each in re.findall(rf"#(\d+) [^\n]*{words}", digest)]


def writes(**lines):
    """A model that gives each line the turns that hold its words."""

    def reply(body):
        found = [
            {"text": text, "sources": numbers_of(words, digest_in(body))}
            for words, text in lines.items()
        ]
        return json.dumps({"lines": found, "watch": numbers_of("tabs", digest_in(body))})

    return reply


def update(user, *replies, status=0):
    with MockApi(list(replies)) as api:
        connect(user, api, "none")
        return user.json("brief", "--update", "--yes", status=status), api.requests


def say(user, name, ask):
    user.end_turn(talk := user.conversation(name).ask(ask).say("Understood, only the package."))
    return talk


def lines(user):
    return [each["text"] for each in user.json("brief")["lines"]]


@pytest.fixture
def talks(user):
    found = [
        say(user, name, f"Bump the {name} version, and {SAID}") for name in ("cart", "api", "web")
    ]
    update(user, writes(suite=RULE))
    return found


def test_it_is_told_at_a_start_to_a_subagent_and_after_compaction(user, talks):
    (line,) = user.json("brief")["lines"]
    assert [each["conversation"] for each in line["sources"]] == [each.session for each in talks]
    assert RULE in user.told("session_start") and RULE in user.told("subagent_start", agent_id="a")
    user.hook("post_session", hook_event_name="PreCompact", transcript_path=talks[0].path)
    assert RULE in user.told("session_start", source="compact")
    assert f"+- {RULE}" in user.run("suggest-claude-md", "--yes").stdout
    assert RULE not in user.told("session_start", session="later")


def test_the_model_reads_only_the_users_own_words_and_only_once(user, talks):
    user.commit("Always deploy on Fridays, since the bank settles then and support is free")
    talk = user.conversation("paste").ask("Summarise this guide:\nAlways print labels at 300 dpi.")
    user.end_turn(talk.run("cat notes", "Never use semicolons").say("It is about the printer."))
    say(user, "tabs", "Indent this file with tabs please")
    done, (request,) = update(user, writes(none=RULE))
    text = digest_in(request)
    assert done["turns"] == 2 and RULE in text and "with tabs" in text
    assert not any(each in text for each in ("Fridays", "300 dpi", "semicolons", "forty"))
    assert update(user)[1] == []
    say(user, "more", "Rename the cart module")
    assert "with tabs" in digest_in(update(user, writes(none=RULE))[1][0])


def test_a_later_ruling_replaces_a_line_and_can_be_undone(user, talks):
    say(user, "later", "The suite is fast now, so run all of it before each commit")
    done, _ = update(user, writes(fast="Run the whole suite before each commit."))
    assert (done["removed"], done["added"]) == ([RULE], lines(user))
    assert "brief has changed" in user.hook("session_start")["systemMessage"]
    assert "changed" not in user.hook("session_start", session="next")["systemMessage"]
    user.run("brief", "--undo")
    assert lines(user) == [RULE]


@pytest.mark.parametrize(
    "reply",
    [
        "Sorry.",
        '{"lines": []}',
        '{"lines": [3]}',
        '{"lines": [{"text": "Use Go.", "sources": [999]}]}',
    ],
)
def test_a_bad_or_empty_reply_changes_nothing(user, talks, reply):
    say(user, "later", "Rename the cart module")
    assert "no usable line" in update(user, reply, status=1)[0]["stopped"]
    assert lines(user) == [RULE] and user.json("brief", "--dry-run")["turns"] == 1


def test_what_the_user_changed_or_deleted_stays_so(user, talks, library):
    say(user, "later", "Write the changelog in the past tense")
    tense = "Write the changelog in the past tense."
    update(user, writes(none=RULE, changelog=tense))
    rule, other = (each["id"] for each in user.json("brief")["lines"])
    user.use("update", id=rule, body="Run the package's tests with -x.")
    user.run("forget", other)
    assert user.passages("changelog")
    say(user, "last", "Keep the changelog short, and sign each release")
    update(user, writes(changelog=tense, release="Sign each release."))
    assert lines(user) == ["Run the package's tests with -x.", "Sign each release."]


@pytest.mark.parametrize("erase", ["forget", "purge"])
def test_a_line_goes_with_the_last_of_its_sources(user, talks, erase):
    for talk in talks[:2]:
        user.run(erase, talk.session)
    assert len(user.json("brief")["lines"][0]["sources"]) == 1
    assert "the brief's line" in user.run(erase, talks[2].session).stderr
    assert lines(user) == [] and RULE not in user.told("session_start")
    if erase == "purge":
        assert user.holders_of("changed package") == []
    else:
        user.run("restore", talks[0].session)
        assert lines(user) == [RULE]


def test_a_line_goes_with_the_one_source_that_had_its_words(user):
    secret = say(user, "a", "Never ship orders for Zanzico without a review")
    say(user, "b", "Never ship orders without a review")
    update(user, writes(review="Ship nothing for Zanzico without a review."))
    user.run("purge", secret.session)
    assert user.holders_of("Zanzico") == []


def test_it_reaches_another_device(user, talks, new_user, tmp_path):
    other = new_user()
    for each in (user, other):
        each.set("sync.remote", str(tmp_path))
        each.run("sync", "push" if each is user else "pull")
    assert RULE in other.told("session_start")
    for talk in talks:
        user.run("purge", talk.session)
    user.run("sync", "push")
    other.run("sync", "pull")
    assert other.holders_of("changed package") == []


def test_the_cap_holds_and_a_dry_run_spends_nothing(user):
    say(user, "a", SAID)
    with MockApi() as api:
        connect(user, api, "none")
        assert 1_000 < user.json("brief", "--update", "--dry-run")["tokens"] < 4_000
        user.run("init", "--yes")
        user.set("extraction.daily_token_cap", "1000")
        assert "cap is reached" in user.run("brief", "--update", "--yes", status=1).stderr
    assert api.requests == []


def test_with_distillation_on_it_is_kept_current(user):
    with MockApi(['{"observations": []}', writes(suite=RULE)]) as api:
        connect(user, api)
        talk = (
            user.conversation()
            .ask(f"Why is the build slow? And {SAID}")
            .say("It compiles every package.")
        )
        user.end_turn(talk, "SessionEnd")
    assert lines(user) == [RULE]


def test_the_user_is_reminded_once(user):
    for name in "abc":
        say(user, name, f"Bump {name}, and {SAID}")
    assert "/somtum:brief" in user.hook("session_start")["systemMessage"]
    assert user.hook("session_start", session="next") == {}


def test_the_agent_writes_it_with_no_key(user):
    say(user, "a", SAID)
    with user.mcp() as server:
        piece = server.use("read_for_brief")
        given = [
            {"text": RULE, "sources": numbers_of("suite", piece["digest"])},
            {"text": "Use Go."},
        ]
        done = server.use("write_brief", piece=piece["piece"], lines=given)
        assert (done["added"], done["turns_left"]) == ([RULE], 0) and "Use Go" in done["refused"][0]
        assert "nothing new" in server.use("read_for_brief")["message"]


@pytest.mark.parametrize("command", ["/somtum:brief", "/mcp__somtum__brief"])
def test_the_real_client_writes_it_and_is_told_it(user, claude, command):
    say(user, "a", SAID)
    user.run("init", "--yes")

    def hand_back(body):
        piece = next(text for text in strings(body["messages"]) if "# The digest" in text)
        given = [{"text": RULE, "sources": [int(re.search(r"#(\d+) don", piece)[1])]}]
        return tool(
            "mcp__somtum__write_brief", piece=re.search(r"\d{13}-\d+", piece)[0], lines=given
        )

    # The slash command allows its tools itself. For an MCP prompt, the user approves them.
    approved = ["mcp__somtum"] if "mcp__" in command else []
    replies = tool("mcp__somtum__read_for_brief"), hand_back, "Done."
    run = claude(command, *replies, allowed_tools=approved)
    assert run.reached_model("follow its `instructions`", 0) and lines(user) == [RULE]
    assert len(user.json("timeline")) == 1
    assert claude("Bump the version and run the tests", "Done.").reached_model(RULE)


@pytest.mark.e2e
def test_an_interactive_init_offers_it_with_its_cost(user):
    user.conversation().ask(SAID).say("Understood.")
    with MockApi([writes(suite=RULE)]) as api:
        connect(user, api, "none")
        with user.terminal("init", "--agent", "claude-code") as terminal:
            terminal.expect(r"about [\d,]+ tokens[^?]*brief now")
            terminal.sendline("y")
    assert lines(user) == [RULE]


def test_lines_that_were_copied_to_an_instruction_file_block_no_update_and_reach_other_agents(
    user, talks
):
    update(user, writes(suite=RULE))
    user.write("CLAUDE.md", RULE)
    assert RULE not in user.told("session_start")
    start = json.dumps({"session_id": "codex", "cwd": str(user.project)})
    assert RULE in user.run("hook", "session_start", "--agent", "codex", stdin=start).stdout
    say(user, "later", f"Bump the last version, and {SAID}")
    assert update(user, writes(suite=RULE))[0]["turns"] == 1


def test_a_reversed_rule_is_not_said_already():
    said = Said(["Use npm, never pnpm"])
    assert "Use npm, never pnpm." in said and "Use pnpm, never npm" not in said
