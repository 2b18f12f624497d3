"""A small example of capture and recall."""
