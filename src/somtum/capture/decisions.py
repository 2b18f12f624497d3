"""A choice that was made or accepted: what, why, and what was turned down."""

import re
from dataclasses import dataclass

from somtum.core.redacted_turn import RedactedTurn
from somtum.core.text import intent, prose, strings, tokenizer
from somtum.core.text.stemmer import stems

_RECOMMENDS = re.compile(
    r"(?i)\b(?:I(?:['’]d| would)? (?:strongly )?(?:recommend|suggest|propose)(?: using| going with)?"
    r"|I(?:['’]d| would) (?:go with|go for|use|pick|choose|lean(?: towards?)?)"
    r"|my (?:recommendation|pick|choice|suggestion)(?: is|:)|recommendation:|we should use)\s+"
    r"|^(?:go with|use|pick|choose) |(?:ผม|ฉัน)?(?:ขอ)?แนะนำ(?:ให้)?(?:ใช้)?\s*|ควรใช้\s*|(?:建议|推荐)(?:使用|用)?"
)
_PRAISES = re.compile(r"(?i)\b(?:is|would be) the (?:best|better|right|simplest)\b|\bfits best\b")
_WEIGHS = re.compile(
    r"(?i)\b(?:should|shall) (?:we|I|the|it)\b|\bwhich\b.*\b(?:use|pick|choose|better|best)\b"
    r"|\b(?:recommend|vs\.?|versus)\b|\b\w+ or \w+\?|ควร|ดีกว่า|(?:ไหน|อะไร)ดี"
)
_REASON = re.compile(
    r"(?i)[,;]? ?\b(?:because|since|so that|given that)\b|(?<=\w): | [—–] |เพราะ(?:ว่า)?|เนื่องจาก|因为"
)
_SWITCH = re.compile(
    r"(?i)^(?:we(?:['’]re| are| should| will|['’]ll)? )?(?:mov|switch|migrat|port|chang|replac|swap)\w* "
    r"(?P<subject>.{0,80}?)\s*(?:over )?\b(?:to|onto|with|for) (?P<choice>.+)"
    r"|^(?:we(?:['’]ll| will| should) )?(?:use|adopt|go with) (?P<choice2>\S+)"
    r"(?P<subject2>.{0,80}?)\b(?:instead|rather than|from now on)"
    r"|(?:ย้าย|เปลี่ยน)(?P<subject3>.{0,60}?)(?:ไปใช้|มาใช้|ไปที่|ไป|เป็น)\s*(?P<choice3>.+)"
)
_GIVEN_UP = re.compile(
    r"(?i)(?:\b(?:instead of|rather than|in place of|no longer (?:us|need)\w+|stop(?:ped)? using"
    r"|replac(?:e|es|ed|ing)|drop(?:ped)?|removed?|uninstall(?:ed)?|from|off)|จาก|แทน|เลิกใช้|ลบ)"
    r" (?:the |old )*`?([A-Za-z][\w.+#-]*)"
)
# A product or library: capitalised within a sentence, in code marks, or what is being used.
_NAME = re.compile(
    r"(?<=[\w,] )[A-Z][\w.+#/-]*[\w+#]|\b[A-Z][a-z]*[A-Z][\w/]*|(?<=`)[\w.-]+(?=`)"
    r"|(?:(?<=[Uu]se )|(?<=using )|(?<=[\u0e00-\u0e7f] ))[A-Za-z][\w.+#-]*\w"
)
_PART_UNITS = 300


def terms(text: str) -> set[str]:
    return set(stems(tokenizer.topic_words(text)).values())


def names(text: str) -> set[str]:
    return terms(" ".join(_NAME.findall(text)))


def given_up(text: str) -> list[str]:
    return strings.distinct(name.rstrip(".") for name in _GIVEN_UP.findall(text))


@dataclass(frozen=True)
class Switch:
    """A request such as "move the jobs to Procrastinate"."""

    sentence: str
    subject: str
    choice: str


def switch_in(ask: str) -> Switch | None:
    for sentence in prose.requests(ask):
        if found := _SWITCH.search(sentence):
            subject, choice = (
                found[name] or found[f"{name}2"] or found[f"{name}3"] or ""
                for name in ("subject", "choice")
            )
            choice = re.split(r"(?i)[,;]| (?:because|since|instead|and|for|from|so)\b", choice)[0]
            # "Move the button to the left" and "move it to utils.py" choose nothing.
            if re.fullmatch(r"(?!the |an? )`?[A-Za-z][\w+#-]*`?(?: \S+){0,2}\W*", choice):
                return Switch(sentence.rstrip(".!?"), subject, choice)
    return None


