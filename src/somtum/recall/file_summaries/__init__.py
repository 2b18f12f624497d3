"""File gating, which is opt-in: a large file's first whole read gets its summary instead."""
