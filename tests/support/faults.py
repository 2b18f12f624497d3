"""Doing harm on purpose. The ordinary tests do a little of it, and the trials a lot."""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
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


def _was_killed(process, after):
    with process:
        with suppress(subprocess.TimeoutExpired):
            process.wait(after)
        process.kill()
    assert process.returncode in (0, -signal.SIGKILL)
    return process.returncode != 0


def _restorer(*folders):
    """A function that puts the folders back as they are now."""
    for folder in folders:
        shutil.copytree(folder, f"{folder}.before")

    def restore():
        for folder in folders:
            shutil.rmtree(folder)
            shutil.copytree(f"{folder}.before", folder)

    return restore


def kill_at_random(user, work, kills):
    command, chance = _prepared(user, work), random.Random(work)
    user.data.mkdir(exist_ok=True)
    restore, spans = _restorer(user.data), []
    for arguments in (["--version"], command):
        started = time.monotonic()
        user.run(*arguments)
        spans.append(time.monotonic() - started)
    while kills:
        restore()
        process = user.start(*command, stdout=subprocess.DEVNULL)
        # Not before the imports are done: nothing has been touched until then.
        kills -= _was_killed(process, chance.uniform(spans[0] * 0.8, spans[1]))
        user.run(*command)
        assert_whole(user, TURNS)


def _journal_of(user):
    lines = user.run("export", "--format", "jsonl", "--journal").stdout.splitlines()
    turns = (each for each in map(json.loads, lines) if each.get("type") == "turn")
    return sorted((turn["id"], [each["text"] for each in turn["passages"]]) for turn in turns)


def _sync_under_way(user):
    """A process that has opened the remote, which its lock shows."""
    for lock in user.folder.glob("sync-*.lock"):
        lock.unlink()
    process = user.start("sync", stdout=subprocess.DEVNULL)
    while not any(user.folder.glob("sync-*.lock")) and process.poll() is None:
        time.sleep(0.002)
    return process


def _state_of(remote, user, over_git):
    return user.git("for-each-ref", cwd=remote) if over_git else sorted(remote.rglob("*"))


def kill_two_way_sync(user, other, *, over_git, encrypted, kills, turns=25):
    """The killed sync has the other device's turns to take in, its own to send, and a purge.

    Returns the number of kills by what the sync had done by then.
    """
    remote = user.home / "remote"
    remote.mkdir()
    if over_git:
        user.git("init", "-q", "--bare", "--template=", remote)
    if encrypted:
        other.run("sync", "key", "--set", "-", stdin=user.run("sync", "key").stdout)
    for each in (user, other):
        each.spawns = False
        each.set("sync.remote", f"git+file://{remote}" if over_git else remote)
        if encrypted:
            each.set("sync.encrypt", "true")
        each.set("sync.journal", "true")
    doomed = user.remember("The zanzibar flag")
    user.run("sync")
    for each, name in ((user, "here"), (other, "there")):
        each.run("capture", many_turns(each, name, turns).path)
    journal = sorted(_journal_of(user) + _journal_of(other))
    assert len(journal) == 2 * turns
    other.run("sync")
    user.run("purge", doomed)

    untouched, stages = _state_of(remote, user, over_git), Counter()
    restore, chance = _restorer(user.data, other.data, remote), random.Random(0)
    process, started = _sync_under_way(user), time.monotonic()
    assert process.wait() == 0
    span = time.monotonic() - started
    while stages.total() < kills:
        restore()
        # Mostly early, since the end of the span is only the process leaving.
        if not _was_killed(_sync_under_way(user), delay := span * chance.random() ** 3):
            span = delay  # The machine has become quicker.
            continue
        has_sent = _state_of(remote, user, over_git) != untouched
        has_received = len(user.titles("list", "-k", 10**6)) > turns
        stages["sent" if has_sent else "received" if has_received else "neither"] += 1
        for each in (user, other):
            each.run("sync")
            assert_whole(each, 2 * turns)
            assert _journal_of(each) == journal
            assert each.holders_of("zanzibar") == []
        if encrypted:
            history = user.git("log", "--all", "-Sgates feature", cwd=remote) if over_git else ""
            assert not history and user.holders_of("gates feature", remote) == []
        elif over_git:
            assert "zanzibar" not in user.git("grep", "", f"somtum-sync/{user.id}", cwd=remote)
        else:
            assert user.holders_of("zanzibar", remote) == []
    return dict(stages)
