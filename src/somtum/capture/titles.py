"""Choosing the sentence that names a memory."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import islice

from somtum.core.records.memory import TITLE_UNITS
from somtum.core.records.redacted_turn import RedactedTurn
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.core.text.stopwords import COMMON_WORDS
from somtum.turns import proposals, shell_commands

_ABOUT_THE_TALK = re.compile(
    r"(?i)(?:i|you|your|we|looking at|looks like|based on|however|but|or|and|now|have a look|look at"
    r"|read|check|files? (?:changed|modified)|lately)\b"
)
# A label with its list, or a line of code.
_NOT_A_SENTENCE = re.compile(r"(?:[A-Z][\w-]* ){0,3}[A-Za-z][\w-]*: |\S+$|.*(?:[{};]$| = |=>)")
_DEED = re.compile(
    r"[A-Z][a-z]+ed\b|Built\b|Made\b|Wrote\b|The (?:issue|problem|bug|cause) (?:is|was)"
)
_ONLY_LOOKS = re.compile(
    r"(?:Read|Check|Investigate|Look|Talk|Show|Write an? \w* ?(?:opinion|summary))\b"
)
_ONLY_STATUS = re.compile(r"(?i)^.{0,30}\b(?:is working|is set up|is ready|complete|done)\W*$")
_ASKS_TO_CHECK = re.compile(r"(?i)\b(?:can|could) you (?:check|look)\W*$")
_FILE_NAME = re.compile(r"\b[\w-]+\.(?:md|py|tsx?|go|rs|toml|ya?ml|json|sh|sql|ini)\b")
_COMMIT_TYPE = re.compile(r"^[a-z]+(?:\([^)]*\))?!?: ")
_CLAUSE_END = re.compile(r"[,;:] | [-—–] | \(| (?:so that|because|which|while|where|by|and|but) ")
# A hash, a long number or a deep path: exact, and meaningless at a glance.
_OPAQUE = re.compile(r"\b(?=[a-f-]*\d)[0-9a-f-]{5,}\b|://")


# How to go about a request, or what form to answer in, is not its subject.
_MANNER = re.compile(
    r"(?i)^(?:(?:have|take) a look at .{3,120}? and |list,? in \w+ bullet points,? |lately, "
    r"|(?:fixed|done): |i think (?:that )?|(?:and )?remember that |you['’]re looking at )"
)
_POLITE_ORDER = re.compile(
    r"(?:Add|Fix|Make|Create|Write|Remove|Update|Reuse|Replace|Rename|Move) "
)
_TRIES = re.compile(r"(?i)^(?:try(?: out| to)?\b|experiment with|ลอง) ?")
_AS_A_TRIAL = re.compile(r"(?i)(?: (?:on|in) a (?:new )?branch)?(?:,? and see)?[.!]?$")
_CHECKBOX = re.compile(r"\[[ xX]\] ")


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
        sentence = whole[-1].rstrip(",") if whole else re.sub(r" (?:the|an?)(?= )", "", sentence)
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
        prose.capitalised(
            re.sub(r"(?i)^(?:(?:no|nope|actually|and|also|oh)\b[\s,.!:—-]+)+", "", rule)
        )
        or rule
    )


def _best(candidates: Iterable[tuple[str, float]], besides: Collection[str] = ()) -> str:
    fitted = ((_fitted(sentence), bonus) for sentence, bonus in candidates)
    scored = [
        (_worth(title) + bonus, title)
        for title, bonus in fitted
        if tokenizer.topic_words(title) and title not in besides
    ]
    return max(scored, key=lambda each: each[0], default=(0, ""))[1]


def _written_by_model(turn: RedactedTurn, opens_conversation: bool) -> Iterator[tuple[str, float]]:
    """A commit's subject, a plan's heading, and the client's title for the conversation."""
    for message in turn.said("commit")[-1:]:
        yield _COMMIT_TYPE.sub("", message.partition("\n")[0]), 4
    for plan in turn.said("plan")[-1:]:
        if heading := re.match(r"#+ (?:(?:Implementation )?Plan\b\W*)?(.+)", plan):
            yield heading[1].replace("Fix: ", "Fix ", 1), 3.5
    if opens_conversation and turn.title:
        title = turn.title if " " in turn.title else turn.title.replace("-", " ")
        # A title that was given later may be about later work.
        if len(_topic(title) & _topic(f"{turn.asks[0].text} {turn.answer}")) > 1:
            yield title, 0.5


def _topic(text: str) -> set[str]:
    return set(tokenizer.topic_words(text))


