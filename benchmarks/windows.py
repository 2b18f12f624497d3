"""The memory of five open windows: `python benchmarks/windows.py [TURNS] [--multilingual]`.

Each window is a `somtum mcp` that has answered prompts by meaning. Their proportional set sizes are
summed, so a page that they share counts once. Only Linux reports that.
"""

import argparse
import json
import os
import random
import shutil
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from unittest import mock

import long_history
import psutil
from common import SOMTUM, rows, shared, somtum, table, throw_away_home
from support.mcp_client import McpClient
from support.measuring import cost
from support.user import wait_for_worker

from somtum.core.project import locate
from somtum.core.text.language import ENGLISH, language_of
from somtum.recall.embedding import download, model_files
from somtum.store.index.vectors import CORPORA
from somtum.store.workspace import ProjectView

WINDOWS, PROMPTS_EACH, PROMPTS_IN_A_CONVERSATION = 5, 40, 20
STEPS, HOOK_RUNS = 5, 20
# Memory is read between prompts, as a window waits for its user.
PAUSE_SECONDS = 1
FOREIGN_PROMPTS = (
    "ทำไมการทดสอบถึงล้มเหลวหลังจากอัปเกรดฐานข้อมูล",
    "Warum stürzt der Server beim Lesen der Konfiguration ab?",
    "¿Por qué falla la migración cuando la tabla está vacía?",
    "ログイン画面が表示されない原因を調べてください",
)


def english_prompts():
    queries = [
        query["query"]
        for name in ("swe-fixes", "bug-duplicates")
        for query in rows(shared("recall", name, "queries.jsonl"))
    ]
    return random.Random(0).sample(queries, len(queries))


def ask(server, prompts):
    for number, prompt in enumerate(prompts):
        if number % PROMPTS_IN_A_CONVERSATION == 0:
            session = f"window-{time.time_ns()}"
        server.hook("pre_prompt", session, prompt=prompt, prompt_id=str(number))


def memory_of(server):
    return psutil.Process(server.process.pid).memory_full_info()


@contextmanager
def window(project):
    with McpClient([SOMTUM, "mcp"], project) as server:
        server.wait_for_model()
        yield server


def five_windows(project, prompts, extra=()):
    """Their summed size, the largest private part, and the processor time that a start took."""
    with ExitStack() as stack:
        servers, starts = [], []
        for number in range(WINDOWS):
            servers.append(server := stack.enter_context(window(project)))
            starts.append(sum(psutil.Process(server.process.pid).cpu_times()[:2]))
            ask(server, [*prompts[number::WINDOWS][:PROMPTS_EACH], *extra])
        wait_for_worker(os.environ["SOMTUM_HOME"], 3_600)
        time.sleep(PAUSE_SECONDS)
        sizes = [memory_of(server) for server in servers]
    return [
        round(sum(each.pss for each in sizes) / 1e6),
        round(max(each.uss for each in sizes) / 1e6),
        f"{starts[-1]:.1f} s",
    ]


def growth(project, prompts, count):
    """One server's private memory, as it answers more and more prompts."""
    held, chance = [], random.Random(0)
    with window(project) as server:
        for _ in range(STEPS):
            ask(server, chance.choices(prompts, k=count // STEPS))
            time.sleep(PAUSE_SECONDS)
            held.append(round(memory_of(server).uss / 1e6))
    return held


def hook_peak(project, prompts):
    payloads = (
        json.dumps({"session_id": f"hook-{time.time_ns()}", "cwd": str(project), "prompt": prompt})
        for prompt in prompts[:HOOK_RUNS]
    )
    command = [SOMTUM, "hook", "pre_prompt"]
    return max(cost(command, input=payload.encode())[1] for payload in payloads)


def copy_english_vectors(store, corpus):
    """As the multilingual model's, whose making would take hours. Their values do not affect memory."""
    name, before = model_files.MULTILINGUAL_NAME, 2**62
    while docs := corpus.lacking(store, name, 10_000, before):
        vectors = dict.fromkeys(docs, b"")
        for doc, vector in corpus.of(store, model_files.DEFAULT_MODEL, docs):
            language = language_of(FOREIGN_PROMPTS[0]) if doc % 10 == 0 else ENGLISH
            vectors[doc] = vector + language.encode()
        with store.writing():
            corpus.save(store, name, vectors)
        before = docs[-1]


@contextmanager
def multilingual_copy(project):
    """A second home with both models, in which a tenth of the texts count as Thai."""
    download.obtain_multilingual()
    original, place = Path(os.environ["SOMTUM_HOME"]), locate(str(project))
    with (
        tempfile.TemporaryDirectory(dir=original.parent) as folder,
        mock.patch.dict(os.environ, SOMTUM_HOME=folder),
    ):
        for part in ("models", f"projects/{place.id}"):
            left_out = shutil.ignore_patterns("memories", "backups")
            shutil.copytree(original / part, Path(folder, part), ignore=left_out)
        with closing(ProjectView(place)) as view:
            for corpus in CORPORA:
                copy_english_vectors(view.ready_store(), corpus)
        somtum(project, "config", "set", "retrieval.embeddings.multilingual", "true")
        yield


def main(turns, multilingual, prompt_count):
    prompts = english_prompts()
    with throw_away_home() as home:
        project = long_history.prepare(home, turns)
        lines = [["English model", *five_windows(project, prompts)]]
        if multilingual:
            with multilingual_copy(project):
                lines.append(["Both models", *five_windows(project, prompts, FOREIGN_PROMPTS)])
        headings = "five windows, MB", "one's own part, MB", "processor time of a start"
        table([f"{turns:,} turns", *headings], lines)
        print(f"Command hook: {hook_peak(project, prompts):.0f} MB at most.")
        if prompt_count:
            held = ", ".join(map(str, growth(project, prompts, prompt_count)))
            print(f"One server alone, after each {prompt_count // STEPS:,} prompts: {held} MB.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("turns", type=int, nargs="?", default=10_000)
    parser.add_argument("--multilingual", action="store_true", help="also with both models")
    parser.add_argument("--prompts", type=int, default=2_000, help="to look for growth; 0 for none")
    given = parser.parse_args()
    main(given.turns, given.multilingual, given.prompts)
