"""Import beside the released version's: `python benchmarks/bulk_import.py [MEMORIES]`.

It also imports a tenth as many, to show how time and memory grow.
"""

import json
import os
import subprocess
import sys
import time

from common import ROOT, SOMTUM, somtum, table, throw_away_home
from support.measuring import made_up_records, usage
from support.user import wait_for_worker

RELEASED = "0e953e6"


def released_source(folder):
    archive = subprocess.check_output(["git", "archive", RELEASED, "src"], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    subprocess.run([sys.executable, "-m", "compileall", "-q", folder / "src"], check=True)
    return folder / "src"


def measure(folder, records, **variables):
    """What `import` used, and for how many seconds the worker went on after it."""
    project, data = folder / "shop", folder / ".somtum"
    project.mkdir(parents=True)
    env = {**os.environ, "SOMTUM_HOME": str(data), **variables}
    somtum(project, "config", "set", "retrieval.embeddings.enabled", "false", env=env)
    file = folder / "records.jsonl"
    file.write_text("".join(json.dumps(record) + "\n" for record in records), encoding="utf-8")

    used = usage([SOMTUM, "import", file], cwd=project, env=env)
    returned = time.perf_counter()
    found = json.loads(somtum(project, "search", "--json", records[-1]["title"], env=env))
    assert records[-1]["id"] in [each["id"] for each in found], "the last record is not found"
    has_worker = any(data.glob("queue/*"))
    wait_for_worker(data, 3_600)
    later = time.perf_counter() - returned if has_worker else 0
    assert len(list(data.glob("projects/*/memories/*/*.md"))) == len(records), "copies are missing"
    return used, later


def main(size):
    records = list(made_up_records(size))
    with throw_away_home() as home:
        released = measure(home / "released", records, PYTHONPATH=str(released_source(home)))
        runs = [
            (RELEASED, size, *released),
            ("this", size, *measure(home / "whole", records)),
            ("this", size // 10, *measure(home / "tenth", records[: size // 10])),
        ]
    base = released[0]
    table(
        [
            "version",
            "memories",
            "import, s",
            "ratio",
            "ratio of processor time",
            "peak MB",
            "worker's copies afterwards, s",
            "ratio with the worker",
        ],
        [
            [
                version,
                f"{count:,}",
                f"{used.seconds:.1f}",
                f"{used.seconds / base.seconds:.2f}",
                f"{used.processor_seconds / base.processor_seconds:.2f}",
                f"{used.peak_megabytes:.0f}",
                f"{later:.1f}",
                f"{(used.seconds + later) / base.seconds:.2f}",
            ]
            for version, count, used, later in runs
        ],
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100_000)
