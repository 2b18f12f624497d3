"""The database's tables, by format version."""
