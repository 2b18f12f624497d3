"""The command line: its entry point, and how errors reach the user."""

import os
import sys
from collections.abc import Sequence
from io import TextIOWrapper

import typer

# Importing a module adds its commands to `app`.
from somtum.cli import (  # noqa: F401
    brief,
    cache,
    capture,
    config,
    diagnostics,
    distill,
    import_export,
    install,
    maintenance,
    memories,
    past_work,
    review,
    search,
    servers,
    show,
    stats,
    sync,
)
from somtum.cli.app import app
from somtum.core.errors import SomtumError
from somtum.core.text.strings import printable


def _fail(message: object) -> None:
    print(f"somtum: {printable(str(message))}", file=sys.stderr)
    sys.exit(1)


def run_command(arguments: Sequence[str]) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            # A pipe or a file gets UTF-8; a console gets as much as it can show.
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace"
            )
    try:
        app(arguments or ["--help"], prog_name="somtum")
    except SystemExit as ending:
        # The original Somtum exits 1 on a usage error, where Typer exits 2.
        sys.exit(1 if ending.code == 2 else ending.code)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except SomtumError as error:
        _fail(error)
    except OSError as error:
        _fail(
            f"{error.filename or 'A file'}: {error.strerror or error}. "
            "Check the path, its permissions and the disk's free space."
        )
    except typer.Abort:
        _fail("stopped")
