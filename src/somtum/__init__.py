"""Local-first memory and a prompt cache for Claude Code.

The names in `__all__` are the public library. Every submodule is private.
"""

__version__ = "4.0.0"
__all__ = ["Memory", "Somtum", "SomtumError", "open"]

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from somtum.core.errors import SomtumError
    from somtum.core.records.memory import Memory
    from somtum.library import Somtum, open
else:

    def __getattr__(name):
        # Every hook imports this package, so the library loads on first use.
        if name not in __all__:
            raise AttributeError(f"module 'somtum' has no attribute {name!r}")
        from somtum import library

        return getattr(library, name)
