"""Checksums of the names and values that a commit took out of the code, and that a text may still state."""

import re
import zlib

_NAME = r"(?a)\b(?=\w{6})(?:_*[A-Za-z][A-Za-z0-9]*(?:_[A-Za-z0-9]+)+|[A-Za-z][a-z0-9]+(?:[A-Z][a-z0-9]*)+)\b"
_ASSIGNMENT = (
    r"""(?a)\b([A-Za-z_]\w{2,60}+)["']?(?:: \w{1,20}(?= =))? {0,20}(?::=|=|:) {0,20}"""
    r"""["']?((?>\w(?:[\w.-]{0,40}\w)?))(?![(\[])"""
)
_NUMBER = r"(?a)(?<![\w.])\d{1,9}(?:\.\d{1,6})?(?![\d_]|\.\d)"
_MOST_PAIRS = 400


def mark(name: str, value: str = "") -> int:
    return zlib.crc32(f"{name.lower()}={value}".encode())


def names_in(text: str) -> set[str]:
    """Words that only code has, such as `add_vat` and `addVat`."""
    return set(re.findall(_NAME, text))


def assignments_in(text: str) -> set[tuple[str, str]]:
    return set(re.findall(_ASSIGNMENT, text))


def values_stated(text: str) -> list[tuple[str, str]]:
    """Each name with a value that prose may give it: by a sign, or by a number in the same sentence."""
    pairs = sorted(assignments_in(text))
    for sentence in re.split(r"[.;!?]\s|\n", text):
        for number in re.findall(_NUMBER, sentence):
            pairs += [(word, number) for word in re.findall(r"(?a)\b[A-Za-z_]\w{2,}", sentence)]
    return list(dict.fromkeys(pairs))[:_MOST_PAIRS]
