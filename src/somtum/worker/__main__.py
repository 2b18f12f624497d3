from somtum.worker.queue import drain

drain()
