"""The validated form of a memory's text, as it arrives from outside."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, ValidationError

Names = Annotated[list[Annotated[str, Field(max_length=5_000)]], Field(max_length=5_000)]


Kind = Literal["decision", "learning", "bugfix", "file_summary", "command", "other"]


class Wording(BaseModel):
    kind: Kind
    title: str
    body: str
    files: Names = []
    tags: Names = []


def describe_problems(error: ValidationError) -> str:
    """Each bad field and why, without its value, which may be a secret."""
    reasons = ((each["loc"], each["msg"].removeprefix("Value error, ")) for each in error.errors())
    return "; ".join(
        f"{'.'.join(map(str, place))}: {reason.partition(': ')[0]}" for place, reason in reasons
    )
