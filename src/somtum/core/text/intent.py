"""What kind of thing the user said: assent, a question, a rule, a correction."""

import re
from collections.abc import Iterable
from functools import lru_cache

from somtum.core.text import pastes, prose, strings, tokenizer

# Those whose rules and corrections are known by their wording.
LANGUAGES = ("en", "thai", "zh", "ja")
_ASSENT_WORDS = frozenset(
    """
    yes yeah yep yup y ok okay sure please pls do it that this them both all so go ahead on for
    with continue proceed carry keep going sounds looks good great fine right correct lgtm
    approved agreed let s the first second third last option plan one a b c 1 2 3 4 try again
    apply implement make change changes and thanks fix ship then works me to your recommendation
    suggestion sí si dale hazlo adelante vale sim pode oui vas ja mach bitte gerne да давай 네 응
    """.split()
)
_ASSENT_UNSPACED = re.compile(
    r"(?:ใช่|ได้|โอเค|ตกลง|ทำ|เอา|จัด|ต่อ|เลย|ครับ|ค่ะ|好的?|是的?|可以|继续|行|做|吧"
    r"|แก้|ลุย|ไป|ลอง|ดู|ตาม|นั้น|นี้|แบบ|อัน|การ|ให้|หน่อย|นะ|คะ|จ้า|ดำเนิน|改|修|ok|OK"
    r"|はい|お願いします|続けて|進めて|ください|[\s,.!，。、！])+"
)
_AGREEING = re.compile(r"(?i)(?:yes|yeah|yep|sure|go ahead|do it|sounds good|option \w)\b")
_QUESTION = re.compile(
    r"(?i)^(?:what|why|how|where|when|which|who|is|are|does|did|describe|summari[sz]e"
    r"|give me|show me|list|compare)\b|\b(?:explain|tell me)\b|[?？]|ไหม|อะไร|ทำไม|อย่างไร|ยังไง"
    r"|ที่ไหน|เมื่อไ|เท่าไ|อธิบาย"
    r"|什么|怎么|如何|哪|吗|解释|ですか|ますか|教えて|説明"
)
_OPENERS = r"(?:(?:and|but|also|please|pls|oh|ok|okay|note|rule|important|btw|one more thing|no)\b[\s,:!-]*)*"
# An order has a verb's plain form after "always" or "never". Other forms report what happens.
_ORDER = (
    r"(?:always|never)\b(?! mind| (?:the|an?|this|that|before|once|in|on|at|so|such|has|\w+(?<![su])s"
    r"|\w+(?<!e)(?<!emb)ed|\w{3,}ing|been|seen|saw|had|heard|got|gotten|knew|known|thought|met|done"
    r"|did|were|came|went|ran|made|felt|found|said|told|meant|understood|happy|good|nice)\b)"
)
_LASTING = re.compile(
    rf"(?i)^{_OPENERS}(?:{_ORDER}"
    r"|remember(?: that\b| to\b|:)|prefer(?:ably)?\b|rule:)"
    rf"|^{_OPENERS}(?:(?:i|we) prefer\b|i['’]d rather you|(?:ask|check with) me before"
    r"|(?:all|every) [\w ]{2,40} must\b)"
    r"|\b(?:from now on|going forward|in (?:the )?future,|under no circumstances|as a rule)"
    rf"|(?:\b(?:must|should|shall|to|we|you|please)|[,:;]) {_ORDER}\b"
    r"|\b(?:do not|don['’]t) ever\b|\bwe (?:only |don['’]t |do not |no longer )?use\b"
    r"|\bwe(?:['’]ve| have)? (?:decided|agreed|switched|moved to)|\bour (?:convention|rule|policy)\b"
    r"|\b(?:must not|mustn['’]t|is forbidden|is off[- ]limits)\b"
    r"|ห้าม|ทุกครั้ง|เสมอ|ต่อไปนี้|จากนี้ไป|永远|以后|禁止|一律|始终|务必|必ず|今後|絶対に"
)
_PROHIBITION = re.compile(
    rf"(?i)^{_OPENERS}(?:(?:do not|don['’]?t)(?! (?:worry|know|think|forget|bother|mind|understand))"
    r"|avoid|stop \w+ing|only use|make sure)\b"
    r"|^(?:in|for) this (?:repo(?:sitory)?|project|codebase)\b|อย่า(?!ง)|不要|不准|必须|别再|ないで"
)
_CORRECTION = re.compile(
    r"(?i)^(?:no|nope|wrong|actually)\s*[,.!:—-]|^(?:that['’]s|that is|this is) (?:wrong|not|incorrect)\b"
    r"|^not (?:like )?that|\bi (?:told you|said|meant)\b|^(?:please )?use \S.{0,80}?(?:, not"
    r"|instead|rather than)"
    r"|^ไม่ใช่|^ผิด|^不对|^不是|^错了|^違|^いや"
)
# Thai and Chinese questions often go without a question mark.
_ASKING = ("ทำไม", "ไหม", "มั้ย", "为什么", "吗")
_ACKNOWLEDGING = re.compile(
    r"(?i)\W*(?:(?:understood|noted|got it|will do)\b|รับทราบ|เข้าใจแล้ว|明白|承知)"
    r"|.{0,60}\bI(?:['’]ll| will) (?:follow|keep|remember|avoid|stick|always|never|make sure)\b"
)
_FOR_NOW = re.compile(
    r"(?i)\b(?:yet|for now|this time|right now|just tell|just explain|anything)\b"
)
_LEANING = re.compile(
    r"(?i)\b(?:it|its|that|those|these|them|they|above|previous|earlier|again|same|other one|instead"
    r"|also|too|this(?! (?:repo|project|codebase|app|application|code base|repository|service|package)\b)|then)\b"
    r"|^(?:and|but|so|or|what about|how about)\b"
    r"|อันนี้|อันนั้น|อีกอัน|เมื่อกี้|ข้างบน|ด้านบน|มัน|^แล้ว|ล่ะ|这个|那个|它|上面|刚才|另一个|それ|これ|さっき|上記"
)
_PASSING_STATE = (
    r"(?:down|up|offline|online|unreachable|unavailable|broken|failing|red|green|running|building"
    r"|deploying|restarting|pending|queued|stuck|in progress|under ?way|locked|frozen|busy|degraded"
    r"|being \w+ed|(?:in|under) maintenance|rate[- ]limited|not (?:running|responding|reachable|up)"
    r"|(?:returning|throwing|giving) (?:an? )?5\d\ds?|having an outage|timing out)\b"
)
_AT_PRESENT = frozenset("currently now moment temporarily today morning still again".split())
# With the rest of its clause.
_STATE = re.compile(rf"(?:\b(?:is|are)|['’]s) (?:(?:\w+ly|now|still) )?{_PASSING_STATE}[^,;]*")
_OUTAGE = re.compile(
    r"\b(?:is|are|seems|looks|appears|been)(?: to be)? (?:down|back up|offline|unreachable)"
    r"(?:\W*$|[,;:]| [(—–-]| (?:and|so|for|since|with)\b)|\b(?:ongoing|having an) outage"
    r"|(?:ตอนนี้|ขณะนี้|วันนี้).{0,40}(?:ล่ม|ดาวน์|ใช้(?:งาน)?ไม่ได้|เข้าไม่ได้|ไม่ตอบ|กำลัง"
    r"|ปิดปรับปรุง|\bdown\b)"
    r"|(?:ล่ม|ดาวน์|ค้าง|รัน|ปิดปรับปรุง)อยู่|กำลัง ?(?:รัน|deploy|build)|(?:目前|现在|暂时).{0,20}(?:宕机|不可用|挂了|正在)"
)
# What follows one of these is a condition or a general truth, and no report.
_CONDITIONS = frozenset("if when whenever while unless until once whether".split())
_THAI_CONDITIONS = ("ถ้า", "เมื่อ", "หาก", "เพราะ")