def _from_answer(answer: str, asked: set[str], is_work: bool) -> Iterator[tuple[str, float]]:
    # One row of a table, such as one of the options, does not speak for the answer.
    without_tables = re.sub(r"(?m)^ *\|.*\| *$", "", answer)
    for at, statement in enumerate(islice(prose.statements(without_tables), 4)):
        if not (re.fullmatch(r"`[^`]*`", statement) or _CHECKBOX.match(statement)):
            # An answer that repeats its question's subject can be read without the question.
            on_topic = min(len(asked & _topic(_fitted(statement))), 2)
            is_deed = is_work and bool(_DEED.match(statement))
            # An item of a list, or a quotation, does not speak for the whole answer.
            is_fragment = statement[0] == '"' or (
                statement[-1] not in ".!:" and statement.isascii()
            )
            bonus = on_topic * (0.5 if is_work else 1.25) + (2 if is_deed else -2 * is_fragment)
            yield statement, bonus - 0.6 * at - 1 - 2 * bool(_ONLY_STATUS.search(statement))
    if upshot := prose.conclusion(answer):
        yield upshot, 1


def _from_proposal(turn: RedactedTurn) -> list[tuple[str, float]]:
    """After a plain go-ahead and a bare "Done", what was proposed is what was done."""
    if not (turn.changes and intent.is_assent(turn.reply)):
        return []
    proposed = proposals.recommendation(turn.proposal) or turn.proposal
    return [(each, -0.5) for each in islice(prose.statements(proposed), 1)]


def _favour(request: str, is_work: bool) -> float:
    """An order names the work, and a question its answer. "Read the docs" names neither."""
    if _ONLY_LOOKS.match(request) or _ASKS_TO_CHECK.search(request):
        return -1.5
    return (-1 if is_work else 1.5) * intent.is_question(request)


def choose(turn: RedactedTurn, *, opens_conversation: bool = False) -> str:
    """What best says what was done or learned; "" if nothing says anything."""
    ask, is_work = turn.asks[0].text, bool(turn.changes)
    requests = list(prose.requests(ask)[:4])
    if (
        len(requests) > 1
        and len(requests[0] + requests[1]) < 75
        and intent.leans_on_conversation(requests[1])
    ):
        # "The export is slow. It times out." says more than either half.
        requests[0] = f"{requests[0]} {requests[1]}"
    from_ask = [
        (request, _favour(request, is_work) - 0.4 * at) for at, request in enumerate(requests)
    ]
    return _best(
        [
            *_written_by_model(turn, opens_conversation),
            *_from_answer(turn.answer, _topic(ask), is_work),
            *from_ask,
            *_from_proposal(turn),
        ],
        besides={_fitted(rule) for rule in intent.directives(ask)},
    )


def of_correction(turn: RedactedTurn, title: str, first_ask: str) -> str:
    """What the agent made of the correction, or failing that the request that it began with."""
    return (
        _best(
            [
                *_written_by_model(turn, opens_conversation=False),
                *_from_answer(turn.answer, _topic(first_ask), bool(turn.changes)),
                *_from_proposal(turn),
                *((request, -4) for request in prose.requests(first_ask)[:1]),
            ]
        )
        or title
    )


def of_detour(recovery: shell_commands.Recovery) -> str:
    """ "" where the two commands are too long for a title."""
    worked, failed = (
        shell_commands.bare(step.target) for step in (recovery.success, recovery.failure)
    )
    title = f"Run {worked}, not {failed}"
    return title if len(title) <= TITLE_UNITS and "\n" not in title else ""


def of_dead_end(tried: str) -> str:
    """The approach comes first, where the request opens with the trouble that led to it."""
    subject = _TRIES.sub("", _fitted(tried))
    requests = prose.requests(tried)
    if approach := next(filter(_TRIES.match, requests[1:]), ""):
        approach = _fitted_approach(approach)
        subject = f"{approach} ({_fitted(requests[0])})" if approach else subject
    return strings.shorten(f"Dead end: {subject}", TITLE_UNITS)


def _fitted_approach(request: str) -> str:
    """Empty for "Try it again", which names none."""
    approach = _TRIES.sub("", _fitted(_AS_A_TRIAL.sub("", request)))
    return approach if tokenizer.topic_words(approach) else ""


def subject_in(answer: str) -> str:
    """The name in code marks that an answer keeps coming back to."""
    counted = Counter(re.findall(r"`([^`\s]{3,30})`", answer)).most_common(2)
    return ", ".join(name for name, times in counted if times > 1)


def with_file_named(title: str, turn: RedactedTurn) -> str:
    """A vague title gets the one file that the agent spoke of."""
    files = set(_FILE_NAME.findall(" ".join(turn.said("prose"))))
    is_vague = len(_topic(title)) < 5 and not _FILE_NAME.search(title)
    return about(title, files.pop()) if is_vague and len(files) == 1 else title


def about(title: str, name: str) -> str:
    """Name the subject of a title such as "What are its risks?"."""
    subject = f" ({name[:40]})"
    return strings.shorten(title, TITLE_UNITS - strings.units(subject)) + subject
