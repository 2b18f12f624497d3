"""What the benchmarks share: a throw-away user, the public data, and a resident server."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = Path(os.environ.get("SOMTUM_SHARED", ROOT.parent / "shared"))
SOMTUM = str(Path(sys.executable).with_name("somtum"))
# The benchmarks drive the product with the tests' own helpers.
sys.path.insert(0, str(ROOT / "tests"))


def shared(*parts):
    path = SHARED.joinpath(*parts)
    if not path.exists():
        print(f"Skipped: {path} is absent. Set SOMTUM_SHARED to the folder of public data.")
        sys.exit(0)
    return path


def rows(path):
    with open(path, encoding="utf-8") as lines:
        return [json.loads(line) for line in lines]


@contextmanager
def throw_away_home():
    """With BENCHMARK_KEEP set to a folder, stores built there are used again."""
    from support.user import wait_for_worker

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(os.environ.get("BENCHMARK_KEEP", temporary)).resolve()
        os.environ.setdefault("HF_HOME", str(ROOT / ".hub_cache"))
        for name in [
            name
            for name in os.environ
            if name.startswith(("CLAUDE", "CODEX", "SOMTUM", "ANTHROPIC", "PYTHON"))
        ]:
            del os.environ[name]
        os.environ.update(HOME=str(folder), SOMTUM_HOME=str(folder / ".somtum"))
        folder.mkdir(exist_ok=True)
        yield folder
        wait_for_worker(folder / ".somtum", 3_600)


def somtum(project, *arguments, **options):
    return subprocess.run(
        [SOMTUM, *map(str, arguments)], cwd=project, check=True, stdout=subprocess.PIPE, **options
    ).stdout


def import_records(project, records):
    project.mkdir(exist_ok=True)
    with tempfile.TemporaryFile() as file:
        file.writelines(json.dumps(record).encode() + b"\n" for record in records)
        file.seek(0)
        somtum(project, "import", "-", stdin=file)


def seconds(command, **options):
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **options)
    return time.perf_counter() - started


def p95(values):
    return statistics.quantiles(values, n=20)[-1]


def table(headings, lines):
    for line in (headings, ["---"] * len(headings), *lines):
        print(
            "| "
            + " | ".join(f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in line)
            + " |"
        )
    print(flush=True)
