"""Three devices, random changes, wrong clocks, restored backups and interrupted syncs."""

import itertools
import random
import shutil
import time
from contextlib import suppress

import pytest

from somtum.app import erasure, memories
from somtum.app.lifecycle import project_at
from somtum.app.service import writing
from somtum.core import home
from somtum.store import memory_reader, memory_writer, purge
from somtum.transfer.remotes.mailbox import FolderMailbox
from somtum.transfer.sync import remote_view, segments
from somtum.transfer.sync.engine import Exchange


class Interrupted(Exception):  # noqa: N818
    pass


class FlakyMailbox(FolderMailbox):
    """Fails just before or just after one of its operations."""

    def __init__(self, folder, steps):
        super().__init__(str(folder))
        for name in ("read", "write", "remove"):
            setattr(self, name, self._flaky(getattr(self, name)))
        self.steps = steps

    def _step(self):
        self.steps -= 1
        if self.steps == 0:
            raise Interrupted

    def _flaky(self, operation):
        def run(*arguments):
            self._step()
            result = operation(*arguments)
            self._step()
            return result

        return run


def state_of(workspace):
    store, state = workspace.store, {}
    for memory in memory_reader.newest(store, memory_reader.Filter("all")):
        texts = {
            memory.body,
            *(version["body"] for version in memory_writer.history(store, memory.id)),
        }
        state[memory.id] = (memory.body, memory.deleted_at, memory.pinned, texts)
    return state, set(purge.purged_ids(store))


def change_something(workspace, chance, text, written):
    stored = list(memory_reader.newest(workspace.store, memory_reader.Filter("all")))
    action = (
        chance.choice(["add", "add", "edit", "edit", "edit", "forget", "restore", "pin", "purge"])
        if stored
        else "add"
    )
    memory = memories.remember(workspace, text) if action == "add" else chance.choice(stored)
    if action in ("add", "edit"):
        memories.edit(workspace, memory, body=text)
        written.setdefault(memory.id, set()).add(text)
    elif action == "pin":
        memories.change(workspace, memory, pinned=not memory.pinned)
    else:
        {"forget": memories.forget, "restore": memories.restore, "purge": erasure.purge_one}[
            action
        ](workspace, memory)


@pytest.mark.parametrize(
    "seed", [0, 1, 2, *(pytest.param(seed, marks=pytest.mark.e2e) for seed in range(3, 12))]
)
def test_devices_end_up_equal_and_lose_no_text_that_was_not_purged(user, monkeypatch, seed):
    chance, written, remote = random.Random(seed), {}, user.home / "remote"
    retired = "no device"
    homes = [user.home / name for name in "abc"]
    monkeypatch.setattr(segments, "JOINED_AT", 3)

    def device(folder):
        monkeypatch.setenv("SOMTUM_HOME", str(folder))
        skew = homes.index(folder) * -400 * 86_400_000
        monkeypatch.setattr(home, "now", lambda: time.time_ns() // 1_000_000 + skew)
        return writing(project_at())

    def sync(folder, steps=-1, pull=True, push=True):
        with suppress(Interrupted), device(folder) as workspace:
            assert (
                not Exchange(workspace, FlakyMailbox(remote, steps))
                .run(pull=pull, push=push)
                .problems
            )

    for step in range(120):
        folder = chance.choice(homes)
        if step == 30 and seed % 2:
            sync(homes[2])
            retired = remote_view.device()
            shutil.rmtree(homes[2])
            shutil.copytree(homes[0], homes[2])
        elif step == 50:
            shutil.copytree(homes[1], user.home / "backup")
        elif step == 90:
            sync(homes[1])
            shutil.rmtree(homes[1])
            shutil.move(user.home / "backup", homes[1])
        elif chance.random() < 0.45:
            sync(
                folder,
                chance.choice([-1, chance.randrange(1, 14)]),
                chance.random() < 0.7,
                chance.random() < 0.7,
            )
        else:
            with device(folder) as workspace:
                change_something(workspace, chance, f"text{step}x", written)
    for folder in homes * 3:
        sync(folder)

    states = []
    for folder in homes:
        with device(folder) as workspace:
            states.append(state_of(workspace))
    assert states[0] == states[1] == states[2]
    kept, purged = states[0]
    assert {name: state[3] for name, state in kept.items()} == {
        name: texts for name, texts in written.items() if name not in purged
    }
    for text in itertools.chain.from_iterable(written[name] for name in purged):
        # A device erases only its own files, so those of one that is gone for good stay.
        assert [file for file in user.holders_of(text, user.home) if retired not in file] == []
