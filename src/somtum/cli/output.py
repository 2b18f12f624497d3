"""Tables, colour and progress on a terminal; plain lines in a pipe. Text is never markup."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import BinaryIO

import typer

from somtum.core.errors import InputError
from somtum.core.progress import Advance, no_progress
from somtum.core.text import strings

_KIND_COLOURS = {"decision": "magenta", "learning": "blue", "bugfix": "red", "command": "green"}


def say(message: str = "", colour: str | None = None, bold: bool = False) -> None:
    typer.secho(strings.printable(message), fg=colour, bold=bold or None)


def note(message: str) -> None:
    """For the person, not for a pipe."""
    typer.echo(strings.printable(message), err=True)


def warn(message: str) -> None:
    typer.secho(f"somtum: {strings.printable(message)}", fg="yellow", err=True)


def as_json(value: object, pretty: bool = True) -> None:
    print(strings.as_json(value, indent=2 if pretty else None))


def result(wants_json: bool, value: object, message: str) -> None:
    if wants_json:
        as_json(value, pretty=False)
    else:
        say(message)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]], wide: str = "") -> None:
    """The column named `wide` wraps. In a pipe, a row is one line with tabs between."""
    if not sys.stdout.isatty():
        for row in rows:
            print("\t".join(strings.one_line(part) for cell in row for part in cell.split("\n")))
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, header_style="bold", pad_edge=False)
    for heading in headings:
        grid.add_column(heading, no_wrap=heading != wide, overflow="fold")
    for row in rows:
        cells = []
        for heading, cell in zip(headings, row, strict=True):
            first, _, rest = strings.printable(cell).partition("\n")
            colour = {"id": "cyan", "kind": _KIND_COLOURS.get(cell, "")}.get(heading, "")
            cells.append(Text.assemble((first, colour), (rest and f"\n{rest}", "dim")))
        grid.add_row(*cells)
    Console().print(grid)


def shown_id(memory_id: str) -> str:
    return memory_id[-8:] if sys.stdout.isatty() else memory_id


@contextmanager
def progress(doing: str, total: int | None) -> Iterator[Advance]:
    if not sys.stderr.isatty() or total == 0:
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), redirect_stdout=False) as bar:
        task = bar.add_task(doing, total=total)
        yield lambda steps: bar.advance(task, steps)


@contextmanager
def reading_progress(doing: str, source: BinaryIO) -> Iterator[Advance]:
    """Follows the place in a file. A pipe has no known end, so its bar only shows life."""
    if not source.seekable():
        with progress(doing, None) as advance:
            yield advance
        return
    with progress(doing, os.fstat(source.fileno()).st_size) as advance:
        shown = 0

        def follow(_steps: int) -> None:
            nonlocal shown
            if (place := source.tell()) > shown:
                advance(place - shown)
                shown = place

        yield follow


def is_terminal() -> bool:
    return sys.stdout.isatty()


def is_interactive() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty()


def confirm(question: str, yes: bool) -> None:
    """Go on only with the user's consent, which may come through a pipe."""
    try:
        if yes or typer.confirm(question, err=True):
            return
    except typer.Abort:
        note("")
    raise InputError("Nothing was changed. Answer y, or pass --yes, to go ahead.")
