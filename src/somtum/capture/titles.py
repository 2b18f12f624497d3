"""Choosing the sentence that names a memory."""

import re
from itertools import islice

from somtum.core.memory import TITLE_UNITS
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.core.text.stopwords import COMMON_WORDS

_ABOUT_THE_TALK = re.compile(
    r"(?i)(?:i|you|your|we|looking at|looks like|based on|however|but|or|and|now|have a look|look at"
    r"|read|check|files? (?:changed|modified)|lately)\b"
)
# A label with its list, or a line of code.
_NOT_A_SENTENCE = re.compile(r"(?:[A-Z][\w-]* ){0,3}[A-Za-z][\w-]*: |\S+$|.*(?:[{};]$| = |=>)")
_DEED = re.compile(
    r"[A-Z][a-z]+ed\b|Built\b|Made\b|Wrote\b|The (?:issue|problem|bug|cause) (?:is|was)"
)
_CLAUSE_END = re.compile(r"[,;:] | [-—–] | \(| (?:so that|because|which|while|where|by|and|but) ")
# A hash, a long number or a deep path: exact, and meaningless at a glance.
_OPAQUE = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{5,}\b|://")


# How to go about a request, or what form to answer in, is not its subject.
_MANNER = re.compile(
    r"(?i)^(?:(?:have|take) a look at .{3,120}? and |list,? in \w+ bullet points,? |lately, )"
)
_POLITE_ORDER = re.compile(
    r"(?:Add|Fix|Make|Create|Write|Remove|Update|Reuse|Replace|Rename|Move) "
)


def _fitted(sentence: str) -> str:
    sentence = prose.capitalised(_MANNER.sub("", sentence.lstrip(")], ")))
    if _POLITE_ORDER.match(sentence):
        sentence = sentence.rstrip("? ")
    sentence = re.sub(
        r"(?<!\S)@?(?:[\w.-]+/){2,}(?=[\w-]+\.\w)|(?<!\S)@(?=\S+\.)",
        "",
        sentence[:400].replace("`", ""),
    )
    sentence = sentence.rstrip(".:!。： ").removesuffix(" including")
    if strings.units(sentence) > TITLE_UNITS:
        # A whole first clause reads better than a sentence cut short.
        ends = _CLAUSE_END.finditer(sentence[: TITLE_UNITS + 2])
        clauses = [
            sentence[: end.start()] for end in ends if end.start() >= (30 if end[0] == ": " else 45)
        ]
        whole = [clause for clause in clauses if clause.count("(") == clause.count(")")]
        sentence = whole[-1].rstrip(",") if whole else sentence
    return strings.shorten(sentence, TITLE_UNITS)


def _worth(title: str) -> float:
    """How much a title tells someone who was not there."""
    words = set(tokenizer.topic_words(title))
    scale = 1 if title.isascii() else 0.6
    specific = len(words - COMMON_WORDS) + 0.4 * len(words & COMMON_WORDS)
    vague = 2.5 * intent.leans_on_conversation(title.partition(". ")[0]) + 2 * bool(
        _ABOUT_THE_TALK.match(title)
    )
    vague += 2 * bool(title.isascii() and _NOT_A_SENTENCE.match(title)) + 2 * (title.count('"') % 2)
    return min(specific * scale, 4) - vague - title.endswith("…") - 3 * bool(_OPAQUE.search(title))


def of_rule(rule: str) -> str:
    return _fitted(
        prose.capitalised(re.sub(r"(?i)^(?:no|nope|actually|and|also|oh)\b[\s,.!:—-]+", "", rule))
        or rule
    )


def choose(ask: str, answer: str, *, favour_ask: float) -> str:
    """The best of the ask's and the answer's first sentences; "" if none says anything."""
    rules = {_fitted(rule) for rule in intent.directives(ask)}
    requests = list(prose.requests(ask)[:4])
    if (
        len(requests) > 1
        and len(requests[0] + requests[1]) < 75
        and intent.leans_on_conversation(requests[1])
    ):
        # "The export is slow. It times out." says more than either half.
        requests[0] = f"{requests[0]} {requests[1]}"
    candidates = [
        (_fitted(request), favour_ask - 0.4 * at + 0.5 * request.endswith("?"))
        for at, request in enumerate(requests)
    ] + [
        (_fitted(statement), 1.5 * bool(_DEED.match(statement)) - 0.6 * at - 1)
        for at, statement in enumerate(islice(prose.statements(answer), 4))
        if not re.fullmatch(r"`[^`]*`", statement)
    ]
    scored = [
        (_worth(title) + bonus, title)
        for title, bonus in candidates
        if tokenizer.topic_words(title) and title not in rules
    ]
    return max(scored, key=lambda each: each[0], default=(0, ""))[1]


def about(title: str, file: str) -> str:
    """Name the subject of a title such as "What are its risks?"."""
    subject = f" ({file.rpartition('/')[2][:40]})"
    return strings.shorten(title, TITLE_UNITS - strings.units(subject)) + subject
