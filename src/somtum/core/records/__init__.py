"""The data that the layers pass to one another."""
