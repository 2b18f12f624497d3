"""Letting the user's own work go first."""

import os
import sys
from contextlib import suppress

_NICENESS = 10
_BELOW_NORMAL_ON_WINDOWS = 0x4000


def lower() -> None:
    if sys.platform == "win32":
        import ctypes

        this_process = ctypes.c_void_p(-1)
        ctypes.windll.kernel32.SetPriorityClass(this_process, _BELOW_NORMAL_ON_WINDOWS)
    else:
        niceness = os.nice(max(_NICENESS - os.nice(0), 0))
        # Linux shares the processor between sessions first, and the worker has one to itself.
        if os.getsid(0) == os.getpid():
            with suppress(OSError), open("/proc/self/autogroup", "wb", buffering=0) as group:
                group.write(b"%d" % niceness)
