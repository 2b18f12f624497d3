"""A long run of embedding, as the worker does it."""

import os
import sys
import time
from contextlib import closing

import psutil
import pytest
from support.stores import import_notes

from somtum.app.runtime import embeddings
from somtum.app.worker import priority, runner, tasks
from somtum.core.project import locate
from somtum.core.state import job_queue, jobs
from somtum.store.workspace import Workspace

BACKLOG = 160


def leave_backlog(user, count):
    user.set("retrieval.embeddings.enabled", "false")
    import_notes(user, count)
    user.settle()
    user.set("retrieval.embeddings.enabled", "true")
    return locate(str(user.project))


def embedded(user):
    return user.sql("SELECT count(*) FROM vectors")[0][0]


@pytest.fixture
def backlog(user, model, monkeypatch):
    # The worker runs in the tests' own process.
    monkeypatch.setattr(priority, "lower", lambda: None)
    return leave_backlog(user, BACKLOG)


def test_jobs_that_come_during_a_long_run_wait_for_one_batch(user, backlog, monkeypatch):
    run, seen = tasks.run, {}

    def watched(workspace, job):
        if isinstance(job, jobs.Embed):
            if not embedded(user):
                for other in (jobs.Sync(), jobs.Capture(path="gone"), jobs.Distill()):
                    job_queue.add(backlog, other)
            return run(workspace, job)
        seen[job.task] = embedded(user)
        return None

    monkeypatch.setattr(tasks, "run", watched)
    job_queue.add(backlog, jobs.Embed())
    runner.drain()
    assert seen == {"capture": 50, "sync": 100, "distill": 150}
    assert embedded(user) == BACKLOG


def test_the_worker_leaves_the_texts_to_a_running_reindex_and_takes_what_that_left(user, backlog):
    with closing(Workspace(backlog)) as workspace, embeddings.reindexing(workspace):
        job_queue.add(backlog, jobs.Embed())
        runner.drain()
        assert embedded(user) == 0
        assert f"0 of {BACKLOG} texts (0%); under way" in user.run("status").stdout
    assert embedded(user) == BACKLOG
    assert "Embedding" not in user.run("status").stdout


@pytest.mark.e2e
@pytest.mark.processes
@pytest.mark.skipif(sys.platform == "win32", reason="priorities are classes there")
def test_it_runs_on_one_thread_at_low_priority_and_goes_on_after_a_kill(user, model):
    count = 300
    job_queue.add(leave_backlog(user, count), jobs.Embed())
    with psutil.Popen([sys.executable, "-m", "somtum.app.worker"], env=user.env) as worker:
        try:
            while not embedded(user):
                assert worker.poll() is None
                time.sleep(0.02)
            worker.suspend()
            assert worker.nice() >= max(10, os.nice(0))
            assert worker.num_threads() == 1
            assert user.json("status")["stored"]["is_embedding"]
        finally:
            worker.kill()
    saved = user.sql("SELECT * FROM vectors")
    assert 0 < len(saved) < count
    shown = user.run("status").stdout
    assert f"{len(saved)} of {count} texts" in shown and "next conversation" in shown

    user.hook("session_start")
    user.settle()
    assert embedded(user) == count
    assert set(saved) <= set(user.sql("SELECT * FROM vectors"))
