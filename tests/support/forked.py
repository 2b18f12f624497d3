"""Starting a server of `somtum` from a process that has its libraries imported: seconds quicker."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload(
    [
        __name__,
        "somtum.cli.main",
        "somtum.recall.embedding.vector_index",
        "somtum.server.mcp.protocol",
        "somtum.server.web.dashboard",
    ]
)


def _run(command, cwd, env, stdin, stdout):
    from somtum.__main__ import main

    os.dup2(stdin.fileno(), 0)
    os.dup2(stdout.fileno(), 1)
    stdin.close()
    stdout.close()
    sys.stdin = os.fdopen(0, encoding="utf-8", closefd=False)
    sys.stdout = os.fdopen(1, "w", encoding="utf-8", closefd=False)
    # A test run that was started in the background would pass these on as ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = command
    main()


def _file(connection, mode):
    with connection:
        return os.fdopen(os.dup(connection.fileno()), mode)


class ForkedProcess:
    """As much of `subprocess.Popen` as the tests use. Its stdin and stdout are pipes of bytes."""

    def __init__(self, command, cwd, env):
        its_stdin, to_it = _CONTEXT.Pipe(duplex=False)
        from_it, its_stdout = _CONTEXT.Pipe(duplex=False)
        with its_stdin, its_stdout:
            self._process = _CONTEXT.Process(
                target=_run, args=(command, cwd, env, its_stdin, its_stdout)
            )
            self._process.start()
        self.args, self.pid = command, self._process.pid
        self.stdin, self.stdout = _file(to_it, "wb"), _file(from_it, "rb")

    def poll(self):
        return self._process.exitcode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stdin.close()
        self.stdout.close()
        self.wait()
