"""Whatever is done in whatever order, an erased word is nowhere, and every other word is still found."""

import json
import random
from datetime import UTC, datetime, timedelta

import pytest

STEPS = 28


class World:
    """One user's conversations, with a word of its own in each passage, and a second device."""

    def __init__(self, user, other, seed):
        self.user, self.other, self.dice = user, other, random.Random(seed)
        self.remote = user.home / "remote"
        self.talks, self.said_in, self.has_forked = [], {}, False
        self.visible, self.hidden, self.erased = set(), {}, set()
        self.words = (f"zq{one}{two}ux" for one in "bcdfghjklmnprtvw" for two in "bcdfghjklmnprtvw")
        self.clock = datetime.now(UTC) - timedelta(days=5)
        for each in (user, other):
            each.set("sync.journal", "true")

    def word(self, talk, state):
        state.add(word := next(self.words))
        self.said_in[talk.session].append(word)
        return word

    def turn(self, talk, state):
        def word():
            return self.word(talk, state)

        talk.ask(f"Please make the ledger handle {word()} accounts.")
        kind = self.dice.choice(["talk", "fix", "plan", "choice", "report"])
        if kind == "fix":
            talk.say(f"The rounding of {word()} looks suspicious to me.")
            talk.run("pytest", f"Exit code 1\nValueError: bad {word()} total", failed=True)
            talk.edit("shop/ledger.py", "old", f"line = {len(self.visible)}").run("pytest")
            talk.run(f"make {word()}").run(f'git commit -m "Handle {word()} totals"')
        elif kind == "plan":
            talk.tool(
                "ExitPlanMode", plan=f"# Split the {word()} ledger\nIt moves to its own table."
            )
        elif kind == "choice":
            talk.tool("AskUserQuestion", f'"Which table?"="the {word()} one". Go on.', questions=[])
        elif kind == "report":
            talk.tool("Agent", f"The subagent found {word()} rows in the ledger.", prompt="Look")
        talk.say(f"The ledger now keeps {word()} balances apart, because they are settled daily.")

    def new_talk(self, start):
        self.talks.append(talk := self.user.conversation(f"talk-{len(self.said_in)}", start=start))
        self.said_in[talk.session] = []
        return talk

    def capture(self):
        self.clock += timedelta(hours=2)
        is_new = not self.talks or self.dice.random() < 0.4
        talk = self.new_talk(self.clock) if is_new else self.dice.choice(self.talks)
        self.turn(talk, self.visible)
        self.user.run("capture", talk.path)

    def fork(self):
        original, self.has_forked = self.dice.choice(self.talks), True
        self.clock += timedelta(hours=2)
        fork = self.new_talk(self.clock)
        fork.path.write_text(original.path.read_text().replace(original.session, fork.session))
        fork.last = original.last
        self.said_in[fork.session] += self.said_in[original.session]
        self.turn(fork, self.visible)
        self.user.run("capture", fork.path)

    def compact(self):
        talk = self.dice.choice(self.talks)
        self.user.end_turn(talk, "PreCompact")
        self.check_output(self.user.told("session_start", session=talk.session, source="compact"))
        talk.compact(
            f"So far the ledger has come to handle {', '.join(self.said_in[talk.session])}."
        )
        self.user.run("capture", talk.path)

    def pause(self):
        self.user.run("pause")
        talk = self.new_talk(datetime.now(UTC))
        self.turn(talk, self.erased)
        self.talks.pop()
        self.user.end_turn(talk)
        self.user.run("resume")

    def passage_with(self, word, user=None):
        found = (user or self.user).json("search", "--journal", word)
        return next(
            (each for each in found if word in each["text"] and "So far" not in each["text"]), None
        )

    def pick(self):
        word = self.dice.choice(sorted(self.visible))
        return word, self.passage_with(word)

    def forget(self):
        word, passage = self.pick()
        self.user.run("forget", passage["id"])
        self.visible.remove(word)
        self.hidden[word] = passage["id"]

    def correct(self):
        word, passage = self.pick()
        self.user.run(
            "supersede", passage["id"], self.user.remember("That was a mistake about the books")
        )
        self.visible.remove(word)
        self.hidden[word] = passage["id"]

    def restore(self):
        if self.hidden:
            word = self.dice.choice(sorted(self.hidden))
            self.user.run("restore", self.hidden.pop(word))
            self.visible.add(word)

    def purge(self):
        word, passage = self.pick()
        if self.dice.random() < 0.7:
            chosen, words = passage["id"], {word}
        else:
            chosen = passage["conversation"]
            own = """SELECT text FROM passages JOIN turns ON turns.key = turn JOIN conversations AS c
                ON c.key = conversation WHERE c.id = ? AND kind != 'summary'"""
            text = " ".join(each for (each,) in self.user.sql(own, chosen))
            words = {each for each in (*self.visible, *self.hidden) if each in text}
            # What it says from now on is dated before the purge, and so would be left out.
            self.talks = [each for each in self.talks if each.session != chosen]
        self.user.run("purge", chosen)
        self.visible -= words
        self.hidden = {each: name for each, name in self.hidden.items() if each not in words}
        self.erased |= words

    def reset(self):
        while self.hidden:
            self.restore()
        self.sync()
        self.user.run("reset", "--yes")
        if self.has_forked:
            # A turn that two transcripts hold belongs to whichever is read first. The remote knows which.
            self.sync()
        self.user.run("backfill", "--yes")

    def sync(self):
        for each in (self.user, self.other, self.user):
            each.run("sync", "--remote", self.remote)
        for word in self.erased:
            assert self.other.holders_of(word) + self.user.holders_of(word, self.remote) == []

    def check_output(self, told):
        assert [word for word in (*self.erased, *self.hidden) if word in told] == [], told

    def check(self, step):
        self.user.settle()
        assert {word: files for word in self.erased if (files := self.user.holders_of(word))} == {}
        session, asked = f"window-{step}", " ".join(sorted(self.erased | set(self.hidden))[-4:])
        self.check_output(self.user.told("session_start", session=session))
        self.check_output(
            self.user.prompt(f"How does the ledger handle {asked} accounts?", session=session)
        )
        read = {
            "tool_name": "Read",
            "tool_input": {"file_path": f"{self.user.project}/shop/ledger.py"},
        }
        self.check_output(self.user.told("pre_read", session=session, **read))
        self.check_output(json.dumps(self.user.json("list")))
        exported = self.user.run("export", "--journal", "--format", "jsonl").stdout
        assert [word for word in self.visible if word not in exported] == []


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.e2e) for n in (1, 2, 3))])
def test_an_erased_word_is_nowhere_and_every_other_is_found(user, new_user, seed):
    world = World(user, new_user(), seed)
    actions = {"capture": 5, "fork": 1, "compact": 2, "pause": 1, "forget": 2, "correct": 2}
    actions |= {"restore": 2, "purge": 4, "reset": 1, "sync": 2}
    for step in range(STEPS):
        (name,) = world.dice.choices(list(actions), list(actions.values()))
        name = name if world.talks and len(world.visible) > 2 else "capture"
        print(step, name)
        getattr(world, name)()
        world.check(step)
    world.sync()
    assert world.erased and world.visible
    for device in (user, world.other):
        assert [word for word in world.visible if not world.passage_with(word, device)] == []
