"""A file's outline, as its summary: the lines that declare something, with their numbers."""

import hashlib
import re

from somtum.core import home
from somtum.core.records.redacted_turn import TurnGroup
from somtum.core.text import strings
from somtum.recall.file_summaries import summaries
from somtum.store import file_summaries
from somtum.store.workspace import Workspace

_DECLARATION = re.compile(
    r"(?:export |pub(?:\(\w+\))? |public |private |protected |static |async |default |abstract ){0,4}"
    r"(?:def|class|function|func|fn|interface|struct|enum|trait|impl|module|type|CREATE TABLE) \S"
    r"|export (?:const|let|var) |(?:public|private|protected) [^=;]{1,120}\("
)
_HEADING = re.compile(r"#{1,4} \S")
_UNITS = 1_600


def _outline(file: str, content: str) -> str:
    lines = content.splitlines()
    pattern = _HEADING if file.endswith((".md", ".mdx")) else _DECLARATION
    found = [
        f"{number}: {line.partition(' = ')[0].rstrip(' {:')[:100]}"
        for number, line in enumerate(lines, 1)
        if pattern.match(line.lstrip())
    ]
    return (
        strings.shorten(
            "\n".join([f"{len(lines)} lines; {len(found)} declarations by line:", *found]), _UNITS
        )
        if found
        else ""
    )


class OutlineWriter:
    """Outlines the large files that captured turns read or changed."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._files: set[str] = set()

    def add(self, group: TurnGroup) -> None:
        self._files.update(
            step.target for step in group.whole.done("read") + group.whole.done("edit")
        )

    def flush(self) -> None:
        while self._files:
            self._summarise(self._files.pop())

    def _summarise(self, file: str) -> None:
        workspace = self._workspace
        if summaries.summary_of(workspace, file) or not (
            content := summaries.content_of(workspace, file)
        ):
            return
        source = content.decode("utf-8-sig", "replace")
        outline = workspace.redact(_outline(file, source))
        if 0 < len(outline) < len(source):
            digest, tokens = hashlib.sha256(content).hexdigest(), strings.estimate_tokens(source)
            file_summaries.save(workspace.store, file, digest, home.now(), tokens, outline)
