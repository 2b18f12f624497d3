"""Fit the gates' weights, and write them into the package: `python benchmarks/fit.py threads|notes`.

A gate learns from the best hit of each prompt: a right one to inject, or one where nothing is
needed. Its bias is then set so that it speaks on a chosen share of the prompts that need nothing.
"""

import json
import random
import sys
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import end_to_end
import numpy as np
import recall
from common import rows, shared, table, throw_away_home

from somtum.app.runtime import embeddings
from somtum.core.project import locate
from somtum.recall import candidates, gate, gate_features, prompt_recall
from somtum.recall.conversation_state import ConversationState
from somtum.recall.journal_corpus import Threads
from somtum.recall.ranking import rank
from somtum.recall.selection import Selection
from somtum.store.workspace import Workspace

# For each gate: its features, and the share of its reference prompts on which it may speak wrongly.
GATES = {
    "threads, meaning": (
        "coverage words_lead cosine_lead answer_cosine thread_size sentence_length",
        0.06,
    ),
    "threads, keywords": ("coverage words_lead thread_size sentence_length", 0.08),
    "across languages": ("cosine best_cosine prompt_length", 0.10),
    "notes, meaning": ("score best_scores cosine cosine_lead", 0.36),
    "notes, keywords": ("score prompt_length store_size", 0.36),
    "unspaced alphabets": ("score store_size", 0.33),
    "ideographs": ("coverage words_lead store_size", 0.28),
}
ONE_TRANSCRIPT = "one transcript"
FOLDS, QUIET_FOR_A_SMALL_STORE, NEEDS_OF_A_SET = 5, 30, 300


@dataclass
class Example:
    store: str
    # "need", "trap", "quiet", or "removed": a need whose right memory was taken out.
    kind: str
    # Of each hit that may open the gate.
    features: list[dict]
    is_right: bool = False
    transcript: str = ""


def thread_example(store, workspace, meaning, question):
    query = prompt_recall.query_for(workspace, question["prompt"])
    hits = rank(Threads(workspace.store), query, 10, meaning)
    features = [gate_features.of(query, hit, hits) for hit in hits[: gate.TRIED]]
    example = Example(store, question["kind"].removesuffix("-th"), features)
    if hits and "evidence" in question:
        near = [hit for hit in hits if hit.score >= gate.NEARLY_AS_GOOD * hits[0].score]
        selection = Selection(workspace, ConversationState(workspace.project, ""), query)
        example.is_right = end_to_end.holds(
            selection.inject(near, "").context, question["evidence"]
        )
    example.transcript = question.get("transcript") or ""
    return example


def thread_examples(home):
    """From all transcripts, and from each alone."""
    questions = rows(shared("end-to-end", "questions.jsonl"))
    thai = [each for each in questions if each["kind"].endswith("-th")]
    english = [each for each in questions if each not in thai]
    quiet = [each for each in english if each["kind"] == "quiet"]
    stores = [("project", {}, english)]
    stores.append(("thai", {"is_multilingual": True}, thai))
    for name in sorted({each.get("transcript") for each in english} - {None}):
        own = [each for each in english if each.get("transcript") == name]
        own += random.Random(name).sample(quiet, QUIET_FOR_A_SMALL_STORE)
        stores.append((name.removesuffix(".jsonl"), {"pattern": name}, own))
    for name, options, asked in stores:
        workspace = Workspace(locate(str(end_to_end.prepare(home, name, **options))))
        meaning = embeddings.load_meaning(workspace)
        gates = {"threads, meaning": meaning, "threads, keywords": None}
        for gate_name, its in ({"across languages": meaning} if name == "thai" else gates).items():
            for question in asked:
                label = ONE_TRANSCRIPT if "pattern" in options else name
                yield gate_name, thread_example(label, workspace, its, question)


def note_examples_of(label, store, gates, question):
    right = {store.ids.get(key) for key in question["relevant"]} - {None}

    def examples(kind):
        for gate_name, meaning in gates.items():
            query = prompt_recall.query_for(store.workspace, question["query"])
            hits = candidates.notes_for(store.workspace, query, meaning)
            tried = hits[: gate.TRIED]
            features = [gate_features.of(query, hit, hits) for hit in tried]
            yield gate_name, Example(label, kind, features, any(hit.id in right for hit in tried))

    yield from examples("need" if right else "quiet")
    if right and not label.startswith("5 of"):
        # Leaving out its hit would not do: a memory also decides which words are searched for.
        with store.without_the_answer(question):
            yield from examples("removed")


