"""Secrets known by the name that they are given: in assignments, flags, pairs and tables."""

import re
from collections.abc import Iterator
from functools import lru_cache

from somtum.core.text.redaction.values import (
    Span,
    is_generated,
    is_password,
    is_random,
    is_stand_in,
    is_strong,
    is_variable,
    is_words,
    words_of,
)

# How much a name says. The less it says, the more its value must look like a secret.
NOTHING, HINT, SECRET, PASSWORD = range(4)

_FOREIGN = (
    "รหัสผ่าน|密码|密碼|パスワード|비밀번호|пароль|contraseña|senha|kennwort|passwort|mot de passe"
)
_CUES = f"pass|pw|secret|token|key|cred|auth|salt|pepper|pin|psk|sess|sig|sid|seed|hmac|cookie|_pat|{_FOREIGN}"
CUES = frozenset(_CUES.split("|"))
_PASSWORD_WORD = r"""(?x)\w*(?:pass(?:word|wd|phrase|code)|pwd)|\w{0,8}pw|psk|pin
    |(?!by|com|sur|over|under|multi|low|high)\w*pass"""
_SECRET_WORD = (
    r"\w*(?:secret|token|(?:api|access|auth|priv|private|master|secret)key)|credentials?|creds"
)
_HINT_WORD = r"""(?x)\w*key|keys|secrets|tokens|auth|authorization|salt|pepper|\w*sess(?:id)?|session|jsessionid
    |sid|sig|signature|seed|hmac|pat|cookie"""
_KINDS_OF_KEY = r"""(?x)api|access|private|account|auth|signing|encryption|master|licen[sc]e|app|client|shared
    |preshared|subscription|secret"""
# After the telling word these make it a fact about a secret, and before it something else.
_ABOUT = r"""(?x)(?:file|path|dir|url|uri|name|type|kind|ttl|len|length|size|limit|header|id|prefix|suffix|field
    |label|count|rate|polic(?:y|ie)|regex|pattern|expir\w*|timeout|lifetime|age|at|day|second|minute|hour|endpoint
    |ref|arn|env|var|mode|method|algorithm|alg|format|enabled?|required?|error|message|msg|hint|placeholder
    |min|max|input|provider|store|manager|version|usage|budget|issuer|audience|scope|through|round|strength
    |reset|user|username|host|port|domain|command|cmd|stdin|source|location|prompt|text|title|alias|encoder|class
    |selector|index|column|status|strategy|validator|schema|backend|number|fingerprint|rule|mismatch|authentication
    |sha|digest|hasher|encryption|iteration|cost|complexity|history|attempt|rotation|service|helper|engine|driver|store|ring)s?"""
_OTHER = r"""(?x)max|min|num|has|is|use|show|no|allow|forgot|invalid|wrong|public|pub|publishable|site|cache|primary
    |foreign|sort|partition|idempotency|row|object|s3|storage|page|next|continuation|cancellation|design|color
    |first|second|render|eos|bos|pad|unk|gpio|led|random|lock|routing|gpg|ask|kms|existing|pull|tls|recv"""

_LONGEST_HEADING = 500
_SIGN = r"""(?xa)[\w.-]{0,60}+
    # What may stand between the name and the sign: a quote, a bracket, emphasis, a type.
    (?P<closer>\\?["'`]?(?:\[[0-9]*\]|\])?\*{0,2}(?::\ ?&?(?:str|string|secretstr)(?=\ ?=)|\ string(?=\ =))?)
    (?P<sign>[ \t]{0,24}(?!(?<=\ ):[a-z])(?:=>|[:?]=|[:=：](?![:=]))(?:\*\*(?=\ ))?[ \t]{0,24}
      | (?:(?:,|\ \{)?\s{1,40}|,|(?:</name)?>\s{0,40}<)["']?(?:(?:parameter)?value|default)
        ["']?\ {0,9}[:=>]\ ?
      | (?<=["']),\ ?(?=["']) | \((?=["']) | >(?=[^<\n]{1,500}</) | [ \t]{1,24})"""
