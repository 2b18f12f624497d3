"""`somtum hook NAME`: a payload on stdin, at most one line on stdout, and always exit 0."""

import sys

PAYLOAD_BYTES = 32 * 2**20


def parse(content: bytes) -> object:
    import json

    from somtum.core.errors import InputError

    if len(content) > PAYLOAD_BYTES:
        raise InputError("the payload is over the limit of 32 MB")
    try:
        # Cursor on Windows can send two byte-order marks.
        return json.loads(content.lstrip(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise InputError(f"the payload is not JSON in UTF-8 ({type(error).__name__})") from None


def _output(name: str, agent_name: str) -> str:
    content = sys.stdin.buffer.read(PAYLOAD_BYTES + 1)
    from somtum.hooks.dispatcher import handle

    return handle(name, lambda: parse(content), agent_name=agent_name)


def run(arguments: list[str]) -> None:
    """The arguments are the hook's name, and optionally `--agent NAME`."""
    words = [part for argument in arguments for part in argument.split("=", 1)]
    agent_name = ""
    if "--agent" in words[:-1]:
        at = words.index("--agent")
        agent_name, words = words[at + 1], words[:at] + words[at + 2 :]
    try:
        if output := _output(words[0] if words else "", agent_name):
            print(output, flush=True)
    except BaseException as error:  # Even an interrupt or a broken install must not block.
        from somtum.core import log

        log.write("error", "hook", type(error).__name__)
        # Python would flush a closed pipe again at exit, and then exit with 120.
        sys.stdout = sys.stderr
