"""Hook speed with a long history: `python benchmarks/speed.py [TURNS]`.

A turn leaves a memory and five passages. A prompt that opens a conversation sets a goal.
Each timed call is followed by one `python -c pass`, and the figures are ratios of the two.
"""

import argparse
import json
import random
import sys
import time
import uuid
from pathlib import Path
from statistics import mean, median

import long_history
from common import SOMTUM, p95, rows, seconds, shared, somtum, table, throw_away_home
from support.conversation import Conversation
from support.mcp_client import McpClient
from support.user import wait_for_worker

from somtum.core import log

FILES_IN_A_CONVERSATION = 10
GOAL = "The invoice handler rounds refunds wrongly. Fix it, add a test, run it and commit."
FOLLOW_UPS = ["now add a test for the refunds", "commit that", "run it again", "yes, do it"]
BY_MEANING = "keywords and meaning"


def issue_reports(count):
    queries = [
        query["query"]
        for name in ("swe-fixes", "bug-duplicates")
        for query in rows(shared("recall", name, "queries.jsonl"))
    ]
    return random.Random(0).sample(queries, count)


def command_hook(project, name, session, **fields):
    payload = json.dumps({"session_id": session, "cwd": str(project), **fields})
    printed = somtum(project, "hook", name, input=payload.encode())
    return json.loads(printed or "{}").get("hookSpecificOutput", {}).get("additionalContext", "")


def measure(name, call, inputs, by_meaning=False, in_a_conversation=1):
    """A line of the table. `call` takes a conversation and an input, and returns what was injected."""
    hook_log = Path(log.file())
    hook_log.write_text("")
    timings, bare, injected = [], [], []
    for number, given in enumerate(inputs):
        if number % in_a_conversation == 0:
            session = str(uuid.uuid4())
        started = time.perf_counter()
        injected.append(bool(call(session, given)))
        timings.append(time.perf_counter() - started)
        bare.append(seconds([sys.executable, "-c", "pass"]))
    logged = hook_log.read_text(encoding="utf-8")
    if "ERROR" in logged:
        sys.exit(f"{name}: a hook failed.\n{logged}")
    # A command hook has no model, so it ranks by meaning only if a server took its prompt.
    share_by_meaning = logged.count(BY_MEANING) / len(inputs)
    if not (share_by_meaning >= 0.9 if by_meaning else share_by_meaning == 0):
        sys.exit(f"{name}: {share_by_meaning:.0%} of the calls were ranked by meaning.")
    unit = median(bare)
    return [
        name,
        f"{median(timings) / unit:.2f}",
        f"{median(timings) * 1000:.0f}",
        f"{p95(timings) / unit:.2f}",
        f"{mean(injected):.0%}",
        f"{share_by_meaning:.0%}",
        f"{unit * 1000:.1f} ms",
    ]


def measure_all(project, calls):
    prompts = issue_reports(calls)
    files = [f"{project}/src/module_{number % long_history.FILES}.py" for number in range(calls)]

    def by_command(session, prompt):
        return command_hook(project, "pre_prompt", session, prompt=prompt, prompt_id="1")

    talk = Conversation(project.parent / f"{uuid.uuid4()}.jsonl", project)
    somtum(project, "capture", talk.ask(GOAL).say("Refunds are now rounded once.").path)
    wait_for_worker(Path(log.file()).parent, 3_600)
    alone = measure("Command hook alone", by_command, prompts)
    with McpClient([SOMTUM, "mcp"], project) as server:
        server.wait_for_model()

        def ask(session, prompt):
            return server.told("pre_prompt", session=session, prompt=prompt, prompt_id="1")

        def read(session, file):
            fields = {"tool_name": "Read", "tool_input.file_path": file}
            return server.told("pre_read", session=session, **fields)

        def follow_up(_session, prompt):
            return ask(talk.session, prompt)

        return [
            measure("Resident follow-up", follow_up, (FOLLOW_UPS * calls)[:calls]),
            measure("Resident prompt that sets a goal", ask, prompts, by_meaning=True),
            alone,
            measure("Command hook through a running server", by_command, prompts, by_meaning=True),
            measure("Resident tool call", read, files, in_a_conversation=FILES_IN_A_CONVERSATION),
        ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", type=int, nargs="?", default=10_000)
    parser.add_argument("--calls", type=int, default=200, help="for each line of the table")
    given = parser.parse_args()
    with throw_away_home() as home:
        project = long_history.prepare(home, given.turns)
        command_hook(project, "session_start", str(uuid.uuid4()))
        wait_for_worker(home / ".somtum", 3_600)
        lines = measure_all(project, given.calls)
    headings = ["median", "ms", "p95", "injected", "by meaning", "python -c pass"]
    table([f"{given.turns:,} turns", *headings], lines)


if __name__ == "__main__":
    main()
