"""Which turn wrote a line, and why."""

import pytest

RETRY = "def fetch(url):\n    return with_backoff(get, url, attempts=7)\n"
TIMEOUT = "TIMEOUT_SECONDS = 42\n"


@pytest.fixture
def written(user):
    talk = user.conversation().ask("How should we handle the flaky carrier?")
    talk.say(
        "I suggest seven attempts, because the carrier restarts for a minute each night. Shall I?"
    )
    talk.ask("yes, do it").write("net.py", RETRY).say("Added retries.")
    talk.ask("Add a timeout").edit("net.py", "", TIMEOUT).say(
        "The timeout is 42 seconds since the gateway gives up at 45."
    )
    user.commit(**{"net.py": RETRY + TIMEOUT + "HAND_WRITTEN = True\n\n"})
    user.end_turn(talk)
    return talk


def test_a_file_and_each_line_lead_to_the_turns_that_wrote_them(user, written):
    (retry,), (timeout,) = (user.json("blame", f"./net.py:{line}")["turns"] for line in (2, 3))

    assert "flaky carrier" in retry["asked"] and "restarts for a minute" in retry["why"]
    assert timeout["asked"] == "Add a timeout" and "gives up at 45" in timeout["why"]
    assert [each["id"] for each in user.json("blame", "net.py")["turns"]] == [
        timeout["id"],
        retry["id"],
    ]
    assert user.use("blame", file="net.py", line=3)["turns"] == [timeout]
    assert user.json("show", timeout["id"])["conversation"] == written.session


@pytest.mark.parametrize("move", ["git mv", "mv", "cut and paste", "shift"])
def test_it_follows_renames_and_moved_lines(user, written, move):
    place = {"shift": "net.py:4"}.get(move, "client.py:2")
    if move == "git mv":
        user.git("mv", "net.py", "client.py")
        user.commit()
    elif move == "mv":
        (user.project / "net.py").rename(user.project / "client.py")
    else:
        user.write("net.py", TIMEOUT + "import os\n" + (RETRY if move == "shift" else ""))
        user.write("client.py", RETRY)

    assert "flaky carrier" in user.json("blame", place)["turns"][0]["asked"]
    assert bool(user.json("blame", "client.py")["turns"]) == move.endswith("mv")


@pytest.mark.parametrize("place", ["new.py:1", "new.py:2", "other.py"])
def test_it_says_when_it_does_not_know(user, written, place):
    user.write("new.py", "typed = 'by hand'\n}\n")
    assert user.run("blame", place).stdout.startswith("Not known")


def test_a_forgotten_turn_is_not_named_and_bad_places_are_refused(user, written):
    user.run("forget", written.session)

    assert user.json("blame", "net.py")["turns"] == []
    assert "has 5 lines" in user.run("blame", "net.py:99", status=1).stderr
    assert "outside" in user.run("blame", "/etc/passwd:1", status=1).stderr


def test_git_answers_for_a_line_that_no_conversation_wrote(user):
    talk = user.conversation().ask("The report download times out, raise the timeout")
    user.end_turn(
        talk.write("config.py", "TIMEOUT = 120\n}\n").say("Reports take 90 seconds, so it is 120.")
    )
    user.commit("Raise the timeout")
    user.commit(
        "Lower the timeout\n\nThe balancer cuts at 60.", **{"config.py": "TIMEOUT = 55\n}\n"}
    )
    found = user.json("blame", "config.py:1")
    assert [each["reason"] for each in found["commits"]] == ["The balancer cuts at 60.", ""]
    assert "earlier form" in found["turns"][0]["label"] and "90 seconds" in found["turns"][0]["why"]
    assert "Raise the timeout" in user.run("blame", "config.py:2").stdout
    user.set("git.enabled", "false")
    assert "balancer" in user.run("blame", "config.py").stdout


@pytest.mark.parametrize(
    "command",
    [
        "sed -i 's/= 30/= 120/' app/config.py",
        "cd app && sed -i '' -e 's|30|120|g' config.py && pytest -q > /dev/null",
        "perl -pi -e 's/30/120/' app/config.py",
        "cat > app/config.py <<'EOF'\n# It's in seconds\nTIMEOUT = 120\nEOF",
        "echo 'TIMEOUT = 120' >> app/config.py",
    ],
)
def test_an_edit_through_the_shell_counts(user, command):
    user.write("app/config.py", "TIMEOUT = 120\n")
    talk = user.conversation().ask("Raise the report timeout").run(command)
    user.end_turn(talk.say("Reports are slow, so the timeout is longer."))
    assert user.json("blame", "app/config.py:1")["turns"][0]["asked"] == "Raise the report timeout"
    assert user.json("timeline")[0]["files"] == ["app/config.py"]
