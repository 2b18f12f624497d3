"""Large inputs, and what a command costs, for the trials and the benchmarks."""

import itertools
import random
import subprocess
import sys
import time
from collections import namedtuple


def made_up_records(count):
    chance = random.Random(0)
    words = [
        "".join(chance.choices("abcdefghiklmnoprstu", k=chance.randint(3, 9)))
        for _ in range(20_000)
    ]
    # As in real text, a few words are frequent and most are rare.
    weights = list(itertools.accumulate(1 / rank for rank in range(1, len(words) + 1)))
    for number in range(count):
        title, body = (
            " ".join(chance.choices(words, cum_weights=weights, k=size)) for size in (6, 60)
        )
        yield {
            "id": f"memory-{number:08}",
            "kind": "other",
            "title": f"Note {title}",
            "body": body,
            "files": [f"src/{number % 500}.py"],
        }


# A child inherits its parent's peak, so the parent must be a bare interpreter.
_MEASURE = """
import os, sys
child = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ)
_, status, usage = os.wait4(child, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


Usage = namedtuple("Usage", "seconds processor_seconds peak_megabytes")


def usage(command, **options):
    """The processor time includes that of every process that the command waited for."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-S", "-c", _MEASURE, *map(str, command)],
        check=True,
        capture_output=True,
        **options,
    )
    processor_seconds, peak = map(float, done.stderr.split()[-2:])
    peak *= 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - started, processor_seconds, peak / 1e6)


def cost(command, **options):
    """A command's seconds, and its peak resident memory in MB."""
    used = usage(command, **options)
    return used.seconds, used.peak_megabytes
