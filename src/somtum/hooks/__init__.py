"""Answering one hook event, quickly."""
