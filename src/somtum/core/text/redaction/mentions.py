"""Secrets known by their look together with what is spoken of around them, in any order of words."""

import re
from collections.abc import Callable, Iterator

from somtum.core.text.redaction.shapes import is_marked_public
from somtum.core.text.redaction.values import (
    Span,
    is_generated,
    is_given,
    is_password,
    is_random,
    is_stand_in,
    is_strong,
)
from somtum.core.text.stopwords import FUNCTION_WORDS

_BEFORE, _AFTER = 50, 130
_PASSWORD = "password|passwd|passphrase|passcode|pass |pass:|pwd|creds|credentials|พาส|รหัส"
_ACCESS = (
    "login|log in|logged in|logging in|sign in|signed in|sign-in|admin|account|user(|_auth=|hmac."
    "|auth |sftp|unlock|crypt|reset it|changed it|ssh in|wifi|wi-fi"
    "|authenticat|error(|exception(|connect(|denied|ล็อกอิน"
)
_SECOND_FACTOR = "2fa|mfa|otp|authenticator|two-factor|seed|oathtool|qr code"
_CODES = "recovery code|backup code|recovery key|scratch code|emergency code"
_SIGNING = (
    "hmac|signing|sign with|signed with|secret|salt|pepper|encryption key|aes|api key|master.key"
    "|as the token|accounts:|private key|privatekey"
)

_TOKEN = (
    r"(?a)(?<![\w!@#$%^&+)?;./\\<~{}\]-])(?![*(#])(?:[\w!@#$%^&*+)?-]|;(?=\w)|\.(?=[A-Z][a-z]+[0-9])){7,40}?"
    r"(?=[*)\]]{0,2}(?:[\s\"'`<,|}\u0e00-\u0e7f]|[.;](?!\w)|@[\w.-]{1,60}[:/]|\Z))"
)
_BASE32 = r"\b(?:[A-Z2-7]{16,64}|(?:[A-Z2-7]{4}[ -]){3,15}[A-Z2-7]{4}|(?:[a-z2-7]{4} ){3,15}[a-z2-7]{4})\b"
_CODE = r"(?<![\w-])(?:[A-Za-z0-9]{4,8}(?:-[A-Za-z0-9]{4,8}){1,7}|[0-9]{4,5} [0-9]{4,5}|[A-Za-z0-9]{8,16})(?![\w-])"
_HEX = r"(?i)(?<![\w/:@.-])(?:0x)?[0-9a-f]{32,256}\b"
_WORDS = r"(?:(?<= is | to )|(?<= was )|(?<=[:=] )|(?<=[=\"'`(\[]))[a-z]{3,12}(?:[ -][a-z]{3,12}){2,23}\b"
_FOURS = r"(?<![\w-])(?:[A-Za-z0-9]{4}[ -]){3,7}[A-Za-z0-9]{4}(?![\w-])"
# Whatever stands in quotes after the word, or after its sign up to the end of the line.
_WHOLE_PHRASE = (
    r"(?i:passphrase)(?:(?: is|, it['’]s|, it is)? [\"']([\w ]{8,99})[\"']"
    r"|=(\w+(?: \w+){1,11})(?=\r?\n|\Z))"
)
_REJECTED = (
    r"(?:input_value=|(?:rejected|with|invalid) value:? |input\"?: )[\"'\[]([^\"'\]\n]{4,99})"
)
_PAIR = (
    r"(?:\b(?:with|as|using|is|are)|[:>]) [\w.@+-]{2,60} / ([^\s/]{6,60}?)(?=[.,;)]?(?:\s(?!/)|\Z))"
)
_NUMBER = r"(?i)\b(?:password|passcode|pin)(?: is| was|:)? ([0-9]{4,12})\b(?!\.[0-9]| ?(?:times|char|iter|round))"
# A phrase that runs to the end of its line or clause.
_PHRASE = (
    r"(?i:pass(?:word|phrase))(?: for \w{1,30})?(?:=|: | is )"
    r"((?:[A-Za-z0-9]{1,12} ){2,11}[A-Za-z0-9]{2,12})(?=\r?\n|\Z)"
)
_QUOTED = r"[\"']([\w+/=-]{16,200})[\"']"


