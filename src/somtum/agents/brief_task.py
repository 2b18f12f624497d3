"""What an agent is asked to do, by a slash command or an MCP prompt, to write the brief."""

DESCRIPTION = "Write or revise the brief that every conversation is told"
TASK = """Call Somtum's `read_for_brief` tool, follow its `instructions`, and hand the result to `write_brief`.
Repeat while `turns_left` is above 0. Then show what was added and removed, and say that
`somtum brief` shows the sources and `somtum brief --undo` takes it back."""
