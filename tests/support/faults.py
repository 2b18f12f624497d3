"""Doing harm on purpose. The ordinary tests do a little of it, and the trials a lot."""

import json
import os
import random
import shutil
import sqlite3
import subprocess
import time
from contextlib import closing, contextmanager, suppress

from support import original

TURNS = 400


def many_turns(user, name="talk", turns=TURNS):
    talk = user.conversation(name)
    for number in range(turns):
        talk.ask(f"Why is {name}flag{number} needed?").say(f"It gates feature{number}.")
    return talk


def assert_whole(user, count):
    titles = user.titles("list", "-k", 10**6)
    assert len(titles) == len(set(titles)) == count
    assert user.sql("PRAGMA integrity_check") == [("ok",)]
    assert user.sql("SELECT count(*) FROM keywords") == [(count,)]
    assert len(list(user.folder.glob("memories/*/*.md"))) == count


def run_every_hook(user, talk):
    """None may block. Returns the seconds that the slowest took."""
    file = {"tool_name": "Read", "tool_input": {"file_path": "a.py"}}
    ends = [
        ("post_session", {"hook_event_name": event})
        for event in ("Stop", "PreCompact", "SessionEnd")
    ]
    others = [
        ("session_start", {}),
        ("pre_prompt", {"prompt": "Why is talkflag1 needed?"}),
        ("pre_read", file),
    ]
    slowest = 0
    for name, payload in [
        *others,
        ("post_tool", {"error": "KeyError: 'flag one'"}),
        ("subagent_start", {}),
        *ends,
    ]:
        started = time.monotonic()
        output = user.hook(name, transcript_path=talk.path, **payload)
        slowest = max(slowest, time.monotonic() - started)
        assert set(output) <= {
            "systemMessage",
            "hookSpecificOutput",
        } and "permissionDecision" not in str(output)
    return slowest


@contextmanager
def lock_held(user):
    with closing(sqlite3.connect(user.folder / "db.sqlite", isolation_level=None)) as db:
        db.execute("BEGIN EXCLUSIVE")
        yield


@contextmanager
def read_only(user):
    subprocess.run(["chmod", "-R", "a-w", user.data], check=True)
    # Root is bound by permissions only once it has given up this capability.
    user.prefix = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
        os.getuid() == 0
    )
    try:
        yield
    finally:
        user.prefix = []
        subprocess.run(["chmod", "-R", "u+w", user.data], check=True)


@contextmanager
def no_room(user, kilobytes=0):
    """Stands in for a full disk, which takes privileges to make: writing past this size fails."""
    user.prefix = ["sh", "-c", f'trap "" XFSZ; ulimit -f {2 * kilobytes}; exec "$@"', "sh"]
    try:
        yield
    finally:
        user.prefix = []


def _prepared(user, work):
    """Sets the scene, and returns the command that is to be killed."""
    if work == "capture":
        return "capture", many_turns(user).path
    if work == "migration":
        original.write_store(
            user.folder / "db.sqlite", user.id, [f"Note {number}" for number in range(TURNS)], 3
        )
        return ("list",)
    lines = (
        json.dumps({"kind": "other", "title": f"Note {number}", "body": "word " * 99})
        for number in range(TURNS)
    )
    file = user.write("obs.jsonl", "\n".join(lines))
    if work == "import":
        return "import", file
    sender = {"SOMTUM_HOME": str(user.home / "sender")}
    user.run("import", file, env=sender)
    user.run("sync", "--remote", user.home / "remote", env=sender)
    return "sync", "--remote", user.home / "remote"


def kill_at_random(user, work, kills):
    command, chance, before = _prepared(user, work), random.Random(work), user.home / "before"
    user.data.mkdir(exist_ok=True)
    shutil.copytree(user.data, before)
    spans = []
    for arguments in (["--version"], command):
        started = time.monotonic()
        user.run(*arguments)
        spans.append(time.monotonic() - started)
    while kills:
        shutil.rmtree(user.data)
        shutil.copytree(before, user.data)
        with user.start(*command, stdout=subprocess.DEVNULL) as process:
            # Not before the imports are done: nothing has been touched until then.
            with suppress(subprocess.TimeoutExpired):
                process.wait(chance.uniform(spans[0] * 0.8, spans[1]))
            process.kill()
        kills -= process.returncode != 0
        user.run(*command)
        assert_whole(user, TURNS)