_VALUE = r"""(?x)(?:[|>]-?\n[ \t]+)?(?:[bru]?(?P<quote>\\?["'`])
    (?P<quoted>(?:\\.|[^\\\n]){0,500}?)(?P=quote)
    | ["']?(?P<bare>(?:(?![;&,][\w ]{1,30}=|["'`](?!\w)|\\[n"]|</)\S){1,300}))"""
_EXPRESSION = r"[&*!(]*[A-Za-z_$@][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*"
# What prose and schemas say of a password.
_SAID_OF_ONE = r"""(?xi)\w*(?:ed|ing|ly|[ai]ble|ive|ional|ory|less|ness|tion)
    |\w*(?:pass|pw|secret|token|key|cred|hash)\w*
    |(?:in)?(?:correct|valid|secure)|wrong|weak|strong|short|long|blank|plain\w*|random|different|identical|same
    |(?:option|flag|argument|parameter|prompt)s?|switch|instead
    |value|text|varchar|char|any|unknown|number|int|bool\w*|field|input|data|[bs]crypt|default|public|private
    |present|absent|stale|unique|above|below|there|here|\w+where|fine|okay|good|safe|gone|broken|known|shown|sent|set"""


@lru_cache(maxsize=4096)
def weight(name: str) -> int:
    if re.search(f"(?:{_FOREIGN})$", name.lower()):
        return PASSWORD
    words = words_of(name)
    if len(name) > 20 and is_random(name):
        return NOTHING
    for at in reversed(range(len(words))):
        word, before = words[at], words[at - 1] if at else ""
        if re.fullmatch(_ABOUT, word):
            return NOTHING
        if re.fullmatch(_PASSWORD_WORD, word):
            found = PASSWORD
        elif re.fullmatch(_SECRET_WORD, word) or (
            word == "key"
            and (re.fullmatch(_KINDS_OF_KEY, before) or (name.isupper() and words[1:]))
        ):
            found = SECRET
        elif re.fullmatch(_HINT_WORD, word):
            found = HINT
        else:
            continue
        return NOTHING if re.fullmatch(_OTHER, before) else found
    return NOTHING


def is_chosen_word(value: str) -> bool:
    """A word or a phrase that could be a password, and is not what one says about a password."""
    if value.count("-") >= 2:
        return not re.search(
            r"(?i)\b(?:to|of|the|in|not|time|only|secret|token|key|credentials)\b", value
        )
    is_word = value.isascii() and value.isalpha() and len(value) >= 6
    return is_word and not is_stand_in(value) and not re.fullmatch(_SAID_OF_ONE, value)


def _fits(name: str, value: str, is_literal: bool) -> bool:
    """`is_literal` says that the value is surely data, and neither code nor prose."""
    level = weight(name)
    if level == NOTHING or len(value) < 4 or is_stand_in(value):
        return False
    if level == HINT:
        is_id = re.fullmatch(r"[0-9a-f-]{36}", value) and re.search(r"(?i)sess|sid|^key$", name)
        is_id = is_id or re.search(r"/.*\.[a-z]{3,4}$", value)  # An object's key in a bucket.
        return (not is_id and is_generated(value)) or (name.isupper() and is_strong(value))
    if is_words(value):
        # With a word of unknown meaning at its end, the name may only be about a secret.
        if name.isascii() and not weight(words_of(name)[-1]) and not is_chosen_word(value):
            return False
        # The name of a field or a variable, or a message about one.
        if re.fullmatch(r"[A-Z]+(?:_[A-Z0-9]+)+", value) or not value.isascii():
            return level == PASSWORD and not (name.isascii() or " " in value) and is_literal
        if (
            words_of(value)[-1:] == words_of(name)[-1:]
            and name.lower() != "password"
            and ("key" in name.lower() or "token" in name.lower())
        ):
            return False
        if " " in value and re.search(
            r"(?i)^(?-i:[A-Z][a-z]+) [a-z]|pass|token|secret|\bkey", value
        ):
            return False
        if level == SECRET:
            return (
                is_literal
                and bool(re.search(r"(?i)secret|(?:api|ing|ion).?key", name))
                and len(value) >= 8
            )
        return is_literal and not re.fullmatch(
            r"(?i)\w+[_-]password|(?:current|new)-password", value
        )
    if level == SECRET:
        if re.fullmatch(r"[a-z]+(?::[a-z{}]*[0-9*]*)+", value):
            return False  # A key in a cache.
        return len(value) >= (12 if value.replace("_", "").isdigit() else 7)
    return not (re.fullmatch(r"[0-9.%/]+", value) and words_of(name) == ["pass"])


