"""Turns that settle nothing about the project. The journal keeps their words, and no memory does."""

import re
from datetime import date

from somtum.capture import decisions, shell_commands
from somtum.core.redacted_turn import RedactedTurn
from somtum.core.text import periods, prose

# The request says of itself that it does not matter.
_THROW_AWAY = re.compile(
    r"(?i)\bI(?:['’]m| am) (?:just |only )?(?:testing|trying out) (?:you|this (?:feature|tool))(?:[,.!]|$)"
    r"|\bthis is (?:just|only) an? (?:test|demo|demonstration|dry run)(?:[,.!:;]|$)"
    r"|\bthis (?:is an? )?(?:trivial|toy|dummy|throw-?away) (?:task|request|exercise)\b"
    r"|\b(?:just|only) (?:as a demo|for demonstration|to (?:see|test) (?:if|whether|that) you\b)"
    r"|^(?:reply|respond|answer) with (?:exactly|only|just) (?:the word|[\"'`“])"
    r"|แค่(?:ลอง|ทดสอบ)(?:เล่น|เฉย)"
)
_ASKS_FOR_VIEWS = re.compile(
    r"(?i)\bpros (?:and|&) cons\b|\b(?:an?|your) (?:\w+ )?(?:opinion|thoughts|impressions?) (?:on|of|about)\b"
    r"|\b(?:strengths|weaknesses|weak points|advantages|disadvantages|upsides|downsides|merits)\b"
    r"[^.?]{0,40}\bof (?:this|that|the|my) (?:idea|proposal|approach|concept)\b"
    r"|^(?:talk|chat) (?:to|with) me\b|^brainstorm\b|^(?:give me an? (?:\w+ )?)?recap\b"
    r"|^summari[sz]e (?:what (?:we|you)|(?:our|this) (?:conversation|session|discussion))"
    r"|ข้อดี(?:และ)?ข้อเสีย|สรุป(?:สิ่ง)?ที่(?:เรา)?คุย"
)
_ASKS_IF_WELL = re.compile(
    r"(?i)^is everything (?:still )?(?:ok|okay|fine|alright|green|in order)\b|^(?:do|run) an? (?:\w+ )?health check"
    r"|^(?:do|are) (?:all )?(?:the )?tests (?:still )?(?:pass|passing|green)\W*$|เทสต์?ผ่าน(?:หมด)?ไหม"
)
_ALL_PASS = re.compile(
    r"(?i)\ball (?:\d+ )?tests (?:are )?pass|\b\d+ (?:tests )?pass|ผ่าน(?:ทั้ง)?หมด"
)
_TROUBLE = re.compile(
    r"(?i)(?<!no )(?<!\b0 )\b(?:fail\w*|broken|outdated|missing|however|but|except for|because)\b|❌|⚠|ไม่ผ่าน|แต่"
)
_ASKS_TO_COMMIT = re.compile(r"(?i)\bcommit\b|คอมมิต")
_PROCESS_ID = re.compile(r"(?i)\b(?:pid|process id)[ :=`]+\d+")
_ASKS_TO_START = re.compile(r"(?i)/[\w:-]+$|(?:re)?start\b|launch\b|(?:bring|spin) up\b|run\b")


def _is_asked(pattern: re.Pattern[str], turn: RedactedTurn) -> bool:
    return any(map(pattern.search, prose.requests(turn.asks[0].text)))


def is_throw_away(turn: RedactedTurn) -> bool:
    return _is_asked(_THROW_AWAY, turn) and not turn.said("commit")


def _only_commits(turn: RedactedTurn) -> bool:
    """The git log says all there is to say."""
    commands = (step for step in turn.steps if step.action == "command")
    return (
        bool(turn.said("commit"))
        and _is_asked(_ASKS_TO_COMMIT, turn)
        and all(shell_commands.is_routine(step.target) for step in commands)
    )


def _finds_all_well(turn: RedactedTurn) -> bool:
    is_well = _ALL_PASS.search(turn.answer) and not _TROUBLE.search(turn.answer)
    return bool(is_well) and _is_asked(_ASKS_IF_WELL, turn)


def _only_starts_processes(turn: RedactedTurn) -> bool:
    opening = next(prose.lines(turn.answer), "")
    return bool(_ASKS_TO_START.match(turn.asks[0].text) and _PROCESS_ID.search(opening))


def _only_looks_back(turn: RedactedTurn) -> bool:
    """The answer retells what is stored already, and would soon be out of date."""
    ask = turn.asks[0].text
    return (
        len(prose.requests(ask)) == 1
        and bool(periods.asks_for_open_work(ask) or periods.asked_about(ask, date.today()))
        and not any(step.action == "read" for step in turn.steps)
    )


def settles_nothing(turn: RedactedTurn) -> bool:
    """Of a turn that changed no file, and in which no proposal was accepted."""
    only_weighs = _is_asked(_ASKS_FOR_VIEWS, turn) and not decisions.recommends(turn.answer)
    return (
        only_weighs
        or _only_commits(turn)
        or _finds_all_well(turn)
        or _only_starts_processes(turn)
        or _only_looks_back(turn)
    )
