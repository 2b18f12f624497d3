"""What reading a long history costs: `python benchmarks/commits.py [COMMITS]`.

`init` is timed with commits on and off, beside a bare `git log --name-only`. The worker's share is
what `backfill` takes to read all of them, for that many commits and for a tenth.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import table

SOMTUM = Path(sys.executable).with_name("somtum")
WORDS = [
    f"{start}{end}" for start in "bar cor dal fen gim hol kes lum".split() for end in range(400)
]


def write_history(project, count):
    chance, stream = random.Random(1), []
    for number in range(count):
        message = (
            " ".join(chance.choices(WORDS, k=6)) + "\n\n" + " ".join(chance.choices(WORDS, k=30))
        )
        stream += [
            f"commit refs/heads/main\ncommitter Dev <d@example.com> {1_600_000_000 + 600 * number} +0000",
            f"data <<END\n{message}\nEND",
            f"M 644 inline part{number % 40}/file{number % 900}.py\ndata <<END\nlimit = {number}\nEND",
        ]
    subprocess.run(["git", "init", "-qb", "main", project], check=True)
    given = "\n".join(stream).encode() + b"\n"
    subprocess.run(["git", "fast-import", "--quiet"], input=given, cwd=project, check=True)


def timed(project, home, *command):
    env = {"PATH": os.environ["PATH"], "HOME": str(home), "HF_HUB_OFFLINE": "1"}
    started = time.perf_counter()
    subprocess.run(command, cwd=project, env=env, check=True, capture_output=True)
    return time.perf_counter() - started


def measure(count, folder):
    write_history(project := folder / "project", count)
    for name in ("off", "on", "whole"):
        (folder / name / ".somtum").mkdir(parents=True)
        settings = f'{{"git": {{"enabled": {str(name != "off").lower()}}}}}'
        (folder / name / ".somtum/config.json").write_text(settings)
    log = timed(project, folder, "git", "log", "--name-only")
    whole = timed(project, folder / "whole", SOMTUM, "backfill")
    off = timed(project, folder / "off", SOMTUM, "init", "--yes")
    on = timed(project, folder / "on", SOMTUM, "init", "--yes")
    timed(project, folder / "on", SOMTUM, "backfill")  # It ends the worker's job.
    return [
        f"{count:,}",
        f"{log:.2f} s",
        f"{on - off:.2f} s",
        f"{(on - off) / log:.1f}",
        f"{whole:.1f} s",
    ]


if __name__ == "__main__":
    most = int(sys.argv[1]) if sys.argv[1:] else 20_000
    rows = []
    for size in (most // 10, most):
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            rows.append(measure(size, Path(scratch)))
    table(["Commits", "`git log`", "Added to `init`", "As a multiple", "Reading all"], rows)