def note_examples(home):
    """From the retrieval sets, whole and as stores of five."""
    by_script = {
        "xquad-th": "unspaced alphabets",
        "xquad-zh": "ideographs",
        "jsquad-ja": "ideographs",
    }
    for name in recall.SETS:
        stores, asked = recall.load(home, name)
        needs = [pair for pair in asked if pair[1]["relevant"]]
        quiet = [pair for pair in asked if not pair[1]["relevant"]]
        sample = random.Random(0).sample(needs, min(len(needs), NEEDS_OF_A_SET))
        labelled = [(name, *pair) for pair in sample + quiet]
        if name not in ("bug-duplicates", "locomo"):
            small = recall.small_stores(home, name, stores, quiet or asked)
            small += [
                (store, question)
                for store in dict.fromkeys(store for store, _ in small)
                for _, question in needs
                if store.ids.keys() & set(question["relevant"])
            ]
            labelled += [(f"5 of {name}", *pair) for pair in small]
        for label, store, question in labelled:
            gates = {"notes, meaning": store.meaning, "notes, keywords": None}
            gates = {by_script[name]: None} if name in by_script else gates
            yield from note_examples_of(label, store, gates, question)


def logistic(values, labels):
    """Newton's method on standardised features, with a ridge of 1."""
    mean, spread = values.mean(axis=0), values.std(axis=0) + 1e-9
    design = np.c_[(values - mean) / spread, np.ones(len(values))]
    weights = np.zeros(design.shape[1])
    for _ in range(20):
        chance = 1 / (1 + np.exp(-design @ weights))
        curvature = (design.T * (chance * (1 - chance))) @ design + np.eye(len(weights))
        weights += np.linalg.solve(curvature, design.T @ (labels - chance) - weights)
    return weights[:-1] / spread


def odds(weights, example):
    return max((gate.log_odds(weights, each) for each in example.features), default=-np.inf)


def fitted(examples, names, wrong_share):
    """The first store's wrong prompts are the reference for the bias."""
    first = examples[0].store
    has_removed = any(each.kind == "removed" for each in examples)
    wrong = "removed" if has_removed else "quiet"
    reference = [each for each in examples if (each.store, each.kind) == (first, wrong)]
    taught = [each for each in examples if each.is_right or each.kind == "quiet"]
    taught = [each for each in taught + reference * has_removed if each.features]
    values = np.array([[each.features[0][name] for name in names] for each in taught])
    slopes = logistic(values, np.array([each.is_right for each in taught], float))
    weights = dict(zip(names, slopes.round(2).tolist(), strict=True), bias=0)
    ranked = sorted((odds(weights, each) for each in reference), reverse=True)
    allowed = max(int(wrong_share * len(ranked)), 1)
    weights["bias"] = -round((ranked[allowed - 1] + ranked[allowed]) / 2, 2)
    small = [each for each in examples if (each.store, each.kind) == (ONE_TRANSCRIPT, "quiet")]
    return with_newness(weights, small, wrong_share / 2) if small else weights


def with_newness(weights, quiet, wrong_share):
    """The most that a new store's odds can be raised before it speaks wrongly that often."""
    for newness in np.arange(3, 0, -0.05).round(2).tolist():
        raised = weights | {"store_newness": newness}
        if np.mean([odds(raised, each) > 0 for each in quiet]) <= wrong_share:
            return raised
    return weights


def cross_validated(examples, names, wrong_share):
    """Each example's odds, by weights that never saw its transcript. Other prompts are dealt round."""
    sizes = Counter(each.transcript for each in examples if each.transcript)
    fold_of = {name: at % FOLDS for at, (name, _) in enumerate(sizes.most_common())}
    seen, folds = Counter(), []
    for each in examples:
        seen[each.store, each.kind] += 1
        folds.append(fold_of.get(each.transcript, seen[each.store, each.kind] % FOLDS))
    weights = [
        fitted([e for e, f in zip(examples, folds, strict=True) if f != fold], names, wrong_share)
        for fold in range(FOLDS)
    ]
    return [odds(weights[fold], each) for each, fold in zip(examples, folds, strict=True)]


def shares(examples, all_odds, store, threshold=0):
    def share(kind):
        its = [
            value > threshold and (each.is_right or kind != "need")
            for each, value in zip(examples, all_odds, strict=True)
            if (each.store, each.kind) == (store, kind)
        ]
        return float(np.mean(its)) if its else ""

    return [share("need"), share("quiet"), share("removed")]


def main():
    source = {"threads": thread_examples, "notes": note_examples}[sys.argv[1]]
    by_gate = {}
    with throw_away_home() as home:
        for name, example in source(home):
            by_gate.setdefault(name, []).append(example)
    path = Path(gate.WEIGHTS_FILE)
    weights = json.loads(path.read_text()) if path.exists() else {}
    for name, examples in by_gate.items():
        names, wrong_share = GATES[name][0].split(), GATES[name][1]
        weights[name] = fitted(examples, names, wrong_share)
        held_out = cross_validated(examples, names, wrong_share)
        stores = list(dict.fromkeys(each.store for each in examples))
        lines = [[store, *shares(examples, held_out, store)] for store in stores]
        lines += [
            [
                f"{stores[0]}, log odds above {threshold}",
                *shares(examples, held_out, stores[0], threshold),
            ]
            for threshold in (-99, -2, -1, 1)
        ]
        table([f"{name} (cross-validated)", "told", "false", "speaks with it removed"], lines)
    path.write_text(json.dumps(weights, indent=2, sort_keys=True) + "\n")


if __name__ == "__main__":
    main()
