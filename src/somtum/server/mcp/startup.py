"""Starting `somtum mcp`."""

import os
from contextlib import closing

from somtum.app.resident_model import Residence
from somtum.core.project import locate
from somtum.store.workspace import Workspace

# The client waits for the server before the first prompt, so this wait is kept short.
_LOADING_PATIENCE = 1.5


def serve() -> None:
    # A scan of a few megabytes gains nothing from threads, and each would cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    residence = Residence(locate(os.environ.get("CLAUDE_PROJECT_DIR") or "."))
    with closing(Workspace(residence.project)) as workspace:
        residence.meaning(workspace)
    # The SDK takes about as long to import as the model does to load, so they go together.
    from somtum.server.mcp.protocol import run

    residence.finish_loading(_LOADING_PATIENCE)
    run(residence)
