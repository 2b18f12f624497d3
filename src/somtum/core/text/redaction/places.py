"""Secrets known by where they stand: in addresses, headers, commands, files, calls and sentences."""

import re
from collections.abc import Callable, Iterator

from somtum.core.text.redaction.names import is_chosen_word
from somtum.core.text.redaction.values import (
    Span,
    is_generated,
    is_given,
    is_password,
    is_random,
    is_strong,
)

# A rule is its cues in lower case, a pattern whose last matched group is the value, and the test
# that the value must pass. It is tried only on text that holds a cue.
Rule = tuple[str, str, Callable[[str], bool]]

_ARGUMENT = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})"|(?!-)([^\s'"`]{1,200}))"""
_STRING = r"""(?:'([^'\n]{1,200})'|"([^"\n]{1,200})")"""
_SAME_COMMAND = r"(?:(?! \| | && |; )[^\n]|(?<=\\)\n){0,300}?"
_SPOKEN = (
    r"""(?:["'`“]([^\n"'`”]{4,99})["'`”]|\*{0,2}([!-~]{4,200}?)(?=[.,;)*"'`]{0,3}(?:[^!-~]|\Z)))"""
)
_PASSWORD = r"\b(?i:pass(?:word|phrase|code|wd)|pwd?|pin|creds|credentials)"
_WHOSE = r"(?: (?:for|of|on|to|in|at|I|we)(?: [^\s,;]{1,60}(?<!:)(?=:?\s)){1,6}?)?"
# A colon straight after the name makes an assignment, which `names` judges.
_IS = (
    r"(?: is| was| are|'s| to| (?:will|should) be|(?i:(?<!password)(?<!pwd)(?<!phrase)(?<!token)(?<!secret)):)"
    r"(?: now| still| just| set to| changed to)?:?\s{1,2}"
)


def _is_spoken_password(value: str) -> bool:
    is_code = re.match(
        r"[A-Za-z_.]+[(\[](?:[A-Za-z_.()\[\]]*$|['\"])|[A-Z_]+=|\w+\($|#[0-9]+$|\([a-z]+$", value
    )
    return is_password(value) and not is_code and " " not in value


def _is_spoken_secret(value: str) -> bool:
    return len(value) >= 8 and _is_spoken_password(value) and bool(re.search(r"[0-9]", value))


def _is_word_list(value: str) -> bool:
    return not re.search(r"\b(?:the|and|for|with|are|not|you|your|from|when|that)\b", value)


def _flag(tools: str, flags: str, test: Callable[[str], bool] = is_given) -> Rule:
    """A flag that takes a password with these tools, and a port or a path with others."""
    return (
        tools,
        rf"(?:{tools})\w{{0,10}}(?![\w-]){_SAME_COMMAND}(?<= )(?:{flags}){_ARGUMENT}",
        test,
    )


_ADDRESSES: list[Rule] = [
    (
        "://",
        r"://[^\s/:@]{0,100}(?:@[\w.-]{1,60})?:(?![0-9]{1,5}[/?\"'])([^\s/\"']{1,200}|\S{1,200}?)"
        r"(?=@[\w.\[${/-]{1,200}+(?![@!#%]|/[^\s@/]{0,40}@\w+\.))",
        is_given,
    ),
    # An error quotes the address that could not be parsed, so its colon may be missing.
    ("//", r"\w//[\w.-]{1,60}:([^\s/\"'@]{3,99}+)@\w", is_given),
    ("://", r"://([\w-]{16,200}+)(?::[\w-]{0,20})?@", is_generated),
    ("@tcp(|@unix(|@/", r"\w:(?!//)([^\s\"']{1,200}?)@(?:tcp\(|unix\(|/\w)", is_given),
    (
        "@",
        r"(?<![^\s\"'`=(])(?!mailto|npm:|sha)[\w.-]{1,60}+:(?!//)([^\s\"']{3,99})"
        r"@(?!sha256)[A-Za-z0-9][\w.-]{1,99}+(?=:[0-9]|/|(?:(?<=[a-z])|(?<=\.[0-9])|(?<=\.[0-9]{2})|(?<=\.[0-9]{3}))"
        r"(?:[\s\"']|\Z))",
        lambda value: is_password(value) and not re.search(r"(?:^|:)v?[0-9]+\.[0-9]", value),
    ),
    ("@", r"\w[:/]([^\s\"':/@]{3,99}+)@(?://)?[\w.-]{1,99}+:[0-9]{4,5}[/:]\w", is_given),
    (
        "sqlplus|expdp|impdp|rman |jdbc:oracle|sqlldr",
        r"(?:(?:sqlplus|expdp|impdp|rman|sqlldr)[^\n/]{0,40}[ =]|jdbc:oracle:\w{3,4}:)\w{1,40}/([^\s@]{3,99})",
        is_given,
    ),
    (
        "hook",
        r"(?:hooks\.slack\.com/\w{1,12}/|discord(?:app)?\.com/api/webhooks/|office\.com/webhookb2/"
        r"|hooks\.zapier\.com/hooks/catch/)([\w/@-]{16,})",
        is_given,
    ),
    ("/v2/|/v3/", r"\.[a-z]{2,6}/v[23]/([\w-]{24,64}+)(?![./])", is_generated),
    ("/bot", r"/bot([0-9]{8,10}:[\w-]{30,})", is_given),
    ("code=|appid=|jwt=|sas=", r"[?&](?:code|appid|jwt|sas)=([\w%.+/=-]{16,})", is_random),
    (
        "key=|auth=|sig=",
        r"[?&](?:key|auth|sig)=([\w%+=-]{10,}+)(?![./])",
        lambda value: is_password(value) and bool(re.search(r"[0-9][A-Za-z]", value)),
    ),
    (
        "authorization",
        r"(?i)authorization[\"']?[:=,] ?[\"']?(?:bearer|basic|token|bot|api-?key|ssws) ([\w.~+/=|:-]{8,})",
        lambda value: is_password(value) or (is_given(value) and is_random(value, 8)),
    ),
    ("bearer", r"(?i)bearer ([\w.~+/=|-]{12,})", is_password),
    (
        "cookie:",
        r"(?i)cookie: ((?=[^\n\"']{0,200}=[^\s;]{12})[^\n\"']{1,4000})",
        lambda value: any(map(is_password, re.findall(r"=([^\s;]{12,})", value))),
    ),
]
_COMMANDS: list[Rule] = [
    _flag("mysql|mariadb", r"-p(?![0-9.]+:[0-9])"),
    _flag("7z|rar", "-h?p"),
    ("sshpass", rf"sshpass -p ?{_ARGUMENT}", is_given),
    _flag(
        "docker login|podman login|registry login|oc login|az login|acr login|cf login|twine", "-p "
    ),
    _flag(
        "mongo|cqlsh|cypher-shell|influx|smbmap",
        "-p ",
        lambda v: is_given(v) and ":" not in v[:6] and not v.isdigit(),
    ),
    _flag("mongo", "-p", is_strong),
    _flag("lftp", r"-u \w{1,40},"),
    _flag("redis-cli|valkey-cli", "-a "),
    _flag("sqlcmd|bcp|isql|tsql|osql|zip|unzip|ipmitool|mosquitto_", "-P ?"),
    _flag("ldap|generic-password|internet-password", "-w "),
    _flag("mysqladmin", "password "),
    _flag("redis-cli", "requirepass |masterauth "),
    (
        "--from-literal",
        rf"(?<=secret ){_SAME_COMMAND}--from-literal[= ][\w.-]{{1,60}}={_ARGUMENT}",
        is_password,
    ),
    _flag("ssh-keygen", "-[NP] "),
    _flag("openssl", "-[kK] "),
    _flag("security", "-[pP] ", is_password),
    _flag("snmp", "-[cAX] ", is_password),
    _flag("secret set|secret create|put-parameter|secrets create", "(?:--body|-b|--value)[ =]"),
    ("secret-string", rf"--secret-string[ =]{_ARGUMENT}", is_password),
    (
        "curl|wget|http|smbclient",
        rf"\b(?:curl|wget|https?|smbclient) {_SAME_COMMAND}(?<= )(?:-[uUa]|--(?:proxy-)?user|--auth)[ =]?"
        r"[\"']?[^\s:%]{0,60}[:%]([^\s\"']{1,200})",
        is_given,
    ),
    ("pass:", r"-pass\w{0,4} [\"']?pass:([^\s\"']{1,200})", is_given),
    (
        "sudo -s|-stdin|chpasswd|-fd 0|secret create|--with-token|--data-file=-",
        rf"(?:echo|printf) (?:-n )?{_ARGUMENT} ?\| ?(?:sudo -S|[^\n|]{{0,80}}"
        r"(?:-stdin|chpasswd|-fd 0|secret create|--with-token|--data-file=-))",
        is_given,
    ),
    ("htpasswd", rf"htpasswd -\w{{0,4}}b\w{{0,4}} (?:\S{{1,99}} ){{1,2}}{_ARGUMENT}", is_given),
    ("rabbitmqctl", rf"(?:add_user|change_password) \S{{1,60}} {_ARGUMENT}", is_given),
    (
        "wpa_passphrase|net use",
        rf"(?:wpa_passphrase |net user |/user:)\S{{1,60}} {_ARGUMENT}",
        is_password,
    ),
    ("vault ", r"vault (?:login|operator unseal) ([\w.+/=-]{16,})", is_random),
    ("securestring", rf"ConvertTo-SecureString (?:-String )?{_STRING}", is_given),
    ("auth ", r"\bAUTH (?:\w{1,30} )?(\S{6,200})", _is_spoken_secret),
]
_FILES_AND_CODE: list[Rule] = [
    # .pgpass and .netrc
    (
        ":",
        r":(?<=[\w*]:)(?:[0-9]{4,5}|\*):[A-Za-z*][\w*-]{0,60}:[A-Za-z*][\w.*@-]{0,60}:([^\s'\"]{3,99})",
        is_given,
    ),
    ("machine ", r"\bmachine \S{1,99}\s{1,9}login \S{1,99}\s{1,9}password (\S{1,200})", is_given),
    (
        "password '|identified ",
        r"(?:PASSWORD|(?i:(?:with|encrypted|login) password|identified (?:with \w{1,40} )?by)) "
        + _STRING,
        is_given,
    ),
    ("identified by", r"IDENTIFIED BY (\w[^\s;]{3,99})", is_password),
    (
        "auth|login(|credential",
        r"(?:auth ?= ?|Auth|\.login|Credentials?)\((?:[\"'][^\"'\n]{1,60}[\"']|\w{1,30}), ?"
        + _STRING,
        is_given,
    ),
    ("jwt.", rf"jwt\.(?:sign|verify|encode|decode)\([^\n,]{{1,99}}, ?{_STRING}", is_given),
    (
        "curl",
        rf"curl {_SAME_COMMAND}(?<= )(?:-b|--cookie) [\"']?\w{{1,40}}=([^\s\"']{{8,500}})",
        is_password,
    ),
    (
        "getconnection(|pdo|mysqli",
        rf"(?:getConnection|PDO|PDO->__construct|mysqli\w{{0,13}})\([^\n,]{{1,200}}, ?[^\n,]{{1,60}}, ?{_STRING}",
        is_given,
    ),
    # A test types into a form's field.
    (
        "password",
        rf"(?i:password)[^\n;]{{0,30}}?(?:\.(?:fill|type|send_?[kK]eys)\("
        rf"|(?<=[\]d][\"']), (?=[\"']\S*[0-9!])){_STRING}\)",
        is_given,
    ),
    (
        "env",
        r"(?:PASS|PASSWORD|SECRET|TOKEN|KEY)[\"'\])]{0,2} (?:\|\||\?\?|or) " + _STRING,
        is_password,
    ),
    ('"auth"', r'"auth": ?"([\w+/]{10,}+=*)"', lambda value: is_random(value, 10)),
    # A row of accounts with no heading: an address, and then what can only be its password.
    ("@", r"@[\w-]{1,60}+(?:\.[a-z]{2,20}){1,3}[,:;]([^\s,;:/@\"']{8,60}+)(?![^\s,;])", is_strong),
    (
        "passphrase",
        r"(?m)^[\w -]{0,20}(?i:passphrase) ?[:=] ?((?:[a-z]{3,12} ){3,7}[a-z]{3,12})\r?$",
        _is_word_list,
    ),
    ('"kty"', r'"(?:d|p|q|dp|dq|qi|k)": ?"([\w-]{16,})"', is_given),
    # An app password in groups of four, and a wallet's words.
    (
        "pass",
        r"(?i:pass)[^\n]{0,30}?[:=s] ?[\"']?((?:[a-z]{4} ){3}[a-z]{4})(?=[\"'\r\n]|\Z)",
        lambda v: is_random(v.replace(" ", "")) or bool(re.search("[^aeiouy ]{4}", v)),
    ),
    (
        "mnemonic|seed|recovery phrase",
        r"(?i:mnemonic|seed|recovery)(?i:[ _]phrase| words)?(?: is)?[\"']?[ :=]{1,3}[\"']?"
        r"((?:[a-z]{3,8} ){11,23}[a-z]{3,8})\b",
        _is_word_list,
    ),
]
_SENTENCES: list[Rule] = [
    (
        "passw|passp|passc|pw|pin |creds|credentials",
        _PASSWORD + _WHOSE + _IS + _SPOKEN,
        _is_spoken_password,
    ),
    (
        "password|passphrase",
        rf"(?i:password|passphrase){_WHOSE} is:? "
        r"(?:([A-Za-z-]{6,60})(?=\.?(?:\n|\Z)|, | \()|[\"']([A-Za-z -]{6,60})[\"'])",
        lambda value: is_chosen_word(value.replace(" ", "-")),
    ),
    ("key ", r"\b(?i:key)" + _WHOSE + r" is:? " + _SPOKEN, is_strong),
    ("pin ", r"\b(?i:pin)(?: code)?" + _WHOSE + r" is ([0-9]{4,8})\b", is_given),
    (
        "secret|token|key",
        r"\b(?i:secret|token|(?:api|access|license) key)" + _WHOSE + _IS + _SPOKEN,
        _is_spoken_secret,
    ),
    (
        "secret|token|key|credential|password",
        r"(?<![\w-])(?<!ache )(?<!ency )(?<!blic )(?<!cate )(?<!mary )(?<!RSA )(?<!GPG )(?<!gpg )"
        r"(?i:secret|token|key|credential|password)s?\b"
        r"(?:(?!(?i:commit|fix|bug|cache|sha|hash|id\b|print|pub|digest|contract|address))[^\n/.]){0,40}?"
        r"(?:[ \"'`(]|:\n{1,2})([\w+/=-]{20,}+)(?!\.\w)",
        lambda value: is_generated(value) and not re.match(r"\w+=\w|AAAA|pk_", value),
    ),
    (
        "login|log in|sign in|creds|credentials",
        r"(?i:log ?in|sign in|creds|credentials)\b[^\n/]{0,40}? [\w.@-]{2,60}(?: / |:| with )"
        + _SPOKEN,
        lambda value: _is_spoken_password(value) and bool(re.search("[A-Za-z]{2}.*[0-9]", value)),
    ),
    (
        "as the pass|as my pass|as pass",
        r"(?<= )(\S{5,99}) as (?:the |my )?password",
        _is_spoken_password,
    ),
    (
        "รหัส|密码|密碼|パスワード|비밀번호|пароль|contraseña|senha|passwort|mot de passe",
        r"(?i:รหัส(?:ผ่าน|(?!สินค้า|ลูกค้า|ไปรษณีย์|พนักงาน|อ้างอิง))"
        r"|密[码碼]|パスワード|비밀번호|пароль|contraseña|senha|passwort|mot de passe)"
        r"(?:[^\n]{0,40}?(?:คือ|เป็น|是|为|は|는| es | é | ist | est |[:：]))? ?" + _SPOKEN,
        _is_spoken_password,
    ),
]
_RULES = [*_ADDRESSES, *_COMMANDS, *_FILES_AND_CODE, *_SENTENCES]
CUED: dict[str, list[int]] = {}
for _at, _rule in enumerate(_RULES):
    for _cue in _rule[0].split("|"):
        CUED.setdefault(_cue, []).append(_at)


def _manifest_data(text: str) -> Iterator[Span]:
    """Every value of a Kubernetes secret, whatever its name."""
    for block in re.finditer(r"(?m)^(?:stringD|d)ata:\r?\n(?>(?:[ \t].*+\n?)+)", text):
        kinds = re.findall(r"kind: (\w+)", text[max(block.start() - 600, 0) : block.start()])
        if kinds[-1:] == ["Secret"]:
            entry = re.compile(r"(?m)^ +[\w.-]+: [\"']?([^\r\n\"']+)")
            for found in entry.finditer(text, *block.span()):
                if is_given(found[1]):
                    yield found.span(1)


def find(text: str, held: set[str]) -> Iterator[Span]:
    """`held` has the cues that the text holds."""
    if "kind: Secret" in text:
        yield from _manifest_data(text)
    for at in {at for cue in held for at in CUED.get(cue, ())}:
        _, pattern, test = _RULES[at]
        for found in re.finditer(pattern, text):
            value = found.lastindex or 0
            if test(found[value]):
                yield found.span(value)
