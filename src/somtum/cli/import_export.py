"""Commands that export and import."""

import os
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Annotated, Any, NoReturn

import typer

from somtum.app.runtime import lifecycle
from somtum.cli import output
from somtum.cli.app import AsJson, DryRun, command, reading, writing
from somtum.core import home
from somtum.core.errors import InputError
from somtum.core.text import strings

_ERRORS_SHOWN = 50


def _counting(records: Iterable[dict[str, Any]], counts: Counter[str]) -> Iterator[dict[str, Any]]:
    for record in records:
        counts["memories"] += "passages" not in record
        counts["passages"] += len(record.get("passages", ()))
        yield record


@command("export", "export --format jsonl --output obs.jsonl")
def export(
    format_name: Annotated[
        str | None, typer.Option("--format", help="json (the default), jsonl or markdown.")
    ] = None,
    file: Annotated[str, typer.Option("--output", "-o", help="A file, or - for stdout.")] = "-",
    include_deleted: Annotated[
        bool, typer.Option("--include-deleted", help="Forgotten ones too.")
    ] = False,
    everything: Annotated[
        bool, typer.Option("--all", help="Every project, and the global memories.")
    ] = False,
    journal: Annotated[bool, typer.Option("--journal", help="The journal too.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="The same as --format json.")] = False,
) -> None:
    """Write this project's memories out, with every field."""
    from somtum.transfer import exporter

    by_name = {".jsonl": "jsonl", ".md": "markdown"}.get(os.path.splitext(file)[1], "json")
    formatted = exporter.formatter("json" if as_json else format_name or by_name)
    read = exporter.of_all_stores if everything else exporter.of_project
    counts = Counter[str]()
    with reading() as workspace:
        text = formatted(_counting(read(workspace, include_deleted, journal), counts))
        if file == "-":
            sys.stdout.writelines(text)
            return
        file = os.path.expanduser(file)
        if os.path.exists(file) and not os.path.isfile(file):
            with open(file, "w", encoding="utf-8") as device:
                device.writelines(text)
        elif os.path.isdir(folder := os.path.dirname(os.path.realpath(file))):
            home.write(os.path.realpath(file), text)
        else:
            raise InputError(f"There is no folder {folder}. Make it, or choose another file.")
    passages = f" and {strings.count(counts['passages'], 'passage')}" if journal else ""
    output.note(f"Exported {strings.count(counts['memories'])}{passages} to {file}")


def _summary(counts: dict[str, int], dry_run: bool) -> str:
    summary = ", ".join(f"{name}: {count}" for name, count in counts.items())
    return summary + (" (dry run: nothing was written)" if dry_run else "")


def _import_conversations(branch: str | None, dry_run: bool, as_json: bool) -> NoReturn:
    from somtum.app.ingest import entire

    with writing() as workspace:
        unread = entire.find_unread(workspace, branch)
        with output.progress("Importing", sum(each.size for each in unread)) as advance:
            done = entire.run(workspace, [] if dry_run else unread, advance)
    counts = {
        "conversations": len(unread) - len(done.failures),
        "imported": done.captured.added,
        "passages": done.captured.passages,
    }
    output.result(as_json, {**counts, "errors": done.failures}, _summary(counts, dry_run))
    for failure in [] if as_json else done.failures[:_ERRORS_SHOWN]:
        output.warn(failure)
    raise typer.Exit(bool(done.failures))


@command("import", "import obs.jsonl")
def import_file(
    file: Annotated[
        str | None, typer.Argument(help="A JSON or JSONL export, or - for stdin.")
    ] = None,
    format_name: Annotated[
        str | None, typer.Option("--format", help="json or jsonl. The content decides anyway.")
    ] = None,
    source_name: Annotated[
        str | None,
        typer.Option(
            "--from",
            help="Another tool: claude-mem, auto-memory, mcp-memory or entire. Its usual place is the default.",
        ),
    ] = None,
    label: Annotated[
        str | None, typer.Option("--project", help="claude-mem's name for this project.")
    ] = None,
    dry_run: DryRun = False,
    as_json: AsJson = False,
) -> None:
    """Bring in an export, or another tool's memories.

    Importing twice adds nothing.
    """
    from somtum.transfer import importer, json_reader
    from somtum.transfer.sources import registry

    if format_name not in (None, "json", "jsonl"):
        raise InputError(f"{format_name!r} cannot be imported. Choose from: json, jsonl.")
    if not file and not source_name:
        raise InputError("Give the file to import, or - for stdin.")
    if source_name == "entire":
        _import_conversations(file, dry_run, as_json)
    with ExitStack() as stack:
        if source_name:
            found = registry.records_of(lifecycle.project_at(), source_name, file, label)
            bar = output.progress("Importing", None)
        else:
            name = sys.stdin.fileno() if file == "-" else os.path.expanduser(file or "")
            source = stack.enter_context(open(name, "rb", closefd=file != "-"))
            found, bar = json_reader.read(source), output.reading_progress("Importing", source)
        workspace = stack.enter_context(writing())
        with bar as advance:
            done = importer.import_records(workspace, found, dry_run, advance)
        stored = 0 if dry_run else done.imported
        with output.progress("Writing Markdown copies", stored) as advance:
            lifecycle.publish_import(workspace, stored, advance)
    counts = {"imported": done.imported, "skipped": done.skipped}
    if done.passages is not None:
        counts["passages"] = done.passages
    if as_json:
        output.as_json({**counts, "errors": done.errors})
    else:
        output.say(_summary(counts, dry_run))
        for error in done.errors[:_ERRORS_SHOWN]:
            output.warn(error)
        if len(done.errors) > _ERRORS_SHOWN:
            output.warn("There are more bad records; --json lists up to 1,000.")
    for name, origin in done.elsewhere.items():
        if not origin.remote:
            output.note(
                f"{origin.name or name} has no git remote. "
                f"If its path differs here, run in it: somtum projects merge {name}"
            )
    raise typer.Exit(bool(done.errors))