def _is_code(value: str, rest_of_line: str) -> bool:
    head = re.match(_EXPRESSION, value)
    if not head:
        return value[0] in "[{(" and (not value[1:2].isalnum() or is_words(value[1:].rstrip(")")))
    tail = value[head.end() :]
    if not tail or tail in ("!", "?"):
        is_dotted = re.fullmatch(r"[a-z_]{2,}[0-9]?(?:\.[A-Za-z_]{2,}[0-9]?)+!?", value)
        return bool(is_dotted) or is_variable(value)
    if tail.lstrip("!")[:1] not in ("(", "[", "<", "{") or re.search(r"[)\]][\w#$%@^]", tail):
        return False
    # A function is not called `Winter(2031)` or `Ab$9(x)`.
    if re.match(r"[A-Z][a-z]+\([0-9]+\)|\w+\$", value) and not re.search(
        r"(?i)char|str|text", head[0]
    ):
        return False
    closing = ")]>}"["([<{".index(tail.lstrip("!")[0])]
    is_closed = closing in tail + rest_of_line or tail[-1] in "([{"
    return bool(is_closed) and not is_random(
        head[0], 5 if head[0].isalnum() and not is_words(head[0]) else 14
    )


def _trimmed(value: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    value = value.rstrip(".,;:\\")
    for opening, closing in ("()", "{}", "[]"):
        if opening not in value:
            value = value.rstrip(closing)
    return value.rstrip(".,;")


def _follows_a_name(name: str, value: str) -> bool:
    """With only a space between them, the value must be unlike any word."""
    if weight(name) == HINT or not is_password(value) or not re.search(r"[A-Za-z]", value):
        return False
    if re.fullmatch(r"[a-z]+[0-9]|[0-9a-f]{7,12}|\S*://\S*|[a-z_-]+=.*|\(.*|.* .*", value):
        return False
    if is_random(value) or is_strong(value):
        return True
    return weight(name) == PASSWORD and name.lower() not in ("pass", "pin")


def _is_secret(name: str, sign: str, value: str, is_quoted: bool, rest: str) -> bool:
    """`rest` is what follows the value on its line."""
    is_exported = name.isupper() and sign == "="
    may_be_code = not is_quoted and (not is_exported or is_words(value.partition("(")[0]))
    if may_be_code and _is_code(value, rest):
        return False
    if sign.isspace():
        if not name.startswith("-"):
            return _follows_a_name(name, value) and _fits(name, value, False)
        return value[0] != "-" and _fits(name, value, is_quoted or is_chosen_word(value))
    if sign[0] in ",(" and "value" not in sign:
        # An argument beside a name may as well be the next name of a list.
        is_set = name.lower().endswith("setpassword") or (name.isupper() and rest[1:3] == ");")
        return (is_set or (" " not in value and is_password(value))) and _fits(name, value, is_set)
    if is_quoted or is_exported or sign == ">" or (name.startswith("-") and sign == "="):
        return _fits(name, value, True)
    ends_there = not rest or rest.startswith((" #", "&")) or (sign == "=" and rest[0] in " ;")
    is_setting = ends_there and (sign != " = " or "-" in value)
    return _fits(name, value, is_setting and (is_chosen_word(value) or not name.isascii()))


def _assigned(text: str, name: str, sign: re.Match[str]) -> Span | None:
    found = re.compile(_VALUE).match(text, sign.end())
    is_test_result = name in ("PASS", "Pass") and sign["sign"].startswith(":")
    if not found or is_test_result:
        return None
    is_quoted = found["quoted"] is not None
    start = found.start("quoted" if is_quoted else "bare")
    value = found["quoted"] if is_quoted else _trimmed(found["bare"])
    if name == "pass" and sign["sign"].startswith(":") and found["quote"] == "`" and " " in value:
        return None  # "Check that the tests pass: `make test`", as the journal words a command.
    if default := re.fullmatch(r"(\$\{\w+:[-=]?)([^}?]+)\}", value):
        start, value = start + len(default[1]), default[2]
    end = start + len(value)
    rest = text[end : end + 200].partition("\n")[0].rstrip()
    if not value or not _is_secret(name, sign["sign"], value, is_quoted, rest):
        return None
    # Only the start of a very long value was judged.
    more = re.compile(r"[^\s\"']*").match(text, end) if len(value) >= 290 else None
    return start, more.end() if more else end


def _assignments(text: str, lower: str, cues: list[Span]) -> Iterator[Span]:
    done = 0
    for start, end in cues:
        sign = start >= done and re.compile(_SIGN).match(lower, end)
        if not sign:
            continue
        done = sign.start("closer")
        head = re.match(r"[\w.-]*", text[max(start - 60, 0) : start][::-1], re.ASCII)
        name = text[start - (head.end() if head else 0) : done]
        is_in_an_arn = "arn:" in text[max(start - 70, 0) : start].rpartition(" ")[2]
        if weight(name) and not is_in_an_arn and (span := _assigned(text, name, sign)):
            done = span[1]
            yield span


def _table(text: str, start: int, end: int) -> tuple[list[Span], int]:
    """The secrets below this line if it heads CSV or a drawn table, and where its rows end."""
    line = text[start:end]
    separator = max("|\t,;", key=line.count)
    spans: list[Span] = []
    if (
        separator not in line
        or len(line) > _LONGEST_HEADING
        or (separator != "|" and line[0].isspace())
    ):
        return spans, end + 1
    headings = [cell[0].strip(" \r\"'*\ufeff") for cell in _cells(line, separator)]
    headings[0] = headings[0].rpartition(": ")[2]
    named = headings[1:-1] if line.lstrip().startswith("|") else headings
    is_heading = all(re.fullmatch(r"[\w-]+(?: [\w-]+){0,3}", each) for each in named)
    telling = [at for at, each in enumerate(headings) if is_heading and weight(each)]
    for row in re.compile(r"\n(.*)").finditer(text, end) if telling else ():
        cells = _cells(row[1], separator)
        if len(cells) == len(headings):
            is_data = separator != "|" and ", " not in row[1]
            for column in telling:
                value = cells[column][0].strip(" \r\"'`")
                if not value or " " in value or _is_code(value[:300], ""):
                    continue
                if _fits(headings[column], value[:300], is_data and is_chosen_word(value[:300])):
                    at = row.start(1) + cells[column].start() + cells[column][0].index(value)
                    spans.append((at, at + len(value)))
        elif not re.fullmatch(r"[-+=| :]+\r?", row[1]):
            break
        end = row.end()
    return spans, end + 1


def _cells(line: str, separator: str) -> list[re.Match[str]]:
    return list(re.finditer(rf'(?:^|(?<=[{separator}]))(?:"[^"]{{0,500}}")?[^{separator}]*', line))


def find(text: str, lower: str, held: set[str]) -> Iterator[Span]:
    """`held` has the cues that the text holds."""
    cues = sorted(found.span() for cue in held & CUES for found in re.finditer(cue, lower))
    yield from _assignments(text, lower, cues)
    done = 0
    for start, _ in cues:
        if start >= done and (end := text.find("\n", start, start + _LONGEST_HEADING)) > 0:
            line_start = text.rfind("\n", done, start) + 1 or done
            spans, done = _table(text, line_start, end)
            yield from spans
