"""Telling whether two prompts ask the very same thing.

An embedding puts "enable" beside "disable", and "does A call B" beside "does B call A". So the
words decide: only courtesy, articles, a few synonyms and the passive voice may differ.
"""

import re

from somtum.core.project import id_of
from somtum.core.text.stemmer import stems

_PHRASES = [
    (re.compile(pattern, re.IGNORECASE), plain)
    for pattern, plain in (
        (r"^(?:(?:hey|hi|hello|claude|please|quick question|question)\b[\s,:!]*)+", ""),
        (
            r"^(?:(?:can|could|would) you |do you know |i(?:'d| would) like to know |i want to know )(?:please )?",
            "",
        ),
        (
            r"^(?:tell me|show me|remind me|explain(?: to me)?|describe) (?=(?:how|why|what|where|when|which|who)\b)",
            "",
        ),
        (r"^describe\b", "explain"),
        (r"[\s,]*\b(?:please|thanks|thank you)[\s.!?]*$", ""),
        (r" in (?:this|the|our) (?:repo|repository|project|codebase)[\s.!?]*$", ""),
        (r"\b(what|where|how|who)'s\b", r"\1 is"),
        (r"\bcan(?:'t|not)\b", "can not"),
        (r"(?<=\w)n't\b", " not"),
        (
            r"^(?:รบกวน|ขอถาม|อยากรู้|อยากทราบ|ช่วยบอก)(?:หน่อย)?(?:ครับ|ค่ะ)?(?:ว่า)?|^ช่วย(?=อธิบาย)|^请问",
            "",
        ),
        (r"(?:(?:ให้)?หน่อย|นะ|ครับ|ค่ะ|คะ|เหรอ|呢|呀|[\s?？])+$", ""),
        ("ยังไง", "อย่างไร"),
        ("ตรงไหน|ที่ใด", "ที่ไหน"),
        ("(?:มั้ย|หรือไม่|หรือเปล่า)$", "ไหม"),
        ("เท่าไหร่|เท่าใด", "เท่าไร"),
        ("เมื่อไหร่|เมื่อใด", "เมื่อไร"),
        (r"(?<=[\u0e00-\u0e7f]) +(?=[\u0e00-\u0e7f])", ""),
        (r"(?<=[\u0e00-\u9fff])(?=[!-~])|(?<=[!-~])(?=[\u0e00-\u9fff])", " "),
    )
]
_EMPTY = frozenset({"a", "an", "the", "is", "are", "do", "does", "we", "our", "exactly"})
_SYNONYMS = {
    "folder": "directory",
    "repo": "repository",
    "db": "database",
    "config": "configuration",
    "compute": "calculate",
    "computes": "calculates",
    "computed": "calculated",
    "which": "what",
}


def _plain(prompt: str) -> str:
    prompt = " ".join(prompt.replace("’", "'").split())
    for pattern, plain in _PHRASES:
        prompt = pattern.sub(plain, prompt)
    return prompt


def _words(prompt: str) -> list[str]:
    """Anything but a plain word, such as a number, a path or a name in code, stays as typed."""
    first, *rest = [
        word.rstrip("?.,!") or word for word in _plain(prompt).replace("`", "").split()
    ] or [""]
    return [
        _SYNONYMS.get(word, word) for word in (first.lower() if first.istitle() else first, *rest)
    ]


def _meaningful(words: list[str]) -> list[str]:
    # At the end, "a" is a name and "do" is a verb.
    return [
        word
        for at, word in enumerate(words, 1)
        if word not in _EMPTY or (at == len(words) and word in ("a", "do"))
    ]


def gist(prompt: str, place: str = "") -> str:
    """Equal for any two prompts that `asks_the_same` could accept."""
    words = _meaningful(_words(prompt))
    stem = stems(word for word in words if word.islower())
    return id_of(" ".join(sorted(stem.get(word, word) for word in words)) + place)


def essence(prompt: str) -> str:
    return " ".join(_meaningful(_words(prompt)))


def _with_does(asked: list[str], stated: list[str]) -> bool:
    """ "how does the cart round" and "how the cart rounds"."""
    differing = [
        pair
        for pair in zip(_meaningful(asked), _meaningful(stated), strict=True)
        if pair[0] != pair[1]
    ]
    is_inflected = len(differing) == 1 and differing[0][1] in (
        differing[0][0] + "s",
        differing[0][0] + "es",
    )
    return is_inflected and "does" in asked and "does" not in stated


def _in_passive(active: list[str], passive: list[str]) -> bool:
    """ "where do we define the rate" and "where is the rate defined"."""
    words, others = _meaningful(active), _meaningful(passive)
    if "we" not in active or len(words) < 3 or not others[-1].endswith("ed"):
        return False
    return [words[0], *words[2:]] == others[:-1] and others[-1] in (words[1] + "d", words[1] + "ed")


def asks_the_same(one: str, other: str) -> bool:
    words, others = _words(one), _words(other)
    if len(_meaningful(words)) != len(_meaningful(others)):
        return False
    return _meaningful(words) == _meaningful(others) or any(
        same(*pair)
        for same in (_with_does, _in_passive)
        for pair in ((words, others), (others, words))
    )
