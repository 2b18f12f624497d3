"""The `somtum` program. Hooks and the server branch off before the command line's libraries are imported."""

import gc
import os
import sys


def _adopt_home(arguments: list[str]) -> list[str]:
    """A hook takes its home as `--home FOLDER`, since not every client can set a variable for it."""
    if "--home" not in arguments[:-1]:
        return arguments
    at = arguments.index("--home")
    os.environ["SOMTUM_HOME"] = arguments[at + 1]
    return arguments[:at] + arguments[at + 2 :]


def main() -> None:
    arguments = sys.argv[1:]
    if sys.platform == "win32":
        # Windows would look for git, ssh or node in the current folder first: a cloned repository.
        os.environ["NODEFAULTCURRENTDIRECTORYINEXEPATH"] = "1"
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        # This process lives for milliseconds; collecting would only add to them.
        gc.disable()
        arguments = _adopt_home(arguments)
        from somtum.hooks.stdio import run

        run(arguments[1:])
        # So would taking the interpreter apart. The reply is flushed, and every file is closed.
        os._exit(0)
    elif arguments == ["mcp"]:
        from somtum.server.mcp.startup import serve

        serve()
    else:
        from somtum.cli.main import run_command

        run_command(arguments)


if __name__ == "__main__":
    main()
