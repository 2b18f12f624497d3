"""Starting `somtum mcp`."""

import os

from somtum.app.resident_model import ResidentModel, share_one_heap
from somtum.core.project import locate

# The client waits for the server before the first prompt, so this wait is kept short.
_LOADING_TIMEOUT = 1.5


def serve() -> None:
    # A scan of a few megabytes gains nothing from threads, and each would cost memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    share_one_heap()
    resident = ResidentModel(locate(os.environ.get("CLAUDE_PROJECT_DIR") or "."))
    resident.start_loading()
    # The SDK takes about as long to import as the model does to load, so they go together.
    from somtum.server.mcp import lean_sdk

    lean_sdk.load()
    from somtum.server.mcp.protocol import run

    resident.finish_loading(_LOADING_TIMEOUT)
    run(resident)
