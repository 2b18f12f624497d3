"""Reading a transcript that its agent has compressed."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO, cast

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd


@contextmanager
def open_zstd(path: str) -> Iterator[BinaryIO]:
    """Damage raises OSError, as it does for any other file that cannot be read."""
    try:
        with zstd.ZstdFile(path) as stream:
            yield cast(BinaryIO, stream)
    except (zstd.ZstdError, EOFError) as error:
        raise OSError(f"{path} cannot be decompressed ({error})") from None
