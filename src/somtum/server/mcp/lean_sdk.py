"""Importing no more of the MCP SDK than a stdio server uses. It saves 15 MB in each window."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from types import ModuleType

from pydantic import BaseModel

# Their `__init__` files import the SDK's client, an HTTP library and a second kind of server.
_PACKAGES = "mcp", "mcp.server"
_NEEDED = "mcp.types", "mcp.server.lowlevel", "mcp.server.stdio"


def _finish_import(package: ModuleType, name: str) -> object:
    del package.__getattr__
    assert package.__spec__ and package.__spec__.loader
    package.__spec__.loader.exec_module(package)
    return getattr(package, name)


@contextmanager
def _postponed_packages() -> Iterator[None]:
    """A package's `__init__` runs later, if anything asks for a name that it defines."""
    for name in _PACKAGES:
        spec = find_spec(name)
        assert spec
        sys.modules[name] = module_from_spec(spec)
    vars(sys.modules["mcp"])["server"] = sys.modules["mcp.server"]
    yield
    for package in map(sys.modules.__getitem__, _PACKAGES):
        vars(package)["__getattr__"] = partial(_finish_import, package)


@contextmanager
def _postponed_validators() -> Iterator[None]:
    """The SDK defines hundreds of message types, and a server meets a dozen."""
    BaseModel.model_config["defer_build"] = True
    try:
        yield
    finally:
        del BaseModel.model_config["defer_build"]


def load() -> None:
    if "mcp" in sys.modules:
        return
    try:
        with _postponed_validators(), _postponed_packages():
            for name in _NEEDED:
                import_module(name)
    except (ImportError, AttributeError):
        # This version of the SDK needs its `__init__` files, so it is imported as usual.
        for name in [name for name in sys.modules if name.partition(".")[0] == "mcp"]:
            del sys.modules[name]
