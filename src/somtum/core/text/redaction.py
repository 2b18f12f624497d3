"""Taking secrets and `<private>` passages out of text before it is stored or sent.

Every pattern starts at a literal or a boundary and cannot rescan what it has passed, so the
time is linear in the text.
"""

from __future__ import annotations

import re

from somtum.core.text.strings import well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

MARK = "[REDACTED]"

_PRIVATE_TAG = re.compile(r"<(/?)private(?:\s[^<>]{0,80})?>", re.IGNORECASE)
_KEY_BLOCK = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----.*?(?:-----END [A-Z0-9 ]{0,50}-----|\Z)",
    re.DOTALL,
)
_TOKEN = re.compile(
    r"""(?:(?<![A-Za-z0-9_-])|(?<=\\[nt]))(?=[\w.:+/=-]{14})(?:
      sk-(?:(?:ant|proj|or|svcacct|admin)-|(?=[\w-]{0,80}[0-9A-Z])|(?=[a-z]{20}))[\w-]{16,}
    | [sr]k_(?:live|test)_\w{10,} | whsec_[\w+/=]{16,}
    | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt|ptt)-[\w.-]{16,}
    | xox[a-z]-[\w-]{10,} | xapp-[\w-]{10,}
    | (?:AKIA|ASIA)[0-9A-Z]{16,} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,}
    | (?:npm|hf|gsk|r8|sbp|shpat|shpss|lin_api|ntn|do[por]_v1)_[A-Za-z0-9]{28,}
    | (?:xai|pplx)-[A-Za-z0-9]{32,} | pypi-[\w-]{40,} | dckr_pat_[\w-]{20,} | dapi[0-9a-f]{32}
    | hv[sb]\.[\w-]{20,} | SG\.[\w-]{16,}+\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{40,}
    | eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w-]* | [0-9]{8,10}:AA[\w-]{30,}
    )""",
    re.VERBOSE | re.ASCII,
)
# In each of these, group 1 is what stays and the rest is the secret. A pattern is tried only
# on text that holds one of its cues.
_AFTER_PREFIX = [
    (cues.split("|"), re.compile(pattern, re.ASCII))
    for cues, pattern in (
        (
            "://",
            r"(://[^\s/:@]{0,100}:)(?!\$|<|\{|[0-9]{1,5}[/?])\S{1,200}?(?=@[\w.\[-]{1,200}+(?!@|/[^\s@/]{0,40}@\w+\.))",
        ),
        ("hooks", r"(hooks\.slack\.com/services/|discord(?:app)?\.com/api/webhooks/)[\w/-]{16,}"),
        (
            "authorization",
            r"(?i)(authorization[\"']?: ?[\"']?(?:bearer|basic|token) )[\w.~+/=-]{8,}",
        ),
        ("bearer", r"((?i:bearer) )(?=[\w.~+/=-]{0,60}[0-9]|[\w.~+/=-]{24})[\w.~+/=-]{12,}"),
        ("curl", r"(curl [^\n]{0,200}?(?:-u|--user) ?[\"']?[^\s:]{1,60}:)(?!\$)[^\s\"']+"),
        ("mysql|sshpass", r"(mysql\w{0,8} [^\n]{0,200}?(?<= )-p|sshpass -p ?)(?!\$)\S{3,}"),
        (
            "login|redis-cli",
            r"((?:(?:docker|podman) login [^\n]{0,200}?(?<= )-p|redis-cli [^\n]{0,200}?(?<= )-a) )(?!\$)\S{3,}",
        ),
        (
            "sudo -s|password-stdin",
            r"(echo )(?![\"']?\$)\S{3,200}(?= \| ?(?:sudo -S|[^\n|]{0,80}--password-stdin))",
        ),
        ("secret set", r"(secret set [^\n]{0,100}?(?:--body|-b) )(?![\"']?\$)\S{4,}"),
        ("cookie:", r"(?i)(cookie: )(?=[^\n\"']{0,200}=[^\s;]{12})[^\n\"']+"),
        ("sig=|signature=", r"(?i)([?&](?:sig|x-amz-signature)=)[\w%+/=-]{12,}"),
        ("auth=", r"(auth=\([\"'][^\"'\n]{1,60}[\"'], ?[\"'])[^\"'\n]{3,200}"),
        ("<password>", r"(?i)(<password>)(?!\$|[^<\n]{0,200}$)[^<\n]{3,200}(?=</)"),
        (
            "password '|identified by",
            r"((?:PASSWORD|IDENTIFIED BY|(?i:with password|identified by)) ')[^'\n]{3,200}",
        ),
        ("--", r"(--(?:password|passwd|token|secret|api-key) )(?![$<-]|[a-z]{1,9}\b)\S{4,}"),
        (
            "password|passphrase|secret|token|key is|รหัสผ่าน|密码",
            r"(?i)((?:(?:password|passphrase|secret|token|api key)"
            r"(?: for [\w.-]{1,30})? is:? |รหัสผ่านคือ ?|密码是 ?)[\"'`]?)"
            r"(?=\S{0,40}[0-9])(?=\S{0,40}[a-z])[^\s\"'`]{6,}",
        ),
        (
            # With no sign between, only a jumble of capitals, small letters and digits is a secret.
            "password|token|secret",
            r"((?i:password|token|secret(?:_access_key)?) [\"'`]?)"
            r"(?=[\w/+]{0,40}[0-9][a-zA-Z])(?=[\w/+]{0,40}[a-z])(?=[\w/+]{0,40}[A-Z])[\w/+=]{10,}+(?![.(]\w)",
        ),
    )
]
_NAME_CUES = ("pass", "pw", "secret", "token", "credential", "key", "รหัสผ่าน", "密码", "パスワード")
_URL_PASSWORD = re.compile(r"://[^:/@]*:(.+)@|password=([^&]+)")
_ASSIGNMENT = re.compile(
    r"""(?P<name>pass(?:word|wd|phrase)|[_.-]pass|[_.;-]pwd|\bpwd?(?=[:=](?!\ ?/))|secret|token|credentials?
            |(?:api|access|private|account|auth|signing|encryption|master|license)[_\ -]?key
            |(?-i:_KEY)|รหัสผ่าน|密码|パスワード)
        (?:[_-]?(?:key|base|value|access|prod|dev|test|[0-9])|(?-i:_[A-Z]{2,12})){0,3}
        # What may stand between the name and the sign: a quote, a bracket, emphasis, a type.
        \\?["']?\]?\*{0,2}(?::\ (?:str|string)(?=\ =))?
        (?P<sign>[ \t]{0,3}(?:=>|:=|[:=：](?![:=]))(?:\*\*(?=\ ))?[ \t]{0,3}|(?-i:(?<=[A-Z]["'])),\ (?=["']))
        (?:(?P<quote>\\?["'`])(?P<quoted>[^\n]{1,500}?)(?P=quote)|["']?(?P<bare>[^\s"'`,;]+))""",
    re.VERBOSE | re.IGNORECASE,
)
# A name that ends so holds a fact about a secret.
_ABOUT_A_SECRET = re.compile(
    r"[A-Z_]*_(?:FILE|PATH|DIR|URL|URI|NAME|TYPE|TTL|LENGTH|LIMIT|HEADER|ID|EXPIRY|PREFIX)\b"
)
# A variable, a placeholder, a call or a type stands for a secret without being one.
_REFERENCE = re.compile(
    r"\$\{?[A-Za-z_]+\}?$|\$[({]|<[\w -]*>?$|\{[\w{ .}]*$|%(?:\w+%|\(\w+\)s)$|\*+$|\[REDACTED|\.\.\."
    r"|[A-Za-z_.]+[(\[](?!\w+[)\]]\w)|(?:[a-z_]+\.)+(?i:\w*(?:pass|pw|secret|token|key|cred)\w*|value|data|text)\)?$"
    r"|(?i:none|null|nil|true|false|undefined|str|string|required|optional|password|token"
    r"|include|omit|same-origin)\W?$|[A-Z]+(?:_[A-Z]+)+$"
)


