"""Three devices, random changes, wrong clocks, restored backups and interrupted syncs."""

import json
import random
import shutil
import time
from collections import Counter
from contextlib import suppress

import pytest
from support.random_work import RandomWork

from somtum.app.runtime.lifecycle import project_at
from somtum.app.service import writing
from somtum.core import home
from somtum.store import markers, memory_reader, memory_writer
from somtum.store.journal import entries, turns
from somtum.transfer import journal_records
from somtum.transfer.remotes import addresses
from somtum.transfer.sync import remote_view, runner, segments

KINDS = ("folder", "encrypted folder", "git", "encrypted git")


class Interrupted(Exception):  # noqa: N818
    pass


class Devices:
    """Homes that share one project folder and one remote."""

    def __init__(self, user, monkeypatch, kind):
        self.monkeypatch, self.steps = monkeypatch, -1
        self.homes = [user.home / name for name in "abcd"]
        self.remote = user.home / "remote"
        self.address = str(self.remote)
        if "git" in kind:
            user.git("init", "-q", "--bare", self.remote)
            self.address = f"git+file://{self.remote}"
        key = user.run("sync", "key").stdout if "encrypted" in kind else None
        for folder in self.homes:
            folder.mkdir()
            settings = {"journal": True, "encrypt": True} if key else {"journal": True}
            (folder / "config.json").write_text(json.dumps({"sync": settings}))
            if key:
                user.run("sync", "key", "--set", "-", stdin=key, env={"SOMTUM_HOME": str(folder)})
        connect = addresses.connect
        monkeypatch.setattr(addresses, "connect", lambda *given: self._flaky(connect(*given)))

    def _flaky(self, mailbox):
        """Fails just before or just after one of its operations."""

        def step():
            self.steps -= 1
            if self.steps == 0:
                raise Interrupted

        def flaky(operation):
            def run(*arguments):
                step()
                result = operation(*arguments)
                step()
                return result

            return run

        for name in ("read", "write", "remove", "flush"):
            setattr(mailbox, name, flaky(getattr(mailbox, name)))
        return mailbox

    def open(self, folder):
        self.monkeypatch.setenv("SOMTUM_HOME", str(folder))
        skew = self.homes.index(folder) * -400 * 86_400_000
        self.monkeypatch.setattr(home, "now", lambda: time.time_ns() // 1_000_000 + skew)
        return writing(project_at())

    def sync(self, folder, steps=-1, pull=True, push=True):
        self.steps = steps
        with suppress(Interrupted), self.open(folder) as workspace:
            outcome = runner.sync(workspace, self.address, pull=pull, push=push)[1]
            assert not outcome.problems
            return outcome

    def state(self, folder):
        with self.open(folder) as workspace:
            store, memories = workspace.store, {}
            for memory in memory_reader.newest(store, memory_reader.Filter("all")):
                earlier = (version["body"] for version in memory_writer.history(store, memory.id))
                texts = {memory.body, *earlier}
                memories[memory.id] = (memory.body, memory.deleted_at, memory.pinned, texts)
            journal = {
                turn.id: journal_records.to_record(entries.of_turn(store, turn))
                for turn in turns.changed_after(store, 0)
            }
            return memories, journal, set(markers.all_in(store))


def simulate(devices, work, steps, copies_a_home):
    """Returns the id of the device that is gone for good, if one is."""
    chance, homes, retired = work.chance, devices.homes[:3], None
    backup = homes[1].with_name("backup")
    for step in range(steps):
        folder = chance.choice(homes)
        if step == steps // 4 and copies_a_home:
            devices.sync(homes[2])
            retired = remote_view.device()
            shutil.rmtree(homes[2])
            shutil.copytree(homes[0], homes[2])
        elif step == steps // 2:
            shutil.copytree(homes[1], backup)
        elif step == steps * 3 // 4:
            devices.sync(homes[1])
            shutil.rmtree(homes[1])
            shutil.move(backup, homes[1])
        elif chance.random() < 0.35:
            cut_at = chance.choice([-1, chance.randrange(1, 20)])
            devices.sync(folder, cut_at, chance.random() < 0.7, chance.random() < 0.7)
        else:
            with devices.open(folder) as workspace:
                work.do(workspace)
    for folder in homes * 3:
        devices.sync(folder)
    return retired


@pytest.mark.parametrize(
    ("kind", "seed", "steps"),
    [
        ("folder", 0, 100),
        pytest.param("encrypted folder", 1, 100, marks=pytest.mark.e2e),
        *(
            pytest.param(KINDS[seed // 2 % 4], seed, 200, marks=pytest.mark.e2e)
            for seed in range(2, 14)
        ),
    ],
)
def test_devices_end_up_equal_with_nothing_lost_or_doubled(user, monkeypatch, kind, seed, steps):
    monkeypatch.setattr(segments, "JOINED_AT", 3)
    devices, work = Devices(user, monkeypatch, kind), RandomWork(user, random.Random(seed))
    retired = simulate(devices, work, steps, copies_a_home=seed % 2)

    # A new device reads every file, and so shows what the remote holds under any encryption.
    on_remote, content_of = [], remote_view.RemoteView.content_of

    def noting(view, segment):
        content = content_of(view, segment)
        if segment.device != retired:  # A device erases only its own files.
            on_remote.append(content.decode())
        return content

    monkeypatch.setattr(remote_view.RemoteView, "content_of", noting)
    devices.sync(devices.homes[3])
    first, *others = map(devices.state, devices.homes)
    for other in others:
        assert other == first
    assert [devices.sync(folder).received for folder in devices.homes] == [0] * 4

    memories, journal, _ = first
    assert {name: memories[name][3] for name in work.wordings.keys() & memories.keys()} == {
        name: texts for name, texts in work.wordings.items() if name not in work.purged_memories
    }
    stored = [each for turn in journal.values() for each in turn["passages"]]
    times = Counter(each["text"] for each in stored)
    assert set(times.values()) == {1} and work.kept_passages() <= times.keys()
    hidden = {each["text"] for each in stored if each["deleted_at"]}
    assert (work.forgotten - work.restored) & times.keys() <= hidden <= work.forgotten

    assert on_remote and work.purged_texts()
    for text in work.purged_texts():
        assert not any(text in content for content in on_remote), text
        assert [file for folder in devices.homes for file in user.holders_of(text, folder)] == []
    if kind == "encrypted folder":
        assert user.holders_of("Let me look", devices.remote) == []
    print(
        f"{kind}: {len(memories)} memories, {len(stored)} passages, {len(work.purged_texts())} purged"
    )
