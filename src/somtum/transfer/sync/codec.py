"""How a mailbox's files are named and stored on the remote."""


class Codec:
    """This one changes nothing. `encryption` has the other."""

    def stored_name(self, name: str) -> str:
        return name

    def name_of(self, stored_name: str) -> str | None:
        """None for a file that is not of this codec."""
        return stored_name

    def encode(self, name: str, content: bytes) -> bytes:
        return content

    def decode(self, name: str, stored: bytes) -> bytes:
        """Raises ValueError if this is not what was stored under that name."""
        return stored


PLAIN = Codec()
