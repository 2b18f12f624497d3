"""What a model is asked, and the JSON that it answers with."""

import json
from typing import Any, NamedTuple

from somtum.core.text import strings

OUTPUT_TOKENS = 1_500
Schema = dict[str, Any]


def object_of(**fields: Schema) -> Schema:
    return {
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


def list_of(items: Schema) -> Schema:
    return {"type": "array", "items": items}


class Request(NamedTuple):
    # It names the reply's shape too, since some servers neither enforce nor show a schema.
    system: str
    schema: Schema
    text: str

    @property
    def tokens(self) -> int:
        return strings.estimate_tokens(self.system + self.text)

    @property
    def most_tokens(self) -> int:
        """Half as much again as the estimate, and a full reply."""
        return (
            strings.estimate_tokens(self.text) * 3 // 2
            + strings.estimate_tokens(self.system)
            + OUTPUT_TOKENS
        )

    @property
    def lax_schema(self) -> Schema:
        """For a client that would reject a whole reply over one bad item."""
        return object_of(
            **{
                name: list_of({"description": f"Of this schema: {json.dumps(field['items'])}"})
                for name, field in self.schema["properties"].items()
            }
        )


def object_in(reply: str) -> dict[str, Any]:
    """The first JSON object, whatever stands around it. Empty if there is none."""
    try:
        found: dict[str, Any] = json.JSONDecoder().raw_decode(reply, reply.index("{"))[0]
    except (ValueError, RecursionError):
        return {}
    return found
