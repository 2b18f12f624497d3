"""Everything that touches SQLite, and the Markdown copies that follow it."""
