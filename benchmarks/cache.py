"""Wrong hits and hit rate of the prompt cache: `python benchmarks/cache.py`.

All questions are cached at once by the Stop hook. Each pair is then sent to a real server.
"""

import json
from collections import Counter
from pathlib import Path

from common import SOMTUM, somtum, table, throw_away_home
from support.conversation import Conversation
from support.mcp_client import McpClient
from support.user import wait_for_worker


def main():
    lines = Path(__file__).with_name("cache_pairs.txt").read_text(encoding="utf-8").splitlines()
    rows = [(line[0], line[2:]) for line in lines if line[0] != "#"]
    with throw_away_home() as home:
        project = home / "shop"
        project.mkdir()
        somtum(project, "reindex")
        for number, (mark, question) in enumerate(rows):
            if mark == "Q":
                talk = (
                    Conversation(home / f"{number}.jsonl", project)
                    .ask(question)
                    .say(f"ANSWER TO {question}.")
                )
                stop = {
                    "hook_event_name": "Stop",
                    "cwd": str(project),
                    "transcript_path": str(talk.path),
                }
                somtum(project, "hook", "post_session", input=json.dumps(stop).encode())
        wait_for_worker(home / ".somtum")
        asked, hits = Counter(), Counter()
        with McpClient([SOMTUM, "mcp"], project) as server:
            server.wait_for_model()
            for number, (mark, prompt) in enumerate(rows):
                key = "English" if prompt.isascii() else "Thai", mark
                asked[key] += 1
                hit = "[somtum-cache]" in server.told(
                    "pre_prompt", session=str(number), prompt=prompt
                )
                hits[key] += hit
                if hit and mark == "!":
                    print("Wrong hit:", prompt)
    table(
        ["", "Hits on the same prompt", "Hits on rewordings", "Wrong hits on near misses"],
        [
            [language, *(f"{hits[language, mark]} of {asked[language, mark]}" for mark in "Q=!")]
            for language in ("English", "Thai")
        ],
    )


if __name__ == "__main__":
    main()
