"""`somtum config`."""

from typing import Annotated

import typer

from somtum.app.runtime.lifecycle import project_at
from somtum.cli import output
from somtum.cli.app import AsJson, command, group
from somtum.core.config import writer
from somtum.core.config.keys import KEYS
from somtum.core.config.loader import ADDING_LISTS, Settings
from somtum.core.text import strings
from somtum.core.text.redaction import without_password

config = group(
    "config", "Show and change settings.", "config set injection.k 5", no_args_is_help=True
)

Key = Annotated[str, typer.Argument(help="A dotted key.", autocompletion=lambda: list(KEYS))]
Everywhere = Annotated[bool, typer.Option("--global", help="For every project.")]


@command("get", "config get injection.k", group=config)
def get(
    key: Annotated[
        str | None,
        typer.Argument(help="A dotted key or a section.", autocompletion=lambda: list(KEYS)),
    ] = None,
    as_json: AsJson = False,
    _everywhere: Annotated[bool, typer.Option("--global", help="Has no effect.")] = False,
) -> None:
    """Show a setting as it holds here, or all of them."""
    settings = Settings(project_at())
    settings.redact_patterns()
    for warning in settings.warnings:
        output.warn(warning)
    remote = settings.sync_remote
    value = writer.value_at(
        {**settings.by_key(), "sync.remote": remote and without_password(remote)}, key
    )
    if isinstance(value, str) and not as_json:
        output.say(value)
    else:
        output.as_json(value, pretty=not (as_json and key))


@command("set", "config set injection.k 5", group=config, free_text=True)
def set_value(
    key: Key,
    value: Annotated[str, typer.Argument(help="Text, a number, true, false or JSON.")],
    everywhere: Everywhere = False,
) -> None:
    """Change a setting for this project."""
    project, parsed = project_at(), writer.parse(key, value)
    file = writer.set_value(project, key, parsed, everywhere)
    output.say(f"Set {key} in {file}")
    settings = Settings(project)
    origin = settings.origins.get(key, file)
    if settings.privacy_problem:
        output.warn(settings.privacy_problem)
    if key in ADDING_LISTS:
        if (whole := settings.by_key()[key]) != parsed and parsed is not None:
            output.say(f"The global and the project's lists add up to {strings.as_json(whole)}")
    elif origin != file and parsed is not None:
        output.warn(f"Here it is overridden by {origin}. To lift that: somtum config unset {key}")


@command("unset", "config unset injection.k", group=config)
def unset(key: Key, everywhere: Everywhere = False) -> None:
    """Remove a setting, so that the global value or the default holds again."""
    project = project_at()
    writer.unset_value(project, key, everywhere)
    if key not in KEYS:
        output.say(f"Removed {key}")
        return
    output.say(f"{key} is now {without_password(strings.as_json(Settings(project).by_key()[key]))}")
