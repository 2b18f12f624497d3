"""Reading a transcript that its agent has compressed."""

import io
import sys
from typing import Any, BinaryIO

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


class _Decompressed(io.RawIOBase):
    """Damage raises OSError, as it does for any other file that cannot be read."""

    def __init__(self, path: str) -> None:
        self._path, self._file = path, zstd.ZstdFile(path)

    def _checked(self, operation: Any, *arguments: Any) -> int:
        try:
            return int(operation(*arguments))
        except (zstd.ZstdError, EOFError) as error:
            raise OSError(f"{self._path} cannot be decompressed ({error})") from None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._checked(self._file.readinto, buffer)

    def seek(self, offset: int, whence: int = 0) -> int:
        return self._checked(self._file.seek, offset, whence)

    def close(self) -> None:
        self._file.close()
        super().close()


def open_zstd(path: str) -> BinaryIO:
    return io.BufferedReader(_Decompressed(path))