def _is_made_up(value: str) -> bool:
    """Letters with a number in or after them, as people choose passwords and hardly any name is spelt."""
    is_name = re.fullmatch(
        r"[0-9a-f-]+|[A-Z0-9_-]+|[a-z0-9]+(?:[_-][a-z0-9]+)+(?<![a-z][0-9]{3})|[A-Za-z]+[0-9]|.*__.*"
        r"|[a-z]+(?:[A-Z][a-z]+){2,}[0-9]*|[0-9]+-?[A-Za-z]+|[A-Za-z]+-[1-5][0-9]{2}",
        value,
    )
    has_word = re.search(r"[a-z]{3}", value) and re.search(r"[0-9]", value)
    return is_strong(value) or bool(has_word and not is_name and is_password(value))


def _has_every_kind(value: str) -> bool:
    return _is_made_up(value) and not value.islower()


def _is_code(value: str) -> bool:
    is_in_groups = re.fullmatch(
        r"(\w{4}-)+\w{4}|(\w{5}-)+\w{5}", value
    ) and FUNCTION_WORDS.isdisjoint(value.split("-"))
    return bool(is_in_groups or (re.search("[0-9]", value) and is_password(value.replace(" ", ""))))


def _is_jumbled(value: str) -> bool:
    groups = re.split("[ -]", value.lower())
    unlike_words = [
        each for each in groups if re.search(r"[^aeiouy0-9]{3}|[a-z][0-9]|[0-9][a-z]", each)
    ]
    return FUNCTION_WORDS.isdisjoint(groups) and 2 * len(unlike_words) >= len(groups)


def _is_seed(value: str) -> bool:
    letters = re.sub("[ -]", "", value)
    return not letters.isalpha() or bool(
        re.search(r"(?i)[^aeiouy]{5}", letters) and " " not in value
    )


def _is_chosen_phrase(value: str) -> bool:
    """Words that make no sentence."""
    words = re.split("[ -]", value)
    is_about_one = (
        re.search(r"pass|secret|key|token|(?:ed|ing|ly|ble)\b", words[0]) or "pass" in value
    )
    return len(words) > 2 and FUNCTION_WORDS.isdisjoint(words) and not is_about_one


# What is spoken of, what may then be a secret, and the test that it must pass.
_RULES: list[tuple[str, str, Callable[[str], bool]]] = [
    (_PASSWORD, _TOKEN, _is_made_up),
    (_ACCESS, _TOKEN, _has_every_kind),
    (_SECOND_FACTOR, _BASE32, _is_seed),
    (_CODES, _CODE, _is_code),
    (_SIGNING, _HEX, is_random),
    (
        "passphrase|pass phrase|master password|mnemonic|seed phrase|recovery phrase",
        _WORDS,
        _is_chosen_phrase,
    ),
    (f"password|พาส|รหัส|setup key|{_SECOND_FACTOR}", _FOURS, _is_jumbled),
    (
        "passphrase",
        _WHOLE_PHRASE,
        lambda value: "pass" not in value.lower() and not is_stand_in(value),
    ),
    ("password|passwd|passphrase|secret|token|_key", _REJECTED, is_given),
    ("password|passcode|pin ", _NUMBER, bool),
    ("password|passphrase", _PHRASE, lambda value: _is_chosen_phrase(value.lower())),
    ("hmac|secret|token|sid,|auth", _QUOTED, is_generated),
    ("mnemonic", r"(?i:mnemonic)\W{1,4}((?:[A-Za-z]{3,9} ){11,23}[A-Za-z]{3,9})[\"']", bool),
    ("login|log in|sign in|creds|credentials|account", _PAIR, is_given),
]
CUES = frozenset(cue for cues, _, _ in _RULES for cue in cues.split("|"))


def _surroundings(lower: str, cues: set[str]) -> Iterator[Span]:
    """They do not overlap, so no text is searched twice."""
    done = 0
    for found in re.finditer("|".join(map(re.escape, sorted(cues))), lower):
        start, done = max(found.start() - _BEFORE, done), found.end() + _AFTER
        yield start, done


def find(text: str, lower: str, held: set[str]) -> Iterator[Span]:
    """`held` has the cues that the text holds."""
    for cues, pattern, test in _RULES:
        if spoken_of := held.intersection(cues.split("|")):
            for start, end in _surroundings(lower, spoken_of):
                for found in re.compile(pattern).finditer(text, start, end + 260):
                    value = found.lastindex or 0
                    if (
                        found.start() < end
                        and test(found[value])
                        and not is_marked_public(text, found.start(value))
                    ):
                        yield found.span(value)
