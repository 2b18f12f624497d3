"""Running `somtum` inside the test's own process, which is some twenty times quicker than starting it."""

import os
import sqlite3
import sys
import tempfile
import time
from contextlib import ExitStack, chdir, contextmanager
from functools import cache
from pathlib import Path
from unittest import mock
from zlib import crc32

import typer.main

from somtum.app.runtime import embeddings
from somtum.cli.main import run_command
from somtum.hooks import stdio
from somtum.recall.embedding import onnx_model
from somtum.store.database import FORMAT
from somtum.store.schema import migrations

_parser = cache(typer.main.get_command)
_open_session, _sessions = onnx_model.open_session, {}
_migrate, _new_store = migrations.migrate, sqlite3.connect(":memory:", check_same_thread=False)


def _session(path, shares_weights=False):
    """Each test has its own copy of the model, and opening one is slow. Other bytes are opened anew."""
    if shares_weights:
        return _open_session(path, shares_weights)
    if (checksum := crc32(Path(path).read_bytes())) not in _sessions:
        _sessions[checksum] = _open_session(path)
    return _sessions[checksum]


def _migrate_or_copy(store, redact, keep_backup=True):
    """A new store is a copy of the first that this process made. An old one is really migrated."""
    is_new = not store.value("PRAGMA page_count")
    if is_new and _new_store.execute("PRAGMA user_version").fetchone() == (FORMAT,):
        with store.translating:
            _new_store.backup(store.db)
        store.run("PRAGMA journal_mode = WAL")
        with store.writing():
            store.run("UPDATE notes SET value = hex(randomblob(8)) WHERE name = 'identity'")
        store.format = FORMAT
    else:
        _migrate(store, redact, keep_backup)
        if is_new:
            store.db.backup(_new_store)


@contextmanager
def reusing_slow_parts():
    with (
        mock.patch.object(typer.main, "get_command", _parser),
        mock.patch.object(onnx_model, "open_session", _session),
        mock.patch.object(migrations, "migrate", _migrate_or_copy),
    ):
        yield


@contextmanager
def environment(variables):
    try:
        with mock.patch.dict(os.environ, variables, clear=True):
            time.tzset()
            yield
    finally:
        time.tzset()


def run(arguments, stdin, cwd, env):
    """The exit status, stdout and stderr. The streams are real files, as they are for a process."""
    with ExitStack() as stack:
        streams = [
            stack.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8")) for _ in range(3)
        ]
        streams[0].buffer.write(stdin)
        streams[0].seek(0)
        stack.enter_context(
            mock.patch.multiple(sys, stdin=streams[0], stdout=streams[1], stderr=streams[2])
        )
        stack.enter_context(environment(env))
        stack.enter_context(chdir(cwd))
        # A new process would load the model's files afresh.
        stack.callback(embeddings.load.cache_clear)
        status = 0
        try:
            if arguments[:1] == ["hook"]:
                stdio.run(arguments[1:])
            else:
                run_command(arguments)
        except SystemExit as ending:
            status = int(ending.code or 0)
        for stream in streams:
            stream.seek(0)
        return status, streams[1].buffer.read(), streams[2].buffer.read()
