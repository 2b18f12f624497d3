"""Codex's `config.toml`. Only our MCP server's entry in it is ever changed."""

from contextlib import suppress
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from somtum.agents import launcher
from somtum.agents.fields import object_at
from somtum.agents.hook_entries import SERVER
from somtum.agents.settings_file import ForeignFile
from somtum.core import home
from somtum.core.errors import SettingsError
from somtum.core.light_dataclass import Record
from somtum.core.state import state_files

_SERVERS = "mcp_servers"
_BYTE_ORDER_MARK = "\ufeff"


class _Before(Record):
    """What the file was before Somtum added to it, where taking our entry out cannot tell."""

    was_absent: bool = False
    # The white space at its end.
    ending: str = "\n"


class ConfigFile(ForeignFile):
    """Put or remove the server, then save. Nothing is written unless something changed."""

    def __init__(self, path: str) -> None:
        super().__init__(path)
        try:
            self._text = self._bytes.decode()
            self._document = tomlkit.parse(self._text.removeprefix(_BYTE_ORDER_MARK))
        except (TOMLKitError, UnicodeError) as error:
            raise self._invalid(error) from None
        self._original = self._document.unwrap()

    def _invalid(self, error: Exception) -> SettingsError:
        return SettingsError(
            f"{self.path} is not valid TOML in UTF-8 ({error}). "
            "Fix it and try again; it is untouched."
        )

    def server(self) -> dict[str, Any] | None:
        entry = object_at(self._original, _SERVERS, SERVER)
        return entry if "command" in entry else None

    def allows_hooks(self) -> bool | None:
        """None if the file does not say. The switch has an older name, which still works."""
        features = object_at(self._original, "features")
        allowed = features.get("hooks", features.get("codex_hooks"))
        return allowed if isinstance(allowed, bool) else None

    def put_server(self) -> None:
        # At the very end it moves none of the user's lines. An inline table rules that out.
        with suppress(TOMLKitError):
            if _SERVERS in self._original and not self.server():
                ours = tomlkit.dumps({_SERVERS: {SERVER: launcher.server_entry()}})
                self._document = tomlkit.parse(f"{tomlkit.dumps(self._document)}\n{ours}")
                return
        try:
            servers = self._document.setdefault(_SERVERS, tomlkit.table(is_super_table=True))
            entry = servers.setdefault(SERVER, {})
            wanted = launcher.server_entry()
            entry.update({key: value for key, value in wanted.items() if entry.get(key) != value})
        except (TOMLKitError, AttributeError, TypeError, ValueError) as error:
            raise self._invalid(error) from None

    def remove_server(self) -> None:
        if SERVER in object_at(self._original, _SERVERS):
            self._document.get(_SERVERS, {}).pop(SERVER)

    def save(self) -> bool:
        if (values := self._document.unwrap()) == self._original:
            return False
        mode = self._mode_if_writable()
        mark = _BYTE_ORDER_MARK if self._text.startswith(_BYTE_ORDER_MARK) else ""
        text = mark + tomlkit.dumps(self._document)
        if SERVER not in object_at(values, _SERVERS):
            before = state_files.read(self._record, _Before)
            if before.was_absent and not text.strip():
                self._real.unlink()
                return True
            text = text.rstrip() + ("\n" if before.was_absent else before.ending)
        elif not self.server():
            ending = self._text[len(self._text.rstrip()) :]
            state_files.write(
                self._record, _Before(was_absent=not self._real.exists(), ending=ending)
            )
        home.write(str(self._real), text, mode)
        return True
