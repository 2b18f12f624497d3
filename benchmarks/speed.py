"""Hook speed and memory: `python benchmarks/speed.py [MEMORIES]`.

Each timed call is followed by one `python -c pass`, and the figures are ratios of the two.
"""

import json
import os
import random
import sys
import time
from statistics import median

import psutil
from common import (
    SOMTUM,
    import_records,
    p95,
    rows,
    seconds,
    shared,
    somtum,
    table,
    throw_away_home,
)
from support.mcp_client import McpClient
from support.measuring import cost
from support.user import User, wait_for_worker

from somtum.core import anchors

PROMPTS, FILES, BRANCHES = 200, 300, 12
CALLS = int(os.environ.get("BENCHMARK_CALLS", "5000"))


def source(number):
    return "".join(
        f"def handler_{number}_{line}(request):\n    return respond({line}, request)\n"
        for line in range(150)
    )


def repository(home):
    """A project with history, and branches of which half are merged."""
    user = User(home / "user")
    user.commit(**{f"src/module_{number}.py": source(number) for number in range(FILES)})
    places = [("main", user.git("rev-parse", "HEAD"))]
    for number in range(BRANCHES):
        user.git("checkout", "-qb", f"topic-{number}")
        user.commit(**{f"src/topic_{number}.py": source(FILES + number)})
        places.append((f"topic-{number}", user.git("rev-parse", "HEAD")))
        user.git("checkout", "-q", "main")
        if number % 2:
            user.git("merge", "-q", "--no-edit", f"topic-{number}")
    return places


def records(count, project, places):
    """Real texts, repeated with a changed word where more are needed, each tied to git and a file."""
    texts = [
        memory
        for name in ("swe-fixes", "bug-duplicates", "locomo")
        for memory in rows(shared("recall", name, "memories.jsonl"))
    ]
    files = {
        f"src/module_{number}.py": anchors.of_file(f"{project}/src/module_{number}.py")
        for number in range(FILES)
    }
    chance = random.Random(0)
    for number in range(count):
        memory, file = texts[number % len(texts)], f"src/module_{chance.randrange(FILES)}.py"
        branch, commit = chance.choice(places) if number % 4 == 0 else places[0]
        yield {
            **memory,
            "body": f"{memory['body']} ref{number}",
            "kind": chance.choice(["bugfix", "decision", "learning", "other"]),
            "files": [file, *memory["files"][:2]],
            "anchors": {file: files[file]},
            "git_branch": branch,
            "git_commit": commit,
        }


def ratios(call, inputs):
    timings, bare = [], []
    for number, given in enumerate(inputs):
        started = time.perf_counter()
        call(f"window-{number // 10}-{time.time_ns() // 10**10}", given)
        timings.append(time.perf_counter() - started)
        bare.append(seconds([sys.executable, "-c", "pass"]))
    unit = median(bare)
    return [f"{median(timings) / unit:.2f}", f"{p95(timings) / unit:.2f}", f"{unit * 1000:.1f} ms"]


def main(count):
    queries = [
        query["query"]
        for name in ("swe-fixes", "bug-duplicates")
        for query in rows(shared("recall", name, "queries.jsonl"))
    ]
    prompts = random.Random(0).sample(queries, PROMPTS)
    with throw_away_home() as home:
        project = home / "user" / "shop"
        if not project.exists():
            import_records(project, records(count, project, repository(home)))
            somtum(project, "reindex")
        somtum(
            project,
            "hook",
            "session_start",
            input=json.dumps({"session_id": str(time.time()), "cwd": str(project)}).encode(),
        )
        wait_for_worker(home / ".somtum", 3_600)

        def payload(session, prompt):
            return json.dumps(
                {"session_id": session, "cwd": str(project), "prompt_id": "1", "prompt": prompt}
            ).encode()

        command = [SOMTUM, "hook", "pre_prompt"]
        lines = [
            [
                "Command hook, prompt",
                *ratios(
                    lambda session, prompt: seconds(command, input=payload(session, prompt)),
                    prompts,
                ),
            ]
        ]
        peak = max(cost(command, input=payload("", prompt))[1] for prompt in prompts[:40])
        with McpClient([SOMTUM, "mcp"], project) as server:
            server.wait_for_model()
            process = psutil.Process(server.process.pid)
            files = [f"{project}/src/module_{number}.py" for number in range(PROMPTS)]

            def ask(session, prompt):
                return server.hook(
                    "pre_prompt", f"resident-{session}", prompt=prompt, prompt_id="1"
                )

            def read(session, file):
                return server.hook(
                    "pre_read", session, tool_name="Read", **{"tool_input.file_path": file}
                )

            lines.append(["Resident, prompt", *ratios(ask, prompts)])
            lines.append(["Resident, file with memories", *ratios(read, files)])
            lines.append(
                ["Resident, file without", *ratios(read, [file + ".txt" for file in files])]
            )
            assert server.use("recall", query=prompts[0])["strategy"] == "hybrid"
            held = []
            for number in range(CALLS + 1):
                if number % 1_000 == 0:
                    held.append(f"{process.memory_info().rss / 1e6:.0f}")
                ask(f"long-{number // 20}", queries[number % len(queries)])
        table([f"{count:,} memories", "median", "p95", "python -c pass"], lines)
        print(f"Command hook: {peak:.0f} MB at most.")
        print(f"Server, then after each 1,000 more prompts: {', '.join(held)} MB.")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
