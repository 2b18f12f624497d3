"""Random work on several devices, with a record of what must be left of it in the end."""

from dataclasses import dataclass, field

from somtum.agents.registry import open_transcript
from somtum.app import memories
from somtum.app.correcting import erasure, forgetting
from somtum.app.ingest.pipeline import Pipeline
from somtum.store import memory_reader
from somtum.store.journal import passages, turns


@dataclass
class Turn:
    session: str
    prompt: str
    # What the agent said between its steps, which no memory quotes.
    remarks: list = field(default_factory=list)
    answers: list = field(default_factory=list)
    is_purged: bool = False
    # Its conversation was purged on a device that had not seen it, so the clocks decide.
    may_be_purged: bool = False

    @property
    def texts(self):
        return [self.prompt, *self.remarks, *self.answers]


class RandomWork:
    def __init__(self, user, chance):
        self.user, self.chance, self.count = user, chance, 0
        self.wordings, self.purged_memories = {}, set()
        self.talks, self.turns = [], []
        self.purged_remarks, self.forgotten, self.restored = set(), set(), set()

    def word(self):
        self.count += 1
        return f"text{self.count}x"

    def do(self, workspace):
        actions = {
            self.change_memory: 8,
            self.say: 6,
            self.read_again: 2,
            self.change_passage: 5,
            self.change_turn: 2,
            self.change_conversation: 1,
        }
        self.chance.choices(list(actions), list(actions.values()))[0](workspace)

    def change_memory(self, workspace):
        everything = memory_reader.newest(workspace.store, memory_reader.Filter("all"))
        stored = sorted((each for each in everything if each.id in self.wordings), key=_body)
        actions = ["add", "add", "edit", "edit", "edit", "forget", "restore", "pin", "purge"]
        action, text = self.chance.choice(actions) if stored else "add", self.word()
        memory = (
            memories.remember(workspace, text) if action == "add" else self.chance.choice(stored)
        )
        if action in ("add", "edit"):
            memories.edit(workspace, memory, body=text)
            self.wordings.setdefault(memory.id, set()).add(text)
        elif action == "pin":
            memories.change(workspace, memory, pinned=not memory.pinned)
        elif action == "purge":
            erasure.purge_one(workspace, memory)
            self.purged_memories.add(memory.id)
        else:
            getattr(memories, action)(workspace, memory)

    def say(self, workspace):
        """A new conversation, a new turn, or more of a turn that may have been sent already."""
        if not self.talks or self.chance.random() < 0.2:
            self.talks.append(talk := self.user.conversation(self.word()))
        else:
            talk = self.chance.choice(self.talks)
        its = [each for each in self.turns if each.session == talk.session]
        if not its or self.chance.random() < 0.6:
            its.append(Turn(talk.session, f"Rename {self.word()} to {self.word()}."))
            self.turns.append(its[-1])
            talk.ask(its[-1].prompt)
        for _ in range(2):
            its[-1].remarks.append(remark := f"Let me look at {self.word()}.")
            talk.say(remark).read("notes.txt")
        its[-1].answers.append(answer := f"Renamed {self.word()} in {self.word()}.")
        _capture(workspace, talk.edit(f"file{self.count}.py").say(answer))

    def read_again(self, workspace):
        if self.talks:
            _capture(workspace, self.chance.choice(self.talks))

    def _stored(self, store):
        """Each turn that this device has, with its row and its passages by text."""
        rows = {
            each.text: each
            for row in turns.changed_after(store, 0)
            for each in passages.of_turn(store, row, include_forgotten=True)
        }
        return [(turn, rows[turn.prompt].turn, rows) for turn in self.turns if turn.prompt in rows]

    def change_passage(self, workspace):
        found = [
            rows[text]
            for turn, _, rows in self._stored(workspace.store)
            for text in turn.remarks
            if text in rows
        ]
        action = self.chance.choice(["forget", "forget", "restore", "purge"])
        if action == "restore":
            found = [each for each in found if each.deleted_at]
        if found:
            _ACTIONS[action](workspace, passage := self.chance.choice(found))
            noted = {"forget": self.forgotten, "restore": self.restored}
            noted.get(action, self.purged_remarks).add(passage.text)

    def change_turn(self, workspace):
        if found := self._stored(workspace.store):
            turn, row, _ = self.chance.choice(found)
            action = self.chance.choice(list(_ACTIONS))
            if memory := memory_reader.get(workspace.store, row.id):
                _ACTIONS[action](workspace, memory)
                turn.is_purged |= action == "purge"

    def change_conversation(self, workspace):
        if not (found := self._stored(workspace.store)):
            return
        session, action = self.chance.choice(found)[0].session, self.chance.choice(list(_ACTIONS))
        _ACTIONS[action](workspace, turns.conversation(workspace.store, session))
        if action == "purge":
            self.talks = [each for each in self.talks if each.session != session]
            for turn in self.turns:
                turn.may_be_purged |= turn.session == session
            for turn, _, _ in found:
                turn.is_purged |= turn.session == session

    def purged_texts(self):
        return {
            *self.purged_remarks,
            *(text for turn in self.turns if turn.is_purged for text in turn.texts),
            *(text for name in self.purged_memories for text in self.wordings[name]),
        }

    def kept_passages(self):
        kept = (turn for turn in self.turns if not (turn.is_purged or turn.may_be_purged))
        return {text for turn in kept for text in turn.texts} - self.purged_remarks


_ACTIONS = {"forget": forgetting.forget, "restore": forgetting.restore, "purge": erasure.purge_one}


def _body(memory):
    return memory.body


def _capture(workspace, talk):
    pipeline = Pipeline(workspace)
    pipeline.capture(open_transcript(str(talk.path)))
    pipeline.finish()
