"""The `somtum` program. Hooks and the server branch off before the command line's libraries are imported."""

import gc
import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        # This process lives for milliseconds; collecting, now or at exit, would only add to them.
        gc.disable()
        from somtum.hooks.stdio import run

        run(arguments[1:])
        gc.freeze()
    elif arguments == ["mcp"]:
        from somtum.server.mcp.startup import serve

        serve()
    else:
        from somtum.cli.main import run_command

        run_command(arguments)


if __name__ == "__main__":
    main()
