"""The `somtum` program. Hooks and the server branch off before the command line's libraries are imported."""

import sys


def main() -> None:
    arguments = sys.argv[1:]
    if arguments[:1] == ["hook"] and not {"-h", "--help"} & set(arguments):
        from somtum.hooks.command import run

        run(arguments[1] if len(arguments) > 1 else "")
    elif arguments == ["mcp"]:
        from somtum.mcp.serving import serve

        serve()
    else:
        from somtum.cli import run_command

        run_command(arguments)


if __name__ == "__main__":
    main()
