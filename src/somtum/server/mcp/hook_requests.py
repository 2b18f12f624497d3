"""Answering a prompt that a command hook handed over, as that hook's own process would."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from typing import Any

from somtum.app.resident_model import ModelLoan, ResidentModel
from somtum.core import home
from somtum.core.deferred_writes import CannotDefer, Writes
from somtum.hooks import server_sockets, stdio
from somtum.hooks.dispatcher import handle


def _set_environment(variables: dict[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update(variables.items() - os.environ.items())
    if sys.platform != "win32":
        time.tzset()


@contextmanager
def _environment(variables: dict[str, str]) -> Iterator[None]:
    own = dict(os.environ)
    try:
        _set_environment(variables)
        yield
    finally:
        _set_environment(own)


def answer(resident: ResidentModel, request: dict[str, Any]) -> object:
    """It takes on the hook's environment and folder, so no other thread may be at work."""
    if resident.is_loading:
        return server_sockets.LOADING
    loan = ModelLoan(resident)
    variables = {**request["environment"], "SOMTUM_HOME": home.path()}
    try:
        with _environment(variables), chdir(request["folder"]), Writes() as writes:
            # In a container that shares the home, one path may name another folder.
            if server_sockets.working_folder_id() != request["folder_id"]:
                return server_sockets.DECLINED
            output = handle(
                request["name"],
                lambda: stdio.parse(request["payload"]),
                loan,
                request["agent_name"],
            )
    except CannotDefer:
        is_loading = request["may_load"] and loan.load_what_was_lacking()
        return server_sockets.LOADING if is_loading else server_sockets.DECLINED
    return output, writes.states, writes.removals, writes.lines
