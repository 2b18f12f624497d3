"""Checking an installation, and repairing what can be repaired."""
