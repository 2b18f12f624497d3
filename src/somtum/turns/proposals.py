"""A proposal that the user answered and the agent then acted on. Both are quoted, never weighed."""

import re

from somtum.core.records.redacted_turn import RedactedTurn
from somtum.core.text import prose, strings

_RECOMMENDS = re.compile(
    r"(?i)\b(?:I(?:['’]d| would)? (?:strongly )?(?:recommend|suggest|propose)"
    r"|I(?:['’]d| would) (?:go with|go for|use|pick|choose|lean)"
    r"|my (?:recommendation|pick|choice|suggestion)|we should use"
    r"|(?:is|would be) the (?:best|better|right|simplest))\b|recommendation:"
    r"|^(?:go with|pick|choose) |แนะนำ|ควรใช้|建议|推荐"
)
_PART_UNITS, _QUESTION_UNITS = 300, 100


def recommendation(answer: str) -> str:
    """The line in which the answer takes a side, if it does."""
    lines = (line for line in answer.split("\n") if not line.lstrip().startswith("|"))
    found = next(filter(_RECOMMENDS.search, prose.lines("\n".join(lines))), "")
    return strings.shorten(found, _PART_UNITS)


def answers_to_questions(turn: RedactedTurn) -> str:
    """What the user picked when the agent offered options."""
    pairs = (each.rpartition("→") for each in turn.said("choice") if "→" in each)
    # The answer matters most, so it is the question that is cut.
    picks = (
        f"{strings.shorten(strings.one_line(asked), _QUESTION_UNITS)} →{pick}"
        for asked, _, pick in pairs
    )
    return strings.shorten(
        " ".join(picks) or strings.one_line(" ".join(turn.said("choice"))), _PART_UNITS
    )
