"""Taking out of a memory what a later turn of its conversation overtook. The rest of it stands.

No word of the later turn is copied, so forgetting that turn leaves nothing of it behind.
"""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache

from somtum.capture import causes, decisions, titles
from somtum.core import memory_parts
from somtum.core.memory import TITLE_UNITS, Memory
from somtum.core.redacted_turn import RedactedTurn
from somtum.core.text import pastes, prose, strings

TURNED_DOWN = "Turned down later: "

_OPEN = re.compile(
    r"(?i)\b(?:continues? on error|allowed to fail|expected to fail|non-blocking|not yet|for now"
    r"|(?:is|are|has|have)(?: not|n['’]t) (?:been )?\w+ yet|yet to be|remains? to be|left to do"
    r"|still (?:\w+ )?(?:fail|need|miss|lack|open|broken|to |a stub)\w*|remains? (?:open|broken|unfixed))"
    r"|ยังไม่(?:ได้|มี|ผ่าน|เสร็จ)"
)
_OPEN_LIST = re.compile(
    r"(?i)(?:next steps?|remaining|still to do|to-?do|left to do|open items|known issues"
    r"|ขั้นตอน(?:ต่อไป|ถัดไป))\b[^:]{0,20}: "
)
_NOT_DONE = re.compile(r"(?i)\b(?:not|never|cannot|unable|will|would|should|later)\b|n['’]t\b|ไม่")
_PROPOSES = re.compile(
    r"(?i)\b(?:recommend|suggest|propose|lean|I['’]d|I would|(?:you|we) (?:want|could|should|can)"
    r"|(?:could|would) work|(?:looks?|seems?) (?:\w+ )?(?:solid|good|promising|right|best|light\w*)"
    r"|(?:best|better|good|right) (?:fit|choice|option|way)|go with)\b|^use |แนะนำ|ควร"
)
_REJECTS = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<new>.*)\b(?:instead of|rather than) (?P<old>[^,;]+)",
        r"\brather (?P<new>.+) than (?P<old>[^,;]+)",
        r"\bprefer (?P<new>.+) (?:over|to) (?P<old>[^,;]+)",
        r"\b(?:use|go with) (?P<new>.+), not (?P<old>[^,;]+)",
        r"\b(?:replace|swap) (?P<old>.+?) (?:with|for) (?P<new>.+)",
        r"(?:\b(?:don['’]t|do not|won['’]t|let['’]s not) (?:want to use|want|use|go with)"
        r"|^(?:forget(?: about)?|scrap|ditch)|ไม่เอา|ไม่ใช้) (?P<old>[^,;]+)(?P<new>)",
        r"ใช้(?P<new>.+)แทน(?P<old>.+)",
    )
)
_END_OF_SUBJECT = re.compile(r"(?i) (?:because|since|for|in|on|when|so|after all)\b|เพราะ")
_CLAUSE_END = re.compile(r"(?<=[.!?;。]) +")
_FILLER = "add implement make use run test fix need code file work"
_REPORTS = ("Answer", "Outcome")


def _clauses(text: str) -> Iterator[tuple[str, str]]:
    """Each clause, with the label of the list of open work that it is in."""
    label = ""
    for clause in _CLAUSE_END.split(text):
        if opening := _OPEN_LIST.match(clause):
            label, clause = opening[0], clause[opening.end() :]
        yield label, clause
        label = label if clause.endswith(";") else ""


def _without(text: str, is_overtaken: Callable[[str, str], bool]) -> str:
    kept, last_label = [], ""
    for label, clause in _clauses(text):
        if not is_overtaken(label, clause):
            kept.append(clause if label == last_label else label + clause)
            last_label = label
    return " ".join(kept).rstrip(";")


def _amended(memory: Memory, is_overtaken: Callable[[str, str], bool], later: str = "") -> Memory:
    parts = memory_parts.parse(memory.body)
    for label in parts.keys() & _REPORTS:
        parts[label] = _without(parts[label], is_overtaken)
    parts["Later"] = prose.joined(filter(None, [parts.get("Later"), later]), 300)
    return memory.replace(body=memory_parts.render(parts))


