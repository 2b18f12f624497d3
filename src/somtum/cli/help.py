"""`somtum --help`: the commands, grouped by what the user wants to do."""

from typing import Any

from typer.core import TyperGroup

SECTIONS = {
    "Get started": "init status demo uninstall",
    "Find and read": "brief search list show timeline blame digest why serve",
    "Add and correct": "remember edit supersede history pin unpin review work suggest-claude-md",
    "Remove and restore": "forget restore purge reset",
    "Control capture": "pause resume backfill capture",
    "Save tokens": "cache distill stats",
    "Move between machines": "sync share export import projects",
    "Configure and repair": "config doctor log reindex rebuild",
    "Run by agents": "hook mcp",
}


class SectionedGroup(TyperGroup):
    """A command's line is the first line of its docstring."""

    def list_commands(self, ctx: Any) -> list[str]:
        return [name for names in SECTIONS.values() for name in names.split()]

    def format_commands(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, self.commands))
        for heading, names in SECTIONS.items():
            with formatter.section(heading):
                for name in names.split():
                    summary = (self.commands[name].help or "").partition("\n")[0]
                    formatter.write(f"  {name:<{width}}  {summary}\n")
