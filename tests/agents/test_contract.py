"""What every agent must do. A new agent needs a `SAMPLE` in `support/NAME.py`, and no more."""

import json

import pytest
from support.agents import ERROR, SESSION, sample_of, settings_files, write_lines

from somtum.agents import registry
from somtum.core.project import locate
from somtum.hooks.dispatcher import HOOKS


@pytest.fixture(params=registry.AGENTS, ids=registry.NAMES)
def agent(request):
    return request.param


@pytest.fixture
def hook(user, agent):
    def run(name, session="next", **given):
        payload = json.dumps(
            sample_of(agent.name).payload(user, name, session, **given), default=str
        )
        printed = user.run("hook", name, "--agent", agent.name, stdin=payload).stdout
        assert printed.isascii() and "ERROR" not in user.log()
        return sample_of(agent.name).context_in(json.loads((printed or "{}").splitlines()[-1]))

    return run


def records_output(agent):
    """Whether its transcripts hold what a command printed."""
    return getattr(sample_of(agent.name), "records_output", True)


def test_its_past_conversations_are_found_and_read_once(user, new_user, agent):
    location = str(sample_of(agent.name).fix_vat(user))
    assert list(agent.transcripts.of_project(locate("."))) == [location]
    assert list(agent.transcripts.of_project(locate(str(new_user(remote=None).project)))) == []
    assert agent.transcripts.of_conversation(SESSION) == location
    assert [each.name for each in registry.AGENTS if each.transcripts.open(location)] == [
        agent.name
    ]

    assert [user.json("backfill", "--agent", agent.name)["added"] for _ in range(2)] == [1, 0]
    (memory,) = user.json("export")
    assert (memory["kind"], memory["source"], memory["files"]) == (
        "bugfix" if records_output(agent) else "other",
        agent.name,
        ["shop/pricing.py"],
    )
    assert memory["session_id"] == SESSION
    assert ("106.99" in memory["body"]) == records_output(agent)


def test_its_hooks_capture_and_recall_at_a_prompt_a_file_and_an_error(user, agent, hook):
    user.write("shop/pricing.py", "total = round(sum(lines) * RATE)")
    hook("post_session", SESSION, transcript=sample_of(agent.name).fix_vat(user))

    assert "rounds once" in hook("pre_prompt", "a", prompt="Is VAT rounded per line in the cart?")
    if not records_output(agent):
        user.end_turn(user.conversation().fix_vat())
    assert "rounds once" in hook("pre_read", "b", file=user.project / "shop/pricing.py")
    assert "rounds once" in hook("post_tool", "c", error=ERROR)


def test_a_standing_rule_reaches_the_model_by_the_first_prompt(user, hook):
    user.remember("ห้ามแก้ไฟล์ migration", "--pin")
    assert (hook("session_start") + hook("pre_prompt", prompt="hello")).count("ห้ามแก้ไฟล์") == 1


def test_an_uncaptured_conversation_is_read_at_the_next_start(user, agent, hook):
    user.run("init", "-y", "--agent", agent.name)
    sample_of(agent.name).fix_vat(user)
    hook("session_start")
    assert len(user.titles()) == 1


@pytest.mark.parametrize("name", HOOKS)
def test_fields_of_the_wrong_type_read_as_empty(user, agent, name):
    payload = sample_of(agent.name).payload(user, name, "next")
    for junk in (7, None, [], {"a": [1]}):
        event = agent.hook_format.parse(name, dict.fromkeys(payload, junk))
        assert (event.session_id, event.prompt, event.file, event.error) == ("", "", "", "")


@pytest.mark.parametrize("flags", [[], ["--global"]])
def test_it_is_installed_once_and_removed_whole(user, agent, flags):
    before = settings_files(user)
    user.run("init", "-y", "--agent", agent.name, *flags)
    assert "Already installed" in user.run("init", "-y", "--agent", agent.name, *flags).stdout
    (installation,) = agent.installer.installations(locate("."))
    assert {"pre_prompt", "pre_read", "post_tool", "post_session"} <= {
        name for name, _ in installation.hooks
    }
    assert user.git("status", "--porcelain") == ""

    user.run("uninstall", *flags)
    assert agent.installer.installations(locate(".")) == []
    assert settings_files(user) == before


def test_a_transcript_of_an_unknown_format_is_reported_and_never_read_as_another(user):
    records = [
        {"type": "user", "text": "Never use tabs."},
        {"type": "reply", "text": "Understood."},
    ]
    file = write_lines(user.conversation().path, records)

    assert "format may be new" in user.run("capture", file, status=1).stderr
    assert "format may be new" in user.run("backfill").stderr
    user.hook("post_session", hook_event_name="Stop", transcript_path=file)
    assert (
        "format may be new" in user.hook("session_start")["systemMessage"] and user.titles() == []
    )
