"""Rewriting this device's own files: to join small ones, and to erase what was purged.

They are rewritten from their own content, not from the database, since a copy of this home may
have written some of them. The new file is in place before an old one goes.
"""

import itertools
import re
from collections.abc import Callable

from somtum.transfer.sync import segments
from somtum.transfer.sync.remote_view import RemoteView
from somtum.transfer.sync.segments import Segment


def _own(remote: RemoteView) -> list[Segment]:
    return [each for each in segments.among(remote.files) if each.device == remote.device]


def _lines_of(remote: RemoteView, segment: Segment) -> list[str]:
    try:
        return (remote.content_of(segment) or b"").decode().splitlines(keepends=True)
    except ValueError:
        # As a file that is missed, a damaged one makes the next run send everything again.
        remote.drop(segment.name)
        remote.state.written.add(segment.name)
        return []


def _replace(remote: RemoteView, old: list[Segment], lines: list[str], level: int) -> None:
    was_read = all(each.name in remote.state.read for each in old)
    content = "".join(dict.fromkeys(lines))
    name = content and remote.publish(content, old[0].suffix, level, was_read)
    for each in old:
        if each.name != name:
            remote.drop(each.name)


def join_small(remote: RemoteView) -> None:
    for level, suffix in itertools.product(range(segments.TOP_LEVEL), segments.SUFFIXES):
        alike = [each for each in _own(remote) if (each.level, each.suffix) == (level, suffix)]
        if len(alike) >= segments.JOINED_AT:
            if readable := {each: lines for each in alike if (lines := _lines_of(remote, each))}:
                joined = [line for lines in readable.values() for line in lines]
                _replace(remote, list(readable), joined, level + 1)
            return


def erase(remote: RemoteView, rewrite: Callable[[Segment, str], str]) -> None:
    """`rewrite` gives what may stay of a line."""
    for segment in _own(remote):
        lines = _lines_of(remote, segment)
        if (kept := [rewrite(segment, line) for line in lines]) != lines:
            _replace(remote, [segment], kept, segment.level)
    for name in list(remote.files):
        if re.fullmatch(rf"sync/{remote.device}\.\w+\.tmp", name):
            remote.drop(name)


def has_unknown_files(remote: RemoteView) -> bool:
    """Of this device's own, which it has since replaced or which a copy of its home wrote."""
    return any(each.name not in remote.state.written for each in _own(remote))
