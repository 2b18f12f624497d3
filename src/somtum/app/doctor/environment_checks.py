"""Checks of what Somtum depends on: settings, the model, the PATH, a backend and a remote."""

import os

from somtum.agents import launcher
from somtum.app.doctor.check import Result, failed, passed
from somtum.app.runtime import embeddings
from somtum.core import programs
from somtum.core.errors import ModelError, SomtumError
from somtum.core.state import notices
from somtum.core.text import strings
from somtum.recall.embedding import model_files, runtime
from somtum.store import distill_queue
from somtum.store.workspace import Workspace


def config(workspace: Workspace) -> Result:
    workspace.settings.redact_patterns()
    if warnings := workspace.settings.warnings:
        return failed(
            " ".join(warnings),
            "Correct the file, or use `somtum config set` and `somtum config unset`.",
        )
    return passed("every setting is valid")


def embedding_model(workspace: Workspace) -> Result:
    name = workspace.settings.retrieval_embeddings_model
    if not workspace.settings.retrieval_embeddings_enabled:
        return passed("turned off; ranking is by keywords")
    if not runtime.is_installed():
        return passed(runtime.MISSING)

    def repair() -> None:
        with embeddings.reindexing(workspace):
            for model in embeddings.obtain_models(workspace):
                embeddings.embed_missing(workspace, model)

    try:
        models = list(embeddings.installed_models(workspace))
    except ModelError as error:
        return failed(str(error), repair=repair)
    if not models and model_files.is_local(name):
        return failed(f"there is no model in {name}", repair=repair)
    if workspace.settings.retrieval_embeddings_multilingual and len(models) < 2:
        size = model_files.MULTILINGUAL_DOWNLOAD
        return failed(f"the multilingual model is on, but not downloaded ({size})", repair=repair)
    if not models:
        return passed("no model, so ranking is by keywords; `somtum reindex` downloads it")
    loads = f"{name} loads" if len(models) == 1 else f"{name} and {models[1].name} load"
    if missing := max(embeddings.count_missing(workspace, model.name) for model in models):
        return passed(
            f"{loads}; {strings.count(missing, 'text')} still to embed (`somtum reindex`)"
        )
    return passed(loads)


def path(_workspace: Workspace) -> Result:
    found, ours = programs.find("somtum"), launcher.program()[0]
    if not found:
        return passed("`somtum` is not on the PATH; the hooks from `init` do not need it")
    with open(found, "rb") as stream:
        is_shim = b"pyenv" in stream.read(2_000) and "shims" in found
    if is_shim or os.path.samefile(found, ours):
        return passed(found)
    return failed(
        f"{found} comes first on the PATH, and is not this installation",
        f"Uninstall that one (the original: npm uninstall -g somtum), or put {os.path.dirname(ours)} first.",
    )


def extraction_backend(workspace: Workspace) -> Result:
    from somtum.llm import backends

    if workspace.settings.extraction_backend == "none":
        return passed("distillation is off, so no tokens are spent")
    backend = backends.chosen(workspace.settings)
    if problem := notices.current(workspace.project).get("distillation"):
        return failed(problem, "Log in, set the key or raise the cap; then: somtum distill")
    return passed(
        f"{backend.name}; {strings.count(distill_queue.count_waiting(workspace.store), 'turn')} queued"
    )


def sync(workspace: Workspace) -> Result:
    from somtum.transfer.sync import runner

    problem, detail = notices.current(workspace.project).get("mailbox", ""), "no remote is set"
    if workspace.settings.sync_remote:
        try:
            label, outcome = runner.sync(
                workspace, runner.address_of(workspace), pull=False, push=False
            )
            detail = f"{label}: {outcome.unsent:,} to push, {outcome.unread:,} to pull"
        except SomtumError as error:
            problem = str(error)
    remedy = "Check the remote (`somtum config get sync.remote`); then: somtum sync"
    return failed(problem, remedy) if problem else passed(detail)