def _report(body: str) -> list[tuple[str, str]]:
    parts = memory_parts.parse(body)
    return [each for label in _REPORTS if label in parts for each in _clauses(parts[label])]


def _marked(memory: Memory) -> Memory:
    title = TURNED_DOWN + memory.title.removeprefix(TURNED_DOWN)
    return memory.replace(title=strings.shorten(title, TITLE_UNITS))


@lru_cache(maxsize=64)
def reports_open_work(body: str) -> bool:
    """Each turn asks this of the same few memories before it."""
    return any(label or _OPEN.search(clause) for label, clause in _report(body))


def work_done(turn: RedactedTurn) -> list[set[str]]:
    """The terms of each sentence in which the turn reports what it did."""
    if not turn.changes or causes.left_failing(turn):
        return []
    return [
        decisions.terms(clause)
        for label, clause in _clauses(prose.gist(turn.answer, 1500))
        if not (label or _OPEN.search(clause) or _NOT_DONE.search(clause))
    ]


def after_work(memory: Memory, done: list[set[str]]) -> Memory:
    """Without what it reported as open, and a later turn did."""

    def is_done(label: str, clause: str) -> bool:
        if not (label or _OPEN.search(clause)):
            return False
        subject = decisions.terms(_OPEN.sub(" ", clause)) - decisions.terms(_FILLER)
        return bool(subject) and any(len(subject & each) >= min(2, len(subject)) for each in done)

    if not any(is_done(*each) for each in _report(memory.body)):
        return memory
    amended = _amended(memory, is_done)
    if not _report(amended.body):
        amended = _amended(amended, is_done, "What this left open was done.")
    asked = memory_parts.parse(memory.body).get("Asked")
    return (
        amended.replace(title=titles.of_rule(asked))
        if asked and is_done("", memory.title)
        else amended
    )


def rejections(turn: RedactedTurn) -> list[tuple[set[str], set[str]]]:
    """The terms of each thing that the user turned down, and of what they wanted in its place."""
    found = []
    for ask in () if turn.secondhand else turn.asks:
        for sentence in prose.sentences(pastes.typed_lines(ask.text[:2000])):
            matches = (pattern.search(sentence[:400]) for pattern in _REJECTS)
            if not sentence.endswith("?") and (match := next(filter(None, matches), None)):
                old = decisions.terms(_END_OF_SUBJECT.split(match["old"])[0])
                found.append((old, decisions.terms(match["new"]) - old))
    return found


def after_rejection(memory: Memory, old: set[str], new: set[str]) -> Memory:
    """Without its proposal of what the user then turned down."""

    def proposes_it(_label: str, clause: str) -> bool:
        said = decisions.terms(clause)
        is_about_it = bool(old) and len(old & said) >= min(2, len(old))
        was_for_the_new = 2 * len(new & said) > len(new)
        return is_about_it and not was_for_the_new and bool(_PROPOSES.search(clause))

    proposal = next(
        (clause for label, clause in _report(memory.body) if proposes_it(label, clause)), ""
    )
    if not proposal:
        return memory
    words = (word.strip(".,;:!`\"'()") for word in proposal.split())
    named = " ".join(strings.distinct(word for word in words if decisions.terms(word) & old))
    amended = _amended(memory, proposes_it, f"The user turned down {named}.")
    return _marked(amended) if proposes_it("", memory.title) else amended


def after_objection(memory: Memory, objection: str, proposed: bool) -> Memory:
    """Without the part of a long answer that the user objected to."""
    later = (
        "The user turned down the agent's proposal."
        if proposed
        else "A part of this was corrected."
    )
    disputed = decisions.terms(objection)
    if later in memory.body:
        return memory

    def is_disputed(_label: str, clause: str) -> bool:
        return len(disputed & decisions.terms(clause)) > 1 or bool(
            proposed and _PROPOSES.search(clause)
        )

    if proposed and _PROPOSES.search(memory.title):
        # The memory is of the proposal alone. What else the turn found is in its passages.
        return _marked(_amended(memory, lambda _label, _clause: True, later))
    amended = _amended(memory, is_disputed, later)
    asked = memory_parts.parse(memory.body).get("Asked")
    return (
        amended.replace(title=titles.of_rule(asked))
        if asked and is_disputed("", memory.title)
        else amended
    )