def is_transient(sentence: str) -> bool:
    """It reports a state that will soon have passed, such as an outage or a running build."""
    start = sentence[:600].lower()
    state = _STATE.search(start)
    is_present = state and not _AT_PRESENT.isdisjoint(tokenizer.pieces(start[: state.end()]))
    found = state if is_present else _OUTAGE.search(start)
    if not found or "because" in start:
        return False
    before = start[: found.start()]
    return _CONDITIONS.isdisjoint(tokenizer.pieces(before)) and not any(
        map(before.__contains__, _THAI_CONDITIONS)
    )


def is_assent(ask: str) -> bool:
    words = tokenizer.words(ask[:200], function_words=True)
    plain = bool(words) and set(words) <= _ASSENT_WORDS and words != ["thanks"]
    return plain or bool(_ASSENT_UNSPACED.fullmatch(ask[:60]))


def agrees(ask: str) -> bool:
    return bool(_AGREEING.match(ask))


def is_question(ask: str) -> bool:
    return any(_QUESTION.search(request) for request in prose.requests(ask))


def leans_on_conversation(ask: str) -> bool:
    return bool(_LEANING.search(ask))


def _sentences(lines: Iterable[str]) -> list[str]:
    return list(prose.sentences(map(prose.without_bullet, lines)))


