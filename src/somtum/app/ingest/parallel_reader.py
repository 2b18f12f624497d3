"""A second process for a large backfill, which reads from the far end of the list.

The two need no messages: each finds a file that the other has read to be done. If this one fails,
the first reads the rest; if the first dies, this one's next line of output ends it.
"""

import json
import subprocess
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple
from threading import Thread

from somtum.agents import registry
from somtum.agents.protocol import Transcript
from somtum.app.ingest import pipeline
from somtum.app.ingest.pipeline import Pipeline
from somtum.capture.writer import Captured
from somtum.core.project import Project
from somtum.store.workspace import Workspace


@contextmanager
def running(project: Project, transcripts: Iterable[Transcript], total: Captured) -> Iterator[None]:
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
                process.stdin.write(
                    json.dumps([project.fields(), [each.location for each in transcripts]]).encode()
                )
            yield
        except BaseException:
            process.kill()
            raise
        finally:
            listener.join()
    for line in lines:
        total.include(Captured(*json.loads(line)))


def _read() -> None:
    project, locations = json.load(sys.stdin)
    with closing(Workspace(Project(**project))) as workspace:
        reading = Pipeline(workspace)
        for transcript in map(registry.open_transcript, reversed(locations)):
            if not pipeline.unread(workspace.store, transcript, workspace.settings.journal_enabled):
                return
            print(json.dumps(astuple(reading.backfill(transcript))), flush=True)


if __name__ == "__main__":
    _read()
