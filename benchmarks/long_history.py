"""A project with a long history, made by capture: real texts, edits to its files, and branches."""

import random
import re
import uuid
from contextlib import closing
from datetime import UTC, datetime, timedelta

import numpy as np
from common import rows, shared, somtum
from support.conversation import Conversation
from support.user import User, wait_for_worker
from unrelated import PARAGRAPHS, SETS, TURNS_IN_A_CONVERSATION, transcript_folder

from somtum.core.project import locate
from somtum.recall.embedding import download, embedder, model_files
from somtum.recall.embedding.onnx_model import Model
from somtum.store.index.vectors import CORPORA
from somtum.store.workspace import ProjectView

FILES, BRANCHES = 300, 12
# What makes each use of a text a turn of its own.
MARK = re.compile(r" ?\bref\d+\w*|src/module_\d+\.py")
EMBEDDED_CHARACTERS, NOISE = 90, 0.01


def source(number):
    return "".join(
        f"def handler_{number}_{line}(request):\n    return respond({line}, request)\n"
        for line in range(150)
    )


def make_repository(folder):
    """Half of its branches are merged."""
    user = User(folder, remote=None)
    user.commit(**{f"src/module_{number}.py": source(number) for number in range(FILES)})
    for number in range(BRANCHES):
        user.git("checkout", "-qb", f"topic-{number}")
        user.commit(**{f"src/topic_{number}.py": source(FILES + number)})
        user.git("checkout", "-q", "main")
        if number % 2:
            user.git("merge", "-q", "--no-edit", f"topic-{number}")


def subjects():
    """For each text of the retrieval sets, a prompt and four paragraphs."""
    items = [each for name in SETS for each in rows(shared("recall", name, "memories.jsonl"))]
    for at, item in enumerate(items):
        following = (items[(at + step) % len(items)] for step in range(20))
        text = " ".join(f"{each['title']}. {each['body'][:500]}" for each in following)
        plain = " ".join(re.sub(r"[`#~]", "", text[:2_000]).split())
        paragraphs = re.findall(r"(.{1,250})(?: |$)", plain)[:PARAGRAPHS]
        yield f"Please deal with this: {item['title']}", paragraphs


def write_transcripts(home, project, turns):
    """Each turn edits a file and gives five passages. A quarter of the conversations are on a branch."""
    chance, texts = random.Random(0), list(subjects())
    start = datetime(2025, 1, 1, tzinfo=UTC)
    for number in range(turns):
        if number % TURNS_IN_A_CONVERSATION == 0:
            session = str(uuid.UUID(int=chance.getrandbits(128)))
            branch = f"topic-{chance.randrange(BRANCHES)}" if chance.random() < 0.25 else "main"
            talk = Conversation(
                transcript_folder(home, project) / f"{session}.jsonl",
                project,
                session=session,
                branch=branch,
                start=start + timedelta(days=365 * number / turns),
            )
        prompt, paragraphs = texts[number % len(texts)]
        file = chance.randrange(FILES)
        talk.ask(f"{prompt} ref{number}")
        line = f"def handler_{file}_{chance.randrange(150)}(request):"
        talk.edit(f"src/module_{file}.py", f"def old_{number}(request):", line)
        talk.say(
            "\n\n".join(f"ref{number}{'abcd'[at]} {each}" for at, each in enumerate(paragraphs))
        )


class RepeatingModel(Model):
    """Embedding 600,000 texts takes hours. So a text gets the vector of its first words, with noise."""

    seen = {}
    chance = np.random.default_rng(0)

    def embed(self, text):
        start = MARK.sub("", text)[:EMBEDDED_CHARACTERS]
        if start not in self.seen:
            self.seen[start] = super().embed(start)
        vector = self.seen[start]
        vector = vector + self.chance.normal(0, NOISE, len(vector)).astype(np.float32)
        return vector / np.linalg.norm(vector)


def embed(project):
    download.obtain(model_files.DEFAULT_MODEL)
    model = RepeatingModel(model_files.files_of(model_files.DEFAULT_MODEL))
    with closing(ProjectView(locate(str(project)))) as view:
        for corpus in CORPORA:
            embedder.embed_lacking(view.ready_store(), corpus, model)


def prepare(home, turns):
    """The project's folder. A kept one is used again."""
    project = home / str(turns) / "shop"
    if not project.exists():
        make_repository(project.parent)
        write_transcripts(home, project, turns)
        somtum(project, "config", "set", "retrieval.embeddings.enabled", "false")
        somtum(project, "backfill")
        wait_for_worker(home / ".somtum", 3_600)
        embed(project)
        somtum(project, "config", "set", "retrieval.embeddings.enabled", "true")
    return project
