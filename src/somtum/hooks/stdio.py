"""`somtum hook NAME`: a payload on stdin, at most one line on stdout, and always exit 0."""

from __future__ import annotations

import gc
import sys

from somtum.core import home


def _payload() -> object:
    import json

    from somtum.core.errors import SomtumError
    from somtum.hooks.event import PAYLOAD_BYTES

    content = sys.stdin.buffer.read(PAYLOAD_BYTES + 1)
    if len(content) > PAYLOAD_BYTES:
        raise SomtumError("the payload is over the limit of 32 MB")
    try:
        return json.loads(content)
    except ValueError as error:
        raise SomtumError(f"the payload is not JSON in UTF-8 ({type(error).__name__})") from None


def run(name: str) -> None:
    # This process lives for milliseconds; collecting, now or at exit, would only add to them.
    gc.disable()
    try:
        from somtum.hooks.dispatcher import handle

        if output := handle(name, _payload):
            with open(1, "w", closefd=False) as stdout:
                stdout.write(output + "\n")
    except BaseException as error:  # Even an interrupt or a broken install must not block.
        home.log("hook", f"ERROR: {type(error).__name__}")
    gc.freeze()
