"""Secrets known by their own look: providers' tokens, private keys and long random strings."""

import re
from collections.abc import Iterator

from somtum.core.text.redaction.values import Span, is_random

_SHORTEST_RUN = 16
_RUN = re.compile(rf"[\w.:+/=~$-]{{{_SHORTEST_RUN},}}", re.ASCII)
_TOKEN = r"""(?xa)(?:(?<![A-Za-z0-9_-])|(?<=\\[nt]))(?:
      sk-(?:(?:ant|proj|or|svcacct|admin)-|(?=[\w-]{0,80}[0-9A-Z])|(?=[a-z]{20}))[\w-]{16,}
    | [sr]k_(?:live|test)_\w{10,} | whsec_[\w+/=]{16,}
    | gh[pousr]_[A-Za-z0-9]{20,} | github_pat_\w{20,} | gl(?:pat|rt|dt|ptt|cbt|oas)-[\w.-]{16,}
    | xox[a-z]-[\w-]{10,} | xapp-[\w-]{10,}
    | (?:AKIA|ASIA)[0-9A-Z]{16,} | AIza[\w-]{30,} | ya29\.[\w.-]{20,} | GOCSPX-[\w-]{20,} | 1//0[\w-]{30,}
    | (?:npm|hf|gsk|r8|sbp|shp(?:at|ss|ca|pa)|lin_api|ntn|do[por]_v1|sk|secret|sntry[su]|glsa|glc|pul
        |rubygems|figd|pscale_(?:pw|tkn)|nfp|rnd|bkua|sb_secret|lsv2_pt|ops)[_-][A-Za-z0-9]{28,}[\w=-]*
    | (?:xai|pplx|tvly|key)-[A-Za-z0-9]{32,} | pypi-[\w-]{40,} | dckr_pat_[\w-]{20,} | dapi[0-9a-f]{32}
    | (?:PMAK|NRAK|xkeysib|sq0atp|sq0csp|tskey-[a-z]{3,8})-[\w-]{20,} | dp\.(?:st|pt|sa|ct)\.[\w.-]{30,}
    | SK[0-9a-f]{32}\b | [0-9a-f]{32}-us[0-9]{1,2}\b | ATATT[\w=-]{30,} | pat\w{14}\.[0-9a-f]{64}
    | hv[sbr]\.[\w-]{20,} | SG\.[\w-]{16,99}+\.[\w-]{16,} | AGE-SECRET-KEY-1[A-Z0-9]{40,}
    | (?i:SOMTUM-KEY-[A-Z2-7]{20,})
    | (?:sk\.)?eyJ[\w-]{6,}+\.[\w-]{6,}+\.[\w.-]*(?<!\.) | [0-9]{8,10}:AA[\w-]{30,}
    | [MNO][\w-]{23,25}\.[\w-]{6}\.(?=[\w-]{0,26}[0-9])[\w-]{27,} | [\w.~-]{3}[78]Q~[\w.~-]{31,34}
    | \$(?:2[aby]|argon2i?d?|apr1|[156y])\$[\w$./+=,]{20,}
    # How private keys begin in base64: OpenSSH, RSA and PKCS 8, and elliptic curves.
    | (?:b3BlbnNzaC1rZXktdjE|MII[\w+/]{3}IBA[AD]|MHcCAQEE|MIGHAgEA|MC4CAQAw)[\w+/=]{12,}
    )"""
# Hexadecimal of any other length than a hash's is most likely a key.
_ODD_HEX, _HASH_DIGITS = r"\b[0-9a-f]{33,200}\b", (40, 56, 64, 96, 128)
_BASE64 = r"(?a)(?:(?<=\\n)|(?<![\w+/\\-]))[\w+/-]{30,}+={0,2}"
# What shows a random string to be public: a checksum, an id, a public key or embedded data.
_PUBLIC = r"""(?xi)sha-?[0-9]|md5|\bh1:|hash|digest|checksum|integrity|fingerprint|etag|nonce|commit
    |base64,|ssh-(?:rsa|ed25519|dss)|ecdsa-|pub(?:lic|lishable|key)|site_?key|cert|cursor|page|address|wallet
    |(?:\b|_)[cu]?ids?\b|(?-i:[a-z]I[dD])|ipfs"""
_PUBLIC_START = (
    r"sha[0-9]+-|(?:toolu|srvtoolu|msg|req|call|resp|chatcmpl|pk|pi|cs|cus|ch|evt|price|sub)[_-]"
    r"|Qm|AAAA[BCE]|iVBOR|/9j/|R0lGOD"
)
_NEXT_LINES = r"(?>(?:(?:\r?\n|\\n)[ \t]{0,16}[A-Za-z0-9+/]{2,80}+={0,2}(?=[\r\n\"']|\\n|\Z))*)"