def recommends(answer: str) -> bool:
    """The answer proposes something, as opposed to explaining how to use it."""
    found = (_RECOMMENDS.search(each) for each in prose.lines(answer))
    return any(each and each[0].lower() != "use " for each in found)


def _split_reason(sentence: str) -> tuple[str, str]:
    found = _REASON.search(sentence, 2)
    if not found:
        return sentence, ""
    return sentence[: found.start()].strip(), prose.capitalised(sentence[found.end() :].strip())


def _as_choice(sentence: str) -> str:
    found = _RECOMMENDS.search(sentence)
    if not found:
        return sentence
    rest = sentence[found.end() :]
    if not found[0].isascii():
        return ("ใช้ " if "ใช้" in found[0] else "") + rest
    if re.match(r"(?:that )?(?:we|you) |\w+ing\b", rest):
        return prose.capitalised(re.sub(r"^(?:that )?(?:we|you) ", "", rest))
    return f"Use {rest}"


def _accepted(turn: RedactedTurn) -> dict[str, str]:
    question, reply = turn.asks[0].text, turn.reply
    said = list(prose.sentences(prose.lines(turn.proposal)))
    said = [each for each in said if not each.endswith(("?", "？"))]
    picks = (each for each in said if recommends(each) or _PRAISES.search(each))
    pick = next(picks, "") or next(filter(_RECOMMENDS.match, said[:2]), "")
    if not pick and _WEIGHS.search(question):
        pick = next(prose.statements(turn.proposal), "")
    if not pick:
        return {}
    choice, reason = _split_reason(_as_choice(pick))
    if named := terms(reply) & terms(turn.proposal) - terms(choice) - terms("go use option"):
        if not terms(reply) & names(f"a {choice}"):
            # The user took another option than the one that was recommended.
            about = [each for each in said if named & terms(each) and each != pick]
            return {
                "Decided": prose.joined(prose.requests(reply), _PART_UNITS),
                "Why": prose.joined(about, _PART_UNITS),
                "Turned down": choice.removeprefix("Use "),
            }
    elif re.search(
        r"(?i)^\W*[b-d2-4]\W*$|\b(?:option [b-d2-4]|second|third|latter|other)\b", reply
    ):
        return {}  # Which option that is cannot be told.
    chosen = terms(re.split(r",? (?:over|not|rather than|instead of|for) ", choice)[0])
    others = [each for each in said if each != pick]
    offered = names(question) | names(choice) | terms(" ".join(map(_opening_name, others)))
    listed = terms(" ".join(re.findall(r"(?m)^(\S+): ", "\n".join(others))))
    offered |= listed if listed & chosen else set()
    rivals = offered - chosen - (names(reason) - names(question))
    against = [each for each in others if terms(" ".join(each.split()[:4])) & rivals]
    support = (each for each in prose.statements("\n".join(others)) if each not in against)
    return {
        "Decided": choice,
        "Why": prose.joined(filter(None, [reason, *support]), _PART_UNITS),
        "Turned down": prose.joined(against, _PART_UNITS)
        or ", ".join(name for name in _NAME.findall(question) if terms(name) & rivals),
    }


def _opening_name(sentence: str) -> str:
    """The subject of a sentence such as "Celery would need a broker"."""
    found = re.match(
        r"([A-Z][\w+#.-]+) (?:would|needs|requires|is (?:too|overkill)|จะ|ต้อง)",
        sentence,
    )
    return found[1] if found else ""


def _carried_out(turn: RedactedTurn) -> dict[str, str]:
    report = next(prose.statements(turn.answer), "")
    # However it was asked for, the agent may report "Migrated search from X to Y".
    says_what_went = any(name[0].isupper() for name in given_up(report))
    switch = switch_in(turn.asks[0].text) or (switch_in(report) if says_what_went else None)
    if not (switch and turn.changes) or not names(f"{switch.sentence}. {turn.answer}") & terms(
        switch.choice
    ):
        return {}
    choice, reason = _split_reason(switch.sentence)
    left = given_up(choice) or [name for name in given_up(turn.answer[:400]) if name[0].isupper()]
    return {
        "Decided": choice,
        "Why": reason,
        "Turned down": ", ".join(name for name in left if not terms(name) & terms(switch.choice)),
    }


def parts(turn: RedactedTurn) -> dict[str, str]:
    """Nothing unless the turn settled a choice."""
    if turn.proposal and not intent.objects(turn.reply) and (found := _accepted(turn)):
        return found
    return _carried_out(turn)


def answers_to_questions(turn: RedactedTurn) -> str:
    """What the user picked when the agent offered options."""
    return prose.joined((strings.one_line(each) for each in turn.said("choice")), _PART_UNITS)
