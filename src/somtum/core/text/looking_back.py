"""Telling when a prompt asks about past work as a whole, and not about a subject."""

import re

from somtum.core.text import tokenizer
from somtum.core.text.stopwords import is_common

# A question about past work is short; a long prompt only mentions it.
_LONGEST_QUESTION = 400
_ASKING = frozenset(
    """what which where anything any list show recap summary summarise summarize overview timeline
    standup catch remind""".split()
)
# What may come before the question itself. Anything else makes the sentence an order or a report.
_LEADING = tuple(
    "tell give write quick brief short daily rem recall know see hi hey ok so please pick".split()
)
_FUTURE = frozenset("can should shall will need going plan does".split())
# Whatever its subject, a question with one of these is about who did what.
_OUR_PAST = ("did we", "did i", "have we", "have i", "were we", "was i", "we did")
_WORKING = tuple(
    """do did work chang fix buil finish decid discuss talk touch ship accomplish achiev cover tri add
    edit implement complet learn commit merg happen progress conversation session recap summar
    overview timeline stand catch remind""".split()
)
_TIMES = tuple(
    """mon tue wed thu fri sat sun jan feb mar apr jun jul aug sep oct nov dec yesterday today day
    week month morning afternoon night past recent late couple three four five six seven eight nine
    ten""".split()
)
_UNFINISHED = frozenset(
    "left leave stop stopped remains remaining unfinished undone outstanding pending open next".split()
)
_TASKS = frozenset("pick need tasks todo todos dos items middle working".split())
_INTERRUPTED = (
    "where were we",
    "where are we",
    "where was i",
    "were we working",
    "was i working",
    "still need to do",
)
_THAI_PAST = (
    r"(?:ทำ|แก้|คุย|เปลี่ยน|เพิ่ม)(?:งาน|ไฟล์|เรื่อง|กัน|บั๊ก)*\s?(?:อะไร|ไร|ถึงไหน|ไหน)|สรุป(?:งาน|สิ่งที่|ว่า|ให้)"
)
_THAI_FUTURE = ("ควร", "จะทำ", "ต้องทำ", "อะไรดี")
_THAI_UNFINISHED = (
    r"ค้าง(?:ไว้|อยู่)(?:บ้าง|ไหม|ตรงไหน|ที่ไหน)|(?:อะไร|งาน)(?:ที่)?(?:ยัง)?ค้าง|ถึงไหน|เหลือ(?:งาน)?อะไร"
)


def _sentences(prompt: str) -> list[str]:
    is_short = len(prompt) <= _LONGEST_QUESTION
    return re.split(r"(?<=[.?!])\s+|\n", prompt.lower()) if is_short else []


def _has(words: list[str], phrases: tuple[str, ...]) -> bool:
    return any(f" {phrase} " in f" {' '.join(words)} " for phrase in phrases)


def _subject(sentence: str) -> list[str]:
    return [word for word in tokenizer.topic_words(sentence) if not is_common(word)]


def _question(words: list[str]) -> list[str]:
    """The words from the one that asks, if that opens the sentence."""
    start = next((at for at, word in enumerate(words) if word in _ASKING), len(words))
    before = tokenizer.words(" ".join(words[:start]))
    opens = all(word[0].isdigit() or word.startswith(_LEADING + _TIMES) for word in before)
    return words[start:] if opens else []


def _is_about_work(sentence: str) -> bool:
    if not "".join(tokenizer.pieces(sentence)).isascii():
        return bool(re.search(_THAI_PAST, sentence)) and not any(
            map(sentence.__contains__, _THAI_FUTURE)
        )
    words = _question(tokenizer.words(sentence, function_words=True))
    if not _FUTURE.isdisjoint(words):
        return False
    is_general = all(
        word[0].isdigit() or word.startswith(_WORKING + _TIMES) for word in _subject(sentence)
    )
    return any(word.startswith(_WORKING) for word in words) and (
        is_general or _has(words, _OUR_PAST)
    )


def about_work(prompt: str) -> list[str]:
    """The sentences that ask what was done. Each may name a period."""
    return list(filter(_is_about_work, _sentences(prompt)))


def _is_about_open_work(sentence: str) -> bool:
    if not "".join(tokenizer.pieces(sentence)).isascii():
        return bool(re.search(_THAI_UNFINISHED, sentence))
    words = tokenizer.words(sentence, function_words=True)
    asks = not _UNFINISHED.isdisjoint(_question(words))
    # "What is left in the file?" has a subject, though in everyday words.
    rest = set(tokenizer.words(sentence)) - _ASKING - _UNFINISHED - _TASKS
    return (asks or _has(words, _INTERRUPTED)) and rest <= {"work", "finish", "today", "tell"}


def asks_for_open_work(prompt: str) -> bool:
    return any(map(_is_about_open_work, _sentences(prompt)))
