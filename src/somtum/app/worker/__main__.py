from somtum.app.worker.runner import drain

drain()
