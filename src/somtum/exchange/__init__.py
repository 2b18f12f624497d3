"""Moving memories in and out as files."""
