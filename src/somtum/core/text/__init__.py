"""Text processing, with no knowledge of storage."""
