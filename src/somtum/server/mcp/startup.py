"""Starting `somtum mcp`."""

import os

from somtum.app.runtime.resident_model import ResidentModel
from somtum.core.project import locate
from somtum.server.mcp.shared_model import SharedModel


def serve() -> None:
    # A scan of a few megabytes gains nothing from threads, and each would cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    model = SharedModel(ResidentModel(locate(os.environ.get("CLAUDE_PROJECT_DIR") or ".")))
    model.take_over()
    # The SDK takes about as long to import as the model does to load, so they go together.
    from somtum.server.mcp.protocol import run

    # Clients give a server little time to connect, so it does not wait for the model here.
    run(model)
