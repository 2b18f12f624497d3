"""Turning transcripts into memories, with no model."""
