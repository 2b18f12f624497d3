"""Forgetting, restoring and purging anything, and saying what goes with it."""

from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel

from somtum.app.correcting import consequences, erasure, forgetting, forgotten
from somtum.core.errors import NotFoundError
from somtum.server.web.request import Handler, WebCall


class Named(BaseModel):
    type: forgotten.Type
    id: str

    def found(self, call: WebCall) -> forgetting.Item:
        if self.type == "cache" or not (
            item := forgotten.stored(call.workspace, self.type, self.id)
        ):
            raise NotFoundError(self.id, self.type)
        return item


class Change(Named):
    action: Literal["forget", "restore", "purge"]


def listing(call: WebCall) -> object:
    """A page of all that is forgotten. Takes `offset`."""
    return call.page(forgotten.all_in(call.workspace)[call.offset :], asdict)


def before_purge(call: WebCall) -> object:
    """What a purge of the item with this `type` and `id` would take too."""
    return consequences.of(
        call.workspace, Named.model_validate(call.given).found(call), is_purge=True
    )


def change(call: WebCall) -> object:
    """Apply an `action` to the item with this `type` and `id`. `also` is what a forget took too."""
    asked, workspace = Change.model_validate(call.body), call.workspace
    if asked.action == "purge":
        erasure.purge_one(workspace, asked.found(call))
        return {"also": [], "cautions": erasure.erase_traces(workspace)}
    also, same = [], []
    if asked.action == "forget" and asked.type == "cache":
        also = consequences.of_cached_answer(workspace, asked.id)
    elif asked.action == "forget":
        item = asked.found(call)
        also, same = consequences.of(workspace, item), consequences.also_said_in(workspace, item)
    forgotten.set_state(workspace, asked.type, asked.id, asked.action == "forget")
    return {
        "also": also,
        "cautions": [f"Much the same is still said in {', '.join(same)}."] * bool(same),
    }


ROUTES: list[tuple[str, str, Handler]] = [
    ("GET", "/api/forgotten", listing),
    ("GET", "/api/purge", before_purge),
    ("PATCH", "/api/items", change),
]
