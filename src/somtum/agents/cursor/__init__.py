"""Cursor, from its documentation and from descriptions of its transcripts. It has not been run."""
