"""Answering what a command hook asks of this server's model. Nothing is written."""

from contextlib import closing
from typing import Any

from somtum.app.resident_model import ResidentModel
from somtum.core.project import is_id
from somtum.hooks import server_sockets
from somtum.recall.embedding import model_files


def answer(resident: ResidentModel, question: dict[str, Any]) -> object:
    files = model_files.chosen(question["model"], question["multilingual"])
    if not (meaning := resident.if_loaded(files)):
        if question["may_load"]:
            resident.load_if_own(files)
        return server_sockets.LOADING if resident.is_loading else server_sockets.DECLINED
    words = question["words"]
    if "other" in question:
        return meaning.likeness(words, question["other"])
    if "store" not in question:
        meaning.start_reading(words)
        return None
    with closing(resident.view()) as view:
        store = view.existing(question["store"]) if is_id(question["store"]) else None
        if not (store and store.is_current):
            return {}
        corpus, limit, among, also = question["rows"]
        return meaning.nearest(store, corpus, words, limit, among, also)
