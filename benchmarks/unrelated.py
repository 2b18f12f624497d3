"""A long history on other subjects: conversations made from the public retrieval sets."""

import random
import re
import textwrap
import uuid
from datetime import UTC, datetime, timedelta
from itertools import cycle

from common import rows, shared
from support.conversation import Conversation

SETS = ("swe-fixes", "bug-duplicates", "locomo")
TURNS_IN_A_CONVERSATION, PARAGRAPHS = 25, 4


def transcript_folder(home, project):
    return home / ".claude/projects" / re.sub(r"[^A-Za-z0-9]", "-", str(project))


def write_transcripts(home, project, turns):
    """Each turn gives a prompt and four paragraphs: five passages, and mostly a memory."""
    chance = random.Random(0)
    items = [each for name in SETS for each in rows(shared("recall", name, "memories.jsonl"))]
    start = datetime(2025, 1, 1, tzinfo=UTC)
    for number, at in zip(range(turns), cycle(range(len(items)))):
        if number % TURNS_IN_A_CONVERSATION == 0:
            session = str(uuid.UUID(int=chance.getrandbits(128)))
            path = transcript_folder(home, project) / f"{session}.jsonl"
            started = start + timedelta(days=365 * number / turns)
            talk = Conversation(path, project, session=session, start=started)
        nearby = items[max(at - 20, 0) : at + 20]
        said = [items[at], *chance.sample(nearby, len(nearby))]
        text = " ".join(f"{each['title']}. {each['body'][:500]}" for each in said)
        paragraphs = textwrap.wrap(re.sub(r"[`#~]", "", text[:2_000]), 260)[:PARAGRAPHS]
        talk.ask(f"What is behind this: {items[at]['title']}?").say("\n\n".join(paragraphs))
