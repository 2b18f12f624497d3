import pytest
from support.real_client import tool

SOURCE = "".join(
    f"def step_{number}(order):\n" + "    order.total += surcharge(order)\n" * 9
    for number in range(12)
)


def verdict(user, file="big.py", tool_name="Read", session="window", **more):
    given = {"file_path": str(user.project / file), **more}
    output = user.hook("pre_read", session=session, tool_name=tool_name, tool_input=given).get(
        "hookSpecificOutput", {}
    )
    return output.get("permissionDecision") and output["permissionDecisionReason"]


@pytest.fixture
def summarised(user):
    user.set("file_gating.enabled", "true")
    talk = user.conversation().ask("How are surcharges applied?")
    for name, content in {
        "big.py": SOURCE,
        ".env.local": SOURCE,
        "secrets/a.py": SOURCE,
        "small.py": "def a(): pass",
    }.items():
        user.write(name, content)
        talk.read(name)
    user.end_turn(talk.say("In twelve steps."))


def test_each_windows_first_whole_read_gets_the_outline_and_its_second_the_file(user, summarised):
    assert "111: def step_11(order)" in verdict(user) and verdict(user, session="other")
    assert not verdict(user) and not verdict(user, session="other")
    gate = user.json("stats")["ledger"]["file_gate"]
    assert (gate["denied"]["events"], gate["reread"]["events"]) == (2, 2) and gate["net_tokens"] < 0


def test_what_is_never_gated(user, summarised):
    assert not any(verdict(user, file) for file in (".env.local", "secrets/a.py", "small.py"))
    assert not verdict(user, offset=10) and not verdict(user, limit=10)
    assert not verdict(user, tool_name="Edit") and not verdict(user)
    user.prompt("Please fix the surcharge", session="editing")
    assert not verdict(user, session="editing")
    user.write("big.py", SOURCE + "# changed")
    assert not verdict(user, session="later")


def test_it_is_off_unless_turned_on(user, summarised):
    user.run("config", "unset", "file_gating.enabled")
    assert not verdict(user)


def test_the_real_client_reads_the_file_at_its_second_try(user, claude):
    read = tool("Read", file_path=str(user.write("big.py", SOURCE)))
    user.run("init", "-y", "--file-gating")
    claude("How are surcharges applied?", read, "In twelve steps.")
    run = claude("Look at the big file", read, read)
    assert run.reached_model("111: def step_11", 1) and not run.reached_model("surcharge(order)", 1)
    assert run.reached_model("surcharge(order)", 2)
