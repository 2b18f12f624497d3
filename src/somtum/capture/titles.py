"""Choosing the sentence that names a memory."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from somtum.core.records.memory import TITLE_UNITS
from somtum.core.records.redacted_turn import RedactedTurn
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.core.text.stemmer import rare_terms, topic_terms
from somtum.turns import shell_commands

_FOLDERS = re.compile(r"(?<!\S)@?(?:[\w.-]+/){2,}(?=[\w-]+\.\w)|(?<!\S)@(?=\S+\.)")
_CLAUSE_END = re.compile(r"[,;:] | [-—–] | \(| (?:so that|because|which|while|where|by|and|but) ")
_COMMIT_TYPE = re.compile(r"^[a-z]+(?:\([^)]*\))?!?: ")
_RUN_UP = frozenset(("no", "nope", "actually", "and", "also", "oh"))
_AFTER_A_RUN_UP = frozenset("- — always never don't don’t do only use from please i we you".split())
_ABOUT_THE_TALK = frozenset(("i", "you", "your", "however", "but", "or", "and"))
_SENTENCES_TRIED = 4


def _fitted(sentence: str) -> str:
    sentence = _FOLDERS.sub("", sentence[:400].replace("`", ""))
    sentence = prose.capitalised(sentence.lstrip(")], ").rstrip(".:!。： "))
    if strings.units(sentence) > TITLE_UNITS:
        # A whole first clause reads better than a sentence cut short.
        ends = _CLAUSE_END.finditer(sentence[: TITLE_UNITS + 2])
        clauses = [sentence[: end.start()] for end in ends if end.start() >= 40]
        whole = [clause for clause in clauses if clause.count("(") == clause.count(")")]
        sentence = whole[-1].rstrip(",") if whole else sentence
    return strings.shorten(sentence, TITLE_UNITS)


def _is_opaque(word: str) -> bool:
    """A hash, a long number, a link or code: exact, and meaningless at a glance."""
    return sum(map(str.isdigit, word)) > 3 or "://" in word or word in ("=", "=>", "{", "}")


def _worth(title: str, recurring: set[str]) -> float:
    """How much it tells someone who was not there: by its rare words, above all those that recur in the turn."""
    terms, words = rare_terms(title), title.lower().split()
    # A word of a script without spaces gives several terms.
    scale = 1 if title.isascii() else 0.6
    specific = min(scale * len(terms), 3) + min(scale * len(terms & recurring), 2)
    vague = 2 * intent.leans_on_conversation(title) + 1.5 * (words[0] in _ABOUT_THE_TALK)
    return specific - vague - title.endswith("…") - 3 * any(map(_is_opaque, words))


def _recurring(turn: RedactedTurn) -> set[str]:
    said = [*(ask.text[:1_000] for ask in turn.asks), *turn.answer[:2_000].split("\n")]
    said.append(" ".join(step.target.rpartition("/")[2] for step in turn.changes))
    times = Counter(term for each in said for term in rare_terms(each))
    return {term for term in times if times[term] > 1}


def _written_as_titles(turn: RedactedTurn, opens_conversation: bool) -> Iterator[tuple[str, float]]:
    """A commit's subject, a plan's heading, and the client's title for the conversation."""
    for message in turn.said("commit")[-1:]:
        yield _COMMIT_TYPE.sub("", message.partition("\n")[0]), 5
    for plan in turn.said("plan")[-1:]:
        if plan.startswith("#"):
            yield plan.partition("\n")[0].lstrip("# ").rpartition("Plan: ")[2], 4.5
    if opens_conversation and turn.title:
        title = turn.title if " " in turn.title else turn.title.replace("-", " ")
        # A title that was given later may be about later work.
        if len(topic_terms(title) & topic_terms(f"{turn.asks[0].text} {turn.answer}")) > 1:
            yield title, 1


def _from_answer(answer: str, is_work: bool) -> Iterator[tuple[str, float]]:
    # A row of a table, an item of a list or a quotation does not speak for the answer.
    lines = (
        line for line in answer.split("\n") if not line.lstrip().startswith(("|", "- ", "* ", ">"))
    )
    for at, statement in enumerate(islice(prose.statements("\n".join(lines)), _SENTENCES_TRIED)):
        is_fragment = statement[0] == '"' or (statement.isascii() and statement[-1] not in ".!:")
        tells_a_deed = is_work and statement.partition(" ")[0].endswith("ed")
        yield statement, 1.5 * tells_a_deed - 2 * is_fragment - 0.6 * at


def _from_ask(ask: str, is_work: bool) -> Iterator[tuple[str, float]]:
    """An order names the work, and a question its answer."""
    rules = intent.directives(ask)
    for at, request in enumerate(prose.requests(ask)[:_SENTENCES_TRIED]):
        if not any(request[1:] in rule for rule in rules):
            is_question = intent.is_question(request.rstrip("?"))
            title = request.rstrip("? ") if is_work and not is_question else request
            yield title, (-1 if is_work else 1) * is_question - 0.4 * at


def choose(turn: RedactedTurn, opens_conversation: bool = False, with_ask: bool = True) -> str:
    """What best says what was done or learned; "" if nothing says anything."""
    is_work, recurring = bool(turn.changes), _recurring(turn)
    candidates = [
        *_written_as_titles(turn, opens_conversation),
        *_from_answer(turn.answer, is_work),
        *(_from_ask(turn.asks[0].text, is_work) if with_ask else ()),
    ]
    fitted = {_fitted(sentence): bonus for sentence, bonus in candidates}
    telling = filter(tokenizer.topic_words, fitted)
    return max(telling, key=lambda title: _worth(title, recurring) + fitted[title], default="")


def of_rule(rule: str) -> str:
    words = rule.split()
    while len(words) > 1 and words[0].lower().strip(",.!:—-") in {"", *_RUN_UP}:
        # "No" is a run-up to what is a rule without it, but in "no emojis" it is the point.
        if words[0].lower() == "no" and words[1].lower() not in _AFTER_A_RUN_UP:
            break
        del words[0]
    return _fitted(" ".join(words))


def of_detour(recovery: shell_commands.Recovery) -> str:
    """Empty where the two commands are too long for a title."""
    worked, failed = (
        shell_commands.bare(step.target) for step in (recovery.success, recovery.failure)
    )
    title = f"Run {worked}, not {failed}"
    return title if len(title) <= TITLE_UNITS and "\n" not in title else ""


def of_dead_end(tried: str) -> str:
    """A request may open with the trouble that led to the approach."""
    requests = prose.requests(tried) or (tried,)
    approach = next((each for each in requests if each.startswith(("Try", "ลอง"))), requests[0])
    return strings.shorten(f"Dead end: {_fitted(approach).removeprefix('Try ')}", TITLE_UNITS)


def about(title: str, name: str) -> str:
    """Name the subject of a title such as "What are its risks?"."""
    subject = f" ({name[:40]})"
    return strings.shorten(title, TITLE_UNITS - strings.units(subject)) + subject
