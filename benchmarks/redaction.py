"""What redaction misses, and what it alters needlessly: `python benchmarks/redaction.py`.

The sets in `redaction_sets/` are made up, by a model that had not seen the rules. Work on the rules
with the development set; the held-out set only measures them, so its lines are never printed.
`--transcripts` also prints what is altered in the public transcripts.

A set has one case on each line, under `## Kind` headings. `⏎` is a line break, and `«…»` marks a
secret. `{{hex:32}}` and the like are filled in at random, so that no file holds a token that a
scanner would take for a real one.
"""

import random
import re
import string
import sys
import uuid
from collections import Counter
from pathlib import Path

from common import shared, table

from somtum.agents.registry import open_transcript
from somtum.core.text.redaction import Redactor

SETS = Path(__file__).with_name("redaction_sets")
ALNUM = string.ascii_letters + string.digits
ALPHABETS = {
    "alnum": ALNUM,
    "b64": ALNUM + "+/",
    "base32": string.ascii_uppercase + "234567",
    "digits": string.digits,
    "hex": "0123456789abcdef",
    "letters": string.ascii_letters,
    "lower": string.ascii_lowercase + string.digits,
    "symbols": ALNUM + "!@$%^&*()-_=+:",
    "upper": string.ascii_uppercase + string.digits,
    "url": ALNUM + "-_",
}
# A case is missed if this many characters in a row are left of any of its secrets.
TELLING_RUN = 6


def filled(template):
    generator = random.Random(template)

    def draw(match):
        return "".join(generator.choices(ALPHABETS[match[1]], k=int(match[2])))

    text = re.sub(r"\{\{(\w+):(\d+)\}\}", draw, template)
    text = text.replace("{{uuid}}", str(uuid.UUID(int=generator.getrandbits(128), version=4)))
    return text.replace("{{private}}", "PRIVATE").replace("⏎", "\n")


def cases(name):
    kind = ""
    for line in (SETS / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("## "):
            kind = line[3:]
        else:
            yield kind, filled(line)


def unmarked(case):
    return case.replace("«", "").replace("»", "")


def is_missed(case, result):
    context = re.sub(r"(?s)«.*?»", "\0", case)
    runs = (
        secret[start : start + TELLING_RUN]
        for secret in re.findall(r"(?s)«(.*?)»", case)
        for start in range(max(1, len(secret) - TELLING_RUN + 1))
    )
    return any(run in result and run not in context for run in runs)


def is_altered(case, result):
    return result != case


def measure(redact, name, is_wrong):
    total, wrong = 0, Counter()
    for kind, case in cases(name):
        total += 1
        if is_wrong(case, result := redact(unmarked(case))):
            wrong[kind] += 1
            if name.startswith("development"):
                print(f"{kind}: {case!r} -> {result!r}")
    return f"{wrong.total()} of {total} ({wrong.total() / total:.1%})"


def transcript_texts():
    """What was said, and the commands that were run."""
    for path in sorted(shared("transcripts").glob("*.jsonl")):
        for turn in open_transcript(str(path)).turns(0, {}):
            yield from (message.text for message in turn.messages if message.text)
            yield from (step.target for step in turn.steps if step.action == "command")


def measure_transcripts(redact):
    texts = list(transcript_texts())
    altered = [(text, result) for text in texts if (result := redact(text)) != text]
    lines = []
    for text, result in altered:
        kept = set(result.splitlines())
        lines += [line for line in text.splitlines() if line not in kept]
    if "--transcripts" in sys.argv:
        print(*(f"Altered: {line[:300]}" for line in lines), sep="\n")
    print(
        f"Public transcripts: {len(altered)} of {len(texts):,} messages and commands altered, "
        f"in {len(lines)} of {sum(len(text.splitlines()) for text in texts):,} lines."
    )


def main():
    redact = Redactor([])
    results = [
        [
            label,
            measure(redact, f"{name}_secrets", is_missed),
            measure(redact, f"{name}_ordinary", is_altered),
        ]
        for label, name in (("Development", "development"), ("Held out", "held_out"))
    ]
    print()
    table(["Set", "Secrets missed", "Ordinary lines altered"], results)
    measure_transcripts(redact)


if __name__ == "__main__":
    main()
