"""Judging a value by itself: is it random, a password, or only a stand-in for one?"""

import re

MARK = "[REDACTED]"
Span = tuple[int, int]

_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+"
_STAND_IN = r"""(?x)
    \\?\$(?:[A-Z_][A-Z0-9_]*|[a-z_]+[0-9]?|[a-z]+(?:[A-Z][a-z]+)+|[0-9]|env:\w+)(?:$|[/"'.\\]|->)
  | \\?\$[({] | \#\{ | \{\{ | \{[\w .\[\]'"()]*\}?$ | <[\w .|/-]*(?:>|$) | %(?:\w+%|\(\w+\)s|[sdvq])$
  | \[REDACTED | \[[A-Za-z _-]+\]$ | \(\w+\)$ | \([a-z]+$ | \|\w+=
  | (?:id|src|type)=\w | __[A-Z_]+__$ | @[A-Za-z_]+@?$ | :[a-z_]+$ | ![A-Za-z]+$
  | [\W_]*$ | [a-z]{2,5}_(?:test_|live_)?$ | [\w-]{0,12}(?:\.\.\.|…|\*{3,}\w{0,4}|[xX]{4}[xX-]*)$
  | (?:~|\.\.?|/[a-z]{2,12}|/Users)/[\w./@-]*$ | [A-Z]:\\ | (?:https?|op|vault|file)://|arn:aws
  | [\w./-]+\.(?:pem|key|crt|json|txt|ya?ml|env|p12|jks|pub|py|[jt]sx?|md|go|rs|html)(?::[0-9]+)*$
  | [v^~]?[0-9]+\.[0-9]+\.[0-9]+(?:$|[@+-]) | \#[0-9a-fA-F]{6}$
  | (?i:ctrl|cmd|alt|shift)\+ | localhost:[0-9] | 0x[0-9a-f]{6,16}$ | [0-9]+/[0-9]+$
  | (?:env|file|vault|secret):[\w/.-]+$
  | (?i:(?:your|insert|replace|enter|paste)[_ -][a-z0-9_ -]+|your[a-z]+|[a-z_-]+[_-]here|change[_-]?me
      |none|null|nil|true|false|yes|no|on|off|undefined|empty|unset|required|optional|todo|tbd|n/a
      |str|string|bytes|password|passwd|pass|pwd|secret|token|redacted|hidden|masked|placeholder
      |1password|include|omit|same-origin|bearer|basic|stdin|prompt)$
"""
# Words of the trade that hold a digit, quantities, versions and dates.
_TERM = r"""(?xi)
    (?<![a-z0-9])[0-9][0-9.,]*-?(?:bits?|bytes?|char[a-z]*|digits?|[kmg]i?b|ms|min[a-z]*|hours?|days?|[smhdkx])\b
  | base(?:16|32|58|62|64)|sha-?(?:1|3|224|256|384|512)|md5|utf-?(?:8|16)|aes-?(?:128|192|256)|oauth-?[12]
  | [rhep]s(?:256|384|512)|rsa-?[0-9]{4}|(?:ed|x|curve)25519|argon2|pbkdf2|pkcs\#?[0-9]+|x\.?509|chacha20
  | secp[0-9]+[kr]1|p-?(?:256|384)|u?int(?:8|16|32|64)|\b(?:[uif](?:8|16|32|64)|2fa|s3|ec2|k8s|i18n|e2e|auth0)\b
  | b64|ipv[46]|uuid-?v?[47]|fido2|\bv[0-9][0-9.]*|_v[0-9]\b|^[0-9]{4}-[0-9]{2}-[0-9]{2}[\w:.+-]*$|^[0-9]+(?:\.[0-9]+)+$
"""


def words_of(name: str) -> list[str]:
    return [piece.lower() for piece in re.findall(_PIECE, name)]


def is_stand_in(value: str) -> bool:
    """A variable, a placeholder, a mask or a path, which stands for a secret without being one."""
    return bool(re.match(_STAND_IN, value))


def is_random(value: str, shortest: int = 12) -> bool:
    """Names come in runs as long as words; random text keeps changing between case and digits."""
    pieces = re.findall(_PIECE, value)
    size = sum(map(len, pieces))
    if size < shortest:
        return False
    if re.fullmatch(r"(?i)(?:0x)?(?=.*[a-f])(?=.*[0-9])[0-9a-f-]+", value):
        return True
    worded = sum(
        len(piece)
        for piece in pieces
        if len(piece) > 2
        and re.search(r"(?i)[aeiouy]", piece)
        and not re.search(r"(?i)[^aeiouy]{5}|^.{17}", piece)
    )
    changes_often = len(re.findall(r"[0-9][A-Za-z]|[a-z][A-Z]", value)) * 12 >= size
    return worded < size * 0.62 and (changes_often or (value.isalpha() and not worded))


def is_generated(value: str) -> bool:
    """Random as a whole, unlike a cache's key or a file's name with a hash at its end."""
    has_words = re.search(
        r"(?:^|[:/._-])[A-Z]?[a-z]{2,}[:/._-](?:[\w.-]{0,20}[:/._-])?[a-z]{3,}[:/._-]|[ :]", value
    )
    return not has_words and not is_stand_in(value) and is_random(value, 16)


def is_words(value: str) -> bool:
    """Prose or a name in code, with no digit or sign that a password would have."""
    rest = re.sub(_TERM, "", value[:300])
    is_plain = not re.search(
        r"[0-9!@#$%^&*+=~?|(]", rest.replace("?.", ".").lstrip("&*@$!").rstrip("?")
    )
    return is_plain and not is_random(rest, 14)


def is_variable(value: str) -> bool:
    """A name such as `new_token2` or `userId1`, which its digit does not make a password."""
    return bool(
        re.fullmatch(r"[a-z]+(?:(?:_[a-z]+)+|(?:[A-Z][a-z]+)*(?:Token|Key|Id|Hash))_?[0-9]", value)
    )


def is_password(value: str) -> bool:
    """Enough to take it for one where a password may well stand, but so may a word."""
    if value.isalpha() and len(value) < 14:
        return False  # Nearly always so in prose, and it spares a hook two large patterns.
    return len(value) >= 5 and not (is_stand_in(value) or is_words(value) or is_variable(value))


def is_strong(value: str) -> bool:
    """Made to satisfy a password policy, as no word and hardly any name is."""
    has_all_kinds = all(re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    is_odd = re.search(r"\w[!#$%^&*]|\w@\w*$", value) or (value.isalnum() and is_random(value, 10))
    return has_all_kinds and bool(is_odd) and is_password(value)


def is_given(value: str) -> bool:
    """Enough where nothing but a password can stand."""
    return len(value) >= 3 and not is_stand_in(value)