def _split_private(text: str) -> tuple[list[str], list[str]]:
    """The parts outside and inside `<private>` tags. One that is never closed runs to the end."""
    outside: list[str] = []
    inside: list[str] = []
    depth, start = 0, 0
    for tag in _PRIVATE_TAG.finditer(text):
        (inside if depth else outside).append(text[start : tag.start()])
        depth = max(depth + (-1 if tag[1] else 1), 0)
        start = tag.end()
    (inside if depth else outside).append(text[start:])
    return outside, inside


def without_private(text: str) -> str:
    return "".join(_split_private(text)[0])


def private_parts(text: str) -> list[str]:
    return [part.strip() for part in _split_private(text)[1] if part.strip()]


def _is_secret(found: re.Match[str], value: str) -> bool:
    if len(value) < 4 or _REFERENCE.match(value):
        return False
    if _ABOUT_A_SECRET.match(found[0]):
        return False
    if found["name"] == "_KEY":  # Most such names are a cache's or a table's.
        return len(value) >= 16 and value.isalnum() and not value.isalpha()
    counted = found["name"].lower() == "token"
    if counted and (value.rstrip(".)").isdigit() or len(value) < 8):
        return False
    if found["quoted"] or found["sign"] == "=":
        return True
    # After a colon, a plain word that the sentence runs on from is prose.
    ends_line = found.string[found.end() : found.end() + 1] in "\r\n"
    word = value.rstrip(".)")
    plain = word.isalpha() and (word[1:].islower() or not word.isascii())
    return not plain or len(word) > 15 or (ends_line and word == value and not counted)


def _hide_assigned(found: re.Match[str]) -> str:
    group = "quoted" if found["quoted"] else "bare"
    if not _is_secret(found, found[group]):
        return found[0]
    start, end = (at - found.start() for at in found.span(group))
    return found[0][:start] + MARK + found[0][end:]


def passwords_in(url: str) -> list[str]:
    return [each for found in _URL_PASSWORD.findall(url) for each in found if each]


def without_password(url: str) -> str:
    return _URL_PASSWORD.sub(
        lambda found: found[0].replace(f":{found[1]}@", ":***@") if found[1] else "password=***",
        url,
    )


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """A user's own pattern. The original Somtum took JavaScript's spelling of named groups."""
    return re.compile(re.sub(r"\(\?<(?=[A-Za-z_])", "(?P<", pattern), re.IGNORECASE)


class Redactor:
    """The built-in patterns, which no setting turns off, and then the user's own."""

    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.own = [compile_pattern(pattern) for pattern in patterns]

    def __call__(self, text: str) -> str:
        text = _KEY_BLOCK.sub(MARK, without_private(well_formed(text)))
        text = _TOKEN.sub(MARK, text)
        folded = text.casefold()
        for cues, pattern in _AFTER_PREFIX:
            if any(map(folded.__contains__, cues)):
                text = pattern.sub(lambda found: found[1] + MARK, text)
        if any(map(folded.__contains__, _NAME_CUES)):
            text = _ASSIGNMENT.sub(_hide_assigned, text)
        for pattern in self.own:
            text = pattern.sub(lambda found: found[0] and MARK, text)
        return text
