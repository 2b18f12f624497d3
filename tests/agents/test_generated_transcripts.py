"""Seeded conversations in each agent's format, read in random parts: every turn once, and whole."""

import random

import pytest
from support import cursor
from support.agents import Rollout
from support.copilot import Events
from support.gemini import Chat
from support.opencode import Talk

WORDS = "cart refund ส้มตำ größe 価格 ledger `quota` it's a&b <b> 100% \\n naïve 🙂 queue".split()


class CursorTalk:
    def __init__(self, user):
        self.user, self.minute = user, 0

    def ask(self, text):
        self.minute += 1
        time = f"Sunday, Mar 1, 2026, 5:{self.minute:02} PM (UTC+7)"
        cursor.transcript(self.user, cursor.asked(text, time))

    def say(self, text):
        cursor.transcript(self.user, cursor.said(text))

    def run(self, command, _output):
        cursor.transcript(self.user, cursor.called("Shell", {"command": command}))


WRITERS = {
    "claude-code": lambda user: user.conversation(),
    "codex": Rollout,
    "copilot": Events,
    "gemini": Chat,
    "opencode": Talk,
    "cursor": CursorTalk,
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("agent", WRITERS)
def test_each_turn_is_stored_once_under_its_speaker(user, agent, seed):
    chance, talk, expected = random.Random(seed), WRITERS[agent](user), []

    def sentence(mark):
        return f"About {mark} " + " ".join(chance.choices(WORDS, k=chance.randint(3, 25))) + "."

    def perhaps_read():
        if chance.random() < 0.2:
            user.run("backfill")

    for number in range(chance.randint(2, 7)):
        talk.ask(ask := sentence(f"ask{number}"))
        perhaps_read()
        for step in range(chance.randint(0, 3)):
            talk.run(f"make part{number}x{step}", sentence("output"))
            perhaps_read()
        talk.say(answer := sentence(f"answer{number}"))
        perhaps_read()
        expected += [("prompt", ask), ("prose", answer)]
    user.run("backfill")

    said = user.sql(
        """SELECT kind, text FROM passages JOIN turns ON turns.key = turn
        WHERE kind != 'command' ORDER BY turns.created_at, place"""
    )
    assert said == expected and user.sql("SELECT count(*) * 2 FROM turns") == [(len(expected),)]
    assert not user.holders_of("About output")
