"""Wiring Somtum into an agent, and taking it out again."""
