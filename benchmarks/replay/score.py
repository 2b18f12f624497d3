"""Score a replay against its labels: score.py ROWS LABELS [ROWS LABELS ...]"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import mean

from machine import holds


def figures(pairs: list[tuple[Path, Path]]) -> dict[str, float]:
    told, spoke, context = [], [], defaultdict(str)
    for rows, labelled in pairs:
        labels = {each["id"]: each for each in map(json.loads, labelled.read_text().splitlines())}
        for row in map(json.loads, rows.read_text().splitlines()):
            label = labels.pop(row["id"])
            context[row["conversation"]] += "\n".join(
                [row["start"], row["told"], *row["tools"]]
            ).strip()
            if label["kind"] == "need":
                told.append(holds(context[row["conversation"]], label["evidence"]))
            elif label["kind"] == "quiet":
                spoke.append(bool(row["told"]))
        assert not labels, f"{len(labels)} labelled turns were not replayed"
    return {
        "needs": len(told),
        "told": mean(told),
        "quiet": len(spoke),
        "false": mean(spoke),
        "characters a conversation": mean(map(len, context.values())),
    }


if __name__ == "__main__":
    paths = list(map(Path, sys.argv[1:]))
    print(
        ", ".join(
            f"{name} {value:.4g}"
            for name, value in figures(list(zip(paths[::2], paths[1::2], strict=True))).items()
        )
    )
