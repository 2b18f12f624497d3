"""The readable Markdown copies."""