def _own_sentences(ask: str) -> list[str]:
    """Sentences exactly as typed, leaving out what was pasted or quoted."""
    return _sentences(pastes.typed_lines(ask))


def has_pasted_rule(piece: str, ask: str) -> bool:
    """A piece of the prompt `ask` holds a lasting rule that is not the user's own."""
    own = " ".join(directives(ask))
    # In a log or a quotation, the rule starts after a prefix.
    clauses = re.split(r"\n|(?<=[:\]]) +|[\"“”]|^ *[>#]+ *|\b[A-Z]{4,7} +", piece, flags=re.M)
    return any(
        _LASTING.search(sentence) and sentence not in own and not sentence.endswith("?")
        for sentence in _sentences(map(str.strip, clauses))
    )


@lru_cache(maxsize=8)
def _directives(ask: str) -> list[tuple[str, bool]]:
    """Each such sentence, and whether it is meant to last."""
    found: list[tuple[str, bool]] = []
    own = _own_sentences(ask)
    for sentence, following in zip(own, [*own[1:], ""], strict=False):
        if (
            sentence.endswith(("?", "？"))
            or len(sentence) > 600
            or any(map(sentence.__contains__, _ASKING))
        ):
            continue
        lasting = bool(_LASTING.search(sentence))
        if lasting or _PROHIBITION.search(sentence) or _CORRECTION.search(sentence):
            # "No." and "Don't do that." leave their point to the next sentence.
            said = [sentence] if tokenizer.topic_words(sentence) else [sentence, following]
            if len(tokenizer.words(" ".join(said))) > 1:
                found += [(each, lasting) for each in said]
    return found


def directives(ask: str, *, lasting_only: bool = False) -> list[str]:
    """The sentences that lay down a rule or correct the agent, verbatim."""
    return strings.distinct(
        sentence for sentence, lasting in _directives(ask) if lasting or not lasting_only
    )


def lays_down_a_rule(ask: str) -> bool:
    """A correction is none: "No, that's perfect" opens just as an objection does."""
    return any(lasting or _PROHIBITION.search(sentence) for sentence, lasting in _directives(ask))


def is_only_directives(ask: str) -> bool:
    """The ask is a rule or correction, with at most its reason beside it."""
    said = directives(ask)
    if not said or all(_FOR_NOW.search(sentence) for sentence in said):
        return False
    own = _own_sentences(ask)
    rest = [sentence for sentence in own if sentence not in said]
    opens_with_one = said[0] == next((each for each in own if tokenizer.topic_words(each)), said[0])
    return not tokenizer.words(" ".join(rest)) or (
        (opens_with_one or own[0] == said[0]) and len(rest) <= 2 and not is_question(" ".join(rest))
    )


def was_taken_as_a_rule(ask: str, answer: str) -> bool:
    """However it was worded, the agent only acknowledged it."""
    is_brief = len(ask) < 400 and len(answer) < 300 and len(tokenizer.topic_words(ask)) > 1
    return (
        is_brief
        and " ".join(pastes.typed_lines(ask)).split() == ask.split()
        and bool(_ACKNOWLEDGING.match(answer))
        and not (is_question(ask) or _FOR_NOW.search(ask))
    )
