"""A second process for a large backfill, which reads from the far end of the list.

The two need no talk: each finds a file that the other has read to be done. If this one fails,
the first reads the rest; if the first dies, this one's next line of output ends it.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from pathlib import Path
from threading import Thread

from somtum.app.ingest import pipeline
from somtum.capture.turn_context import Setting
from somtum.capture.writer import Captured
from somtum.core.project import Project
from somtum.store.workspace import Workspace


@contextmanager
def alongside(project: Project, paths: Iterable[Path], tally: Captured) -> Iterator[None]:
    lines: list[bytes] = []
    with subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as process:
        assert process.stdin and process.stdout
        listener = Thread(target=lines.extend, args=(process.stdout,))
        listener.start()
        try:
            with process.stdin:
                process.stdin.write(json.dumps([project.fields(), list(map(str, paths))]).encode())
            yield
        except BaseException:
            process.kill()
            raise
        finally:
            listener.join()
    for line in lines:
        tally.include(Captured(*json.loads(line)))


def _read() -> None:
    project, paths = json.load(sys.stdin)
    with closing(Workspace(Project(**project))) as workspace:
        setting = Setting(workspace)
        for path in reversed(paths):
            if not pipeline.unread_bytes(workspace, path):
                return
            print(json.dumps(astuple(pipeline.capture_file(setting, path))), flush=True)


if __name__ == "__main__":
    _read()
