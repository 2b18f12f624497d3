"""Slow or timed trials, which print their figures: `scripts/test -m trial -n 0 -s`."""

import json
import shutil
import subprocess
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from statistics import mean

import pytest
from playwright.sync_api import sync_playwright
from support import faults, need
from support.measuring import cost, made_up_records
from support.user import SOMTUM

from somtum.core.records.turn import without_injected
from somtum.core.text import error_lines, intent, prose
from somtum.core.text.redaction import Redactor

pytestmark = pytest.mark.trial


@pytest.mark.parametrize("work", ["capture", "import", "migration", "sync"])
def test_two_hundred_kills(user, work):
    faults.kill_at_random(user, work, kills=50)


@pytest.mark.parametrize("encrypted", [False, True], ids=["plain", "encrypted"])
@pytest.mark.parametrize("over_git", [False, True], ids=["folder", "git"])
def test_kills_during_a_sync_of_the_journal(new_user, over_git, encrypted):
    stages = faults.kill_two_way_sync(
        new_user(), new_user(), over_git=over_git, encrypted=encrypted, kills=8
    )
    print("\nKills, by what the sync had done:", stages)


def test_hooks_return_within_a_second_whatever_is_wrong(user):
    user.remember("Kept")
    talk, slowest = faults.many_turns(user, turns=5), {}
    for fault in (faults.read_only, faults.no_room, faults.lock_held):
        with fault(user):
            slowest[fault.__name__] = faults.run_every_hook(user, talk)
            time.sleep(10 * (fault is faults.lock_held))
    user.settle()
    faults.assert_whole(user, 6)
    (user.folder / "db.sqlite").write_bytes(b"garbage" * 999)
    slowest["damaged"] = faults.run_every_hook(user, talk)
    print("\nSlowest hook, s:", {name: round(seconds, 2) for name, seconds in slowest.items()})
    assert max(slowest.values()) < 1


def test_a_really_full_disk(user):
    user.data.mkdir()
    if subprocess.run(
        ["mount", "-t", "tmpfs", "-o", "size=30m", "tmpfs", user.data], capture_output=True
    ).returncode:
        pytest.skip("mounting a small file system takes privileges")
    try:
        user.remember("Kept")
        talk = faults.many_turns(user, turns=5)
        subprocess.run(["dd", "if=/dev/zero", f"of={user.data}/ballast"], capture_output=True)
        assert faults.run_every_hook(user, talk) < 1
        assert "free space" in user.run("capture", talk.path, status=1).stderr
        (user.data / "ballast").unlink()
        user.end_turn(talk)
        faults.assert_whole(user, 6)
    finally:
        subprocess.run(["umount", "--lazy", user.data], check=True)


def first_screen_bytes(user):
    finished = []
    with user.dashboard() as (_, address), sync_playwright() as playwright:
        page = playwright.chromium.launch(
            executable_path=need(shutil.which("chromium"), "Chromium")
        ).new_page()
        page.on("requestfinished", lambda request: finished.append(request))
        page.goto(address)
        page.wait_for_selector("article")
        return sum(
            request.sizes()["responseBodySize"] + request.sizes()["responseHeadersSize"]
            for request in finished
        )


def test_from_ten_to_a_hundred_thousand_memories(new_user):
    runs = defaultdict(list)

    def measure(user, count):
        with (file := user.home / "obs.jsonl").open("w") as stream:
            stream.writelines(json.dumps(record) + "\n" for record in made_up_records(count))
        for command in (
            ["import", file],
            ["export", "--output", user.home / "out.jsonl"],
            ["search", "note"],
        ):
            runs[command[0], count].append(cost([SOMTUM, *command], cwd=user.project, env=user.env))

    # A shared machine's speed drifts, so ten small runs take place beside the large one.
    user = new_user()
    with ThreadPoolExecutor(1) as beside:
        large = beside.submit(measure, user, 100_000)
        for _ in range(10):
            measure(new_user(), 10_000)
        large.result()
    costs = {
        key: (mean(seconds for seconds, _ in each), max(peak for _, peak in each))
        for key, each in runs.items()
    }
    kilobytes = first_screen_bytes(user) / 1000
    print(
        "\nSeconds and MB:",
        {key: (round(seconds, 1), round(peak)) for key, (seconds, peak) in costs.items()},
    )
    print(f"The dashboard's first screen: {kilobytes:.0f} KB")
    for name in ("import", "export", "search"):
        assert (
            costs[name, 100_000][0] < 13 * costs[name, 10_000][0] and costs[name, 100_000][1] < 200
        )
    assert kilobytes < 200


