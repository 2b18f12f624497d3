"""Checks of what Somtum depends on: settings, the model, the PATH, a backend and a remote."""

import os
import shutil

from somtum.agents import launcher
from somtum.app.doctor.check import Check, verdict
from somtum.core import notices
from somtum.core.errors import ModelError, SomtumError
from somtum.core.text import strings
from somtum.recall.embedding import model_files
from somtum.store import distill_queue
from somtum.store.index import vectors
from somtum.store.workspace import Workspace


def config(workspace: Workspace) -> Check:
    workspace.settings.redact_patterns()
    remedy = "Correct the file, or use `somtum config set` and `somtum config unset`."
    return verdict(
        "config", " ".join(workspace.settings.warnings), "every setting is valid", remedy
    )


def embeddings(workspace: Workspace) -> Check:
    from somtum.recall.embedding import download
    from somtum.recall.embedding.onnx_model import Model
    from somtum.recall.embedding.vector_index import embed_lacking

    name, stores = (
        workspace.settings["retrieval.embeddings.model"],
        (workspace.store, workspace.global_store),
    )
    if not workspace.settings["retrieval.embeddings.enabled"]:
        return Check("embeddings", True, "turned off; ranking is by keywords")
    if not (files := model_files.files_of(name)) and not model_files.is_local(name):
        return Check(
            "embeddings", True, "no model, so ranking is by keywords; `somtum reindex` downloads it"
        )

    def mend() -> None:
        model = download.obtain(name)
        for store in stores:
            embed_lacking(store, model)

    try:
        lacking = vectors.count_lacking(workspace.store, Model(files).name) if files else 0
        problem = f"there is no model in {name}" * (not files)
    except ModelError as error:
        lacking, problem = 0, str(error)
    waiting = f"; {strings.count(lacking)} still to embed (`somtum reindex`)" * bool(lacking)
    return verdict("embeddings", problem, f"{name} loads{waiting}", mend=mend)


def path(_workspace: Workspace) -> Check:
    found, ours = shutil.which("somtum"), launcher.program()[0]
    if not found:
        return Check(
            "path", True, "`somtum` is not on the PATH; the hooks from `init` do not need it"
        )
    with open(found, "rb") as stream:
        is_shim = b"pyenv" in stream.read(2_000) and "shims" in found
    problem = (
        ""
        if is_shim or os.path.samefile(found, ours)
        else f"{found} comes first on the PATH, and is not this installation"
    )
    remedy = f"Uninstall that one (the original: npm uninstall -g somtum), or put {os.path.dirname(ours)} first."
    return verdict("path", problem, found, remedy)


def extraction_backend(workspace: Workspace) -> Check:
    from somtum.capture.distill import backends

    if workspace.settings["extraction.backend"] == "none":
        return Check("extraction_backend", True, "distillation is off, so no tokens are spent")
    waiting = strings.count(distill_queue.count_waiting(workspace.store), "turn")
    problem = notices.standing(workspace.project).get("distillation", "")
    fine = f"{backends.chosen(workspace.settings).name}; {waiting} queued"
    return verdict(
        "extraction_backend",
        problem,
        fine,
        "Log in, set the key or raise the cap; then: somtum distill",
    )


def sync(workspace: Workspace) -> Check:
    from somtum.transfer.sync import runner

    problem, fine = notices.standing(workspace.project).get("mailbox", ""), "no remote is set"
    if workspace.settings["sync.remote"]:
        try:
            label, outcome = runner.sync(
                workspace, runner.address_of(workspace), pull=False, push=False
            )
            fine = f"{label}: {outcome.unsent:,} to push, {outcome.unread:,} to pull"
        except SomtumError as error:
            problem = str(error)
    return verdict(
        "sync",
        problem,
        fine,
        "Check the remote (`somtum config get sync.remote`); then: somtum sync",
    )
