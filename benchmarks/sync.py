"""Bytes and connections of a sync over a real sshd: `python benchmarks/sync.py`.

The bytes are OpenSSH's own count for the whole connection, handshake and encryption included.
"""

import os
import re

from common import import_records, somtum, table, throw_away_home
from support import servers
from support.measuring import made_up_records


def main():
    with throw_away_home() as home, servers.sshd() as ssh:
        (home / "ssh").write_text(f'#!/bin/sh\nexec {ssh}/ssh -v -E {home}/log "$@"\n')
        (home / "ssh").chmod(0o755)
        os.environ["PATH"] = f"{home}:{os.environ['PATH']}"
        project, lines = home / "shop", []
        import_records(project, made_up_records(10_000))
        somtum(project, "config", "set", "sync.remote", f"newhost:{home}/remote")

        def measure(label):
            (home / "log").write_text("")
            somtum(project, "sync")
            counts = re.findall(
                r"Transferred: sent (\d+), received (\d+)", (home / "log").read_text()
            )
            lines.append(
                [
                    label,
                    f"{sum(int(each) for pair in counts for each in pair) / 1000:,.1f}",
                    len(counts),
                ]
            )

        measure("First sync")
        measure("Nothing new")
        for number in range(12):
            somtum(
                project,
                "edit",
                f"memory-{number:08}",
                env={**os.environ, "EDITOR": "sed -i.bak s/Note/Edited/"},
            )
            measure("One edit" if number == 0 else "The twelfth edit, which also joins small files")
        del lines[3:-1]
        table(["10,000 memories", "KB moved", "connections"], lines)


if __name__ == "__main__":
    main()
