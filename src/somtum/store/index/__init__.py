"""The search index: keywords and vectors."""
