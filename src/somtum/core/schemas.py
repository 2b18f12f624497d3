"""The validated form of a memory's text, as it arrives from outside."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field

Names = Annotated[list[Annotated[str, Field(max_length=5_000)]], Field(max_length=5_000)]


Kind = Literal["decision", "learning", "bugfix", "file_summary", "command", "other"]


class Wording(BaseModel):
    kind: Kind
    title: str
    body: str
    files: Names = []
    tags: Names = []
