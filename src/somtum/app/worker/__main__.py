import os

from somtum.app.worker.runner import drain

# Otherwise NumPy starts a thread for each core.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
drain()