_KEY_HEADER = r"-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}"
_KEY_FOOTER = r"-{4,5} ?END [A-Z0-9 ]{0,50}-{4,5}"
# What parts a key's lines in a file, a string, a comment, a diff or a numbered listing.
_GAP = r"(?>(?:\\+[nr]|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]{0,99}|[0-9]{1,5}[\t→:]|[\s\"'`,+>#*|\\-]){0,200})"
_KEY_BODY = (
    rf"(?>(?:{_GAP}(?=[a-zA-Z+/]{{0,40}}[0-9]|[\w+/]{{40}}|MI[IG])[A-Za-z0-9+/=]{{16,}}+)+){_NEXT_LINES}"
    rf"|{_GAP}(?:MI[IG]|MHc|MC4|b3Bl)[A-Za-z0-9+/]*"
)


def _private_keys(text: str) -> Iterator[Span]:
    """A header that no key follows is only being named."""
    headers = list(re.finditer(_KEY_HEADER, text))
    limits = [*(header.start() for header in headers), len(text)][1:]
    for header, limit in zip(headers, limits, strict=True):
        body = re.compile(_KEY_BODY).match(text, header.end(), limit)
        end = body.end() if body else header.end()
        footer = re.compile(_KEY_FOOTER).search(text, end, limit)
        rest = text[end : footer.start()] if footer else ""
        is_prose = re.search(r"\b[a-z]{2,} [a-z]{2,}\b|\b(?:and|to|or)\s", rest)
        if footer and not is_prose and (body or re.search(r"(?<![\w<{$])[A-Za-z0-9+/]{8}", rest)):
            yield header.start(), footer.end()
        elif body:
            yield header.start(), end


def _key_endings(text: str) -> Iterator[Span]:
    """What is left of a key whose start was cut off, read backwards from its footer."""
    done = 0
    for footer in re.finditer(r"-----END [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----", text):
        gap = r"(?:[nr]\\|[\s\"'`,+>#*\\-]){1,40}"
        line = r"(?:(?![nr]\\)[A-Za-z0-9+/=])"
        lines = rf"(?:(?>{gap}){line}{{1,39}})?(?>(?:(?>{gap}){line}{{40,}})+)"
        if body := re.match(lines, text[done : footer.start()][::-1]):
            yield footer.start() - body.end(), footer.end()
        done = footer.end()


def is_marked_public(text: str, start: int) -> bool:
    """The words just before it call it a checksum or an id."""
    before = text[max(start - 40, 0) : start].rpartition("\n")[2]
    return bool(re.search(_PUBLIC, before[-24:])) and not re.search(r"(?i)hmac|pass|secret", before)


def _is_public(text: str, start: int, end: int) -> bool:
    before = text[max(start - 60, 0) : start].rpartition("\n")[2]
    is_part_of_name = re.search(r"(?:\w\.|://\S*|[@#])\Z", before) or re.match(
        r"\.\w", text[end : end + 2]
    )
    return bool(
        is_part_of_name
        or re.search(_PUBLIC, before)
        or re.match(_PUBLIC_START, text[start : start + 12])
    )


def _random_strings(text: str, run: re.Match[str]) -> Iterator[Span]:
    """With no name to go by, it takes capitals, small letters and digits: hex is mostly a hash."""
    for found in re.compile(_BASE64).finditer(text, run.start(), run.end()):
        value = found[0][:200]
        if (
            all(re.search(kind, value) for kind in ("[G-Z]", "[g-z]", "[0-9]"))
            and len(re.findall(r"[a-z][A-Z]|[0-9][A-Za-z]", value)) * 7 >= len(value)
            and not re.search(r"[/_-][a-z]{4,}[/_-]|^/?[a-z]{3,}/", value)
            and is_random(value)
        ):
            yield found.span()


def find(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" in text:
        yield from _private_keys(text)
        yield from _key_endings(text)
    if max(map(len, text.split()), default=0) < _SHORTEST_RUN:
        return
    done = 0
    for run in _RUN.finditer(text):
        if run[0].islower() and not re.search(r"[0-9]|[a-z]{16}", run[0]):
            continue  # Most are paths and names.
        for token in re.compile(_TOKEN).finditer(text, run.start(), run.end()):
            # Documentation fills a token's place with one letter.
            if not re.search(r"(?i)x{12}|your[_-]", token[0]):
                yield token.span()
        for found in re.compile(_ODD_HEX).finditer(text, run.start(), run.end()):
            if (
                len(found[0]) not in _HASH_DIGITS
                and is_random(found[0])
                and not _is_public(text, *found.span())
            ):
                yield found.span()
        for start, end in _random_strings(text, run) if len(run[0]) >= 30 else ():
            if start < done:
                continue
            # Lines of base64 that follow belong to it: a key may have lost its header.
            lines = re.compile(_NEXT_LINES).match(text, end) if end - start >= 60 else None
            done = lines.end() if lines else end
            is_certificate = re.search(
                r"BEGIN (?:CERTIFICATE|[A-Z ]*PUBLIC KEY)[A-Z ]*-----(?:\s|\\n)*\Z",
                text[max(start - 70, 0) : start],
            )
            if not is_certificate and not _is_public(text, start, end):
                yield start, done
