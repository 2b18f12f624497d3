"""Forgetting, restoring and purging anything, and saying what goes with it."""

from dataclasses import asdict
from typing import Literal

from pydantic import BaseModel

from somtum.app.correcting import consequences, erasure, forgetting, forgotten
from somtum.core.errors import NotFoundError
from somtum.server.web.request import WebCall, route


class Named(BaseModel):
    type: forgotten.Type
    id: str

    def found(self, call: WebCall) -> forgetting.Item:
        item = forgotten.stored(call.workspace, self.type, self.id)
        if self.type == "cache" or not item:
            raise NotFoundError(self.id, self.type)
        return item


class Change(Named):
    action: Literal["forget", "restore", "purge"]


@route("GET", "/api/forgotten")
def listing(call: WebCall) -> object:
    return call.page(forgotten.all_in(call.workspace)[call.offset :], asdict)


@route("GET", "/api/purge")
def before_purge(call: WebCall) -> object:
    item = Named.model_validate(call.given).found(call)
    return consequences.of(call.workspace, item, is_purge=True)


@route("PATCH", "/api/items")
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
    cautions = [f"Much the same is still said in {', '.join(same)}."] if same else []
    return {"also": also, "cautions": cautions}
