"""The application, and what its commands share."""

import re
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from itertools import takewhile
from typing import Annotated, Any, TypeVar

import typer
from typer.core import TyperCommand

import somtum
from somtum.app import service
from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import Workspace
from somtum.cli import output
from somtum.cli.help import SectionedGroup
from somtum.core.state import upgrade_notice

Function = TypeVar("Function", bound=Callable[..., Any])

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Ask nothing.")]
DryRun = Annotated[
    bool, typer.Option("--dry-run", help="Show what would happen, and change nothing.")
]
MemoryId = Annotated[
    str, typer.Argument(metavar="ID", help="A memory's id, or a unique part of it.")
]
AnyId = Annotated[
    str,
    typer.Argument(
        metavar="ID",
        help="The id of a memory, a passage, a thread, a conversation or a commit, or a unique part of it.",
    ),
]
Since = Annotated[
    str | None, typer.Option(help="From this local date or age on, such as 2026-03-10 or 7d.")
]
Until = Annotated[str | None, typer.Option(help="Up to this local date or age, inclusive.")]
OtherProject = Annotated[
    str | None, typer.Option("--project", metavar="NAME", help="In that project, not this one.")
]

app = typer.Typer(
    cls=SectionedGroup,
    help="Local-first memory and a prompt cache for coding agents. Start with `somtum init`.",
    context_settings={"help_option_names": ["-h", "--help"]},
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


class _FreeTextCommand(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """A word that looks like a long option must be one, or a mistyped option would be searched for."""
        known = {name for each in self.get_params(ctx) for name in each.opts}
        for word in takewhile(lambda word: word != "--", args):
            if re.fullmatch(r"--[a-z][\w-]*", name := word.partition("=")[0]) and name not in known:
                ctx.fail(f"No such option: {name}. To use it as a word, put -- before the words.")
        ctx.ignore_unknown_options = True
        return super().parse_args(ctx, args)


def command(
    name: str, example: str, *, group: typer.Typer = app, free_text: bool = False
) -> Callable[[Function], Function]:
    """With `free_text`, an argument may start with a dash."""
    kind = _FreeTextCommand if free_text else TyperCommand
    return group.command(name, epilog=f"\b\nExample: somtum {example}", cls=kind)


def group(name: str, about: str, example: str, **options: Any) -> typer.Typer:
    inner = typer.Typer(help=about, epilog=f"\b\nExample: somtum {example}", **options)
    app.add_typer(inner, name=name)
    return inner


def _show_version(wanted: bool) -> None:
    if wanted:
        print(somtum.__version__)
        raise typer.Exit


@app.callback()
def _options(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", "-V", help="Print the version.", callback=_show_version, is_eager=True
        ),
    ] = False,
) -> None:
    pass


def announce_journal(workspace: Workspace) -> None:
    if workspace.settings.journal_enabled and (message := upgrade_notice.take()):
        output.note(message)


@contextmanager
def _warning_of_bad_settings(opened: AbstractContextManager[Workspace]) -> Iterator[Workspace]:
    with opened as workspace:
        try:
            yield workspace
        finally:
            for warning in dict.fromkeys(workspace.settings.warnings):
                output.warn(warning)
            if output.is_interactive():
                announce_journal(workspace)


def reading() -> AbstractContextManager[Workspace]:
    """The current folder's project, for a command that changes nothing."""
    return _warning_of_bad_settings(service.reading(project_at()))


def writing() -> AbstractContextManager[Workspace]:
    """The current folder's project."""
    return _warning_of_bad_settings(service.writing(project_at()))