def test_from_sixty_to_six_hundred_megabytes_of_transcript(new_user):
    costs = []
    for megabytes in (60, 600):
        user = new_user()
        talk = user.conversation().ask("Read the log").tool("Read", "x" * 16_000_000)
        while (size := talk.path.stat().st_size) < megabytes * 1e6:
            talk.ask(f"Why is flag{size} needed?").tool("Read", "some code\n" * 10_000).say(
                f"It gates feature{size}."
            )
        costs.append(cost([SOMTUM, "capture", talk.fix_vat().path], cwd=user.project, env=user.env))
        assert user.json("list")[0]["kind"] == "bugfix"
    talk.ask("Always squash before merging.").say("Will do.")
    costs.append(cost([SOMTUM, "capture", talk.path], cwd=user.project, env=user.env))
    talk.path.unlink()
    print(
        "\nSeconds and MB for 60 MB, 600 MB and one more turn:",
        [(round(seconds, 1), round(peak)) for seconds, peak in costs],
    )
    assert costs[1][0] < 13 * costs[0][0] and costs[1][1] < 150 and costs[2][0] < costs[1][0] / 5


@pytest.mark.parametrize("over", [0, 1])
def test_a_json_array_of_256_megabytes(user, over):
    user.prefix = ["sh", "-c", 'ulimit -v 1500000; ulimit -t 120; exec "$@"', "sh"]
    record = '[{"kind": "other", "title": "One", "body": ""}'
    file = user.write("big.json", record + " " * (256 * 2**20 - len(record) - 1 + over) + "]")
    done = user.run("import", file, status=over)
    file.unlink()
    assert len(user.titles()) == 1 - over and ("JSONL" in done.stderr) == bool(over)


AWKWARD = [
    *(
        "a",
        " ",
        "-",
        "\n",
        "password=",
        'token: "',
        "sk-",
        "eyJaaaaaaa.",
        "://a:",
        "@",
        "<private>",
        "<private ",
        "bearer ",
        "curl -u ",
    ),
    *(
        "-----BEGIN PRIVATE KEY-----",
        "mysql ",
        "secret is ",
        "[",
        "*",
        "ok, ",
        "1. ",
        "<somtum-memory",
        "Error",
        "ก",
        "a.",
        "a/",
    ),
]


def test_redaction_and_the_text_parsers_take_linear_time():
    parsers = {
        "redaction": Redactor(),
        "frames": without_injected,
        "errors": error_lines.error_line,
        # These only ever see the first 20,000 characters.
        "gist": lambda words: prose.gist(words[: len(words) // 50], 600),
        "rules": lambda words: intent.directives(words[: len(words) // 50]),
    }
    for name, parse in parsers.items():
        growth = {}
        for piece in AWKWARD:
            times = []
            for size in (100_000, 1_000_000):
                words, started = piece * (size // len(piece)), time.process_time()
                parse(words)
                times.append(time.process_time() - started + 0.005)
            growth[piece] = times[1] / times[0], times[1]
        worst = max(growth, key=growth.get)
        print(
            f"\n{name}: ten times the text takes at most {growth[worst][0]:.1f} times as long ({worst!r})",
            end="",
        )
        print(f", and at most {max(seconds for _, seconds in growth.values()):.2f} s")
        assert growth[worst][0] < 20
