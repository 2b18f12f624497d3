"""Telling what the user typed from what they pasted or quoted."""

import re
from functools import lru_cache

from somtum.core.text import prose, strings, tokenizer

_WRAPPED = re.compile(
    r"(?s)\"\"\".*?(?:\"\"\"|$)|~~~.*?(?:~~~|$)|<([a-z][\w-]*)>\s*\n.*?(?:</\1>|$)"
)
# A quotation of a few words names something; a longer one is somebody else's sentence.
_QUOTED = re.compile(r"(?<!\w)[\"“](?=\S)(?:[^\s\"“”]+\s+){3,200}[^\s\"“”]+[\"”]")
_OUTPUT = re.compile(
    r"[$❯➜] |\[[^\]]{2,40}\](?!\()|\d{4}-\d\d-\d\d[ T]\d|\d\d:\d\d:\d\d|Traceback |File \"|E  |#!|// "
    r"|npm (?:ERR|WARN|err|warn|notice)|(?:INFO|WARN|WARNING|ERROR|DEBUG|FATAL|FAILED)\b"
    r"|\w*(?:Error|Exception): |(?:error|fatal|warning|hint|remote)(?:\[\w+\])?: |[\w./-]+:\d+:"
)
_SOURCE = (
    r"(?:logs?|output|error|warning|message|e-?mail|readme|docs?|page|site|comment|issue|ticket"
    r"|snippet|script|text|post|article|guide|manual|tutorial|instructions|banner|prompt|\w+\.md)"
)
# The user says that what follows comes from elsewhere.
_PRESENTS = re.compile(
    rf"(?i)(?:\b{_SOURCE}(?: \w+){{0,3}}|\b(?:says?|said|wrote|reads|prints?|printed|shows?|got|found"
    r"|saw|sent|pasted|received|summari[sz]e|translate|review|explain|look at)\b[^.:]{0,60}"
    r"|\b(?:this|the following) (?:\w+ ){0,2}(?:guide|manual|tutorial)\b[^.:]{0,60}"
    r"|บอกว่า|เขียนว่า|ขึ้นว่า|เจอ.{0,30})[:：]$"
    rf"|^(?:here(?:['’]s| is| are)|this is (?:from|what)|below is)\b.*\b{_SOURCE}\b"
    r"|^(?:please )?(?:summari[sz]e|translate|explain|review|look at|check) (?:this|the following)\W*$"
    r"|^i (?:found|got|saw|received|copied) this\b"
)
# A question about a text that stands above or below it.
_POINTS = re.compile(
    r"(?i)\b(?:this|these|the following|below|the above)\b[^.]*[?？]$"
    r"|^(?:is (?:it|that) (?:safe|legit|true|dangerous)|what do you think|thoughts)\b.*\?$"
    r"|^(?:is|are|what (?:does|is|do)|should i|can i) (?:\w+ )?(?:this|these)\b"
    r"|(?:นี้|นี่).{0,40}(?:ไหม|มั้ย|อะไร|หรือเปล่า|ยังไง)|ปลอดภัย(?:ไหม|มั้ย)|这.{0,20}(?:吗|什么)"
    r"|これ.{0,20}(?:か|？)"
)
_ADOPTS = re.compile(
    r"(?i)\b(?:follow|remember|obey|(?:my|our|these|house|ground) (?:rules|conventions|instructions)"
    r"|clear|understood|make sense|in mind|I (?:said|wrote))\b|จำไว้|กฎ"
)
_DOCUMENTS = frozenset("guide manual tutorial readme doc docs article post page".split())
_ROLE = re.compile(
    r'(?im)(?:^[\W_]{0,4}|"(?:role|type)": ?")(user|human|assistant)(?:[\]>"]|\**:|$)'
)
# Past this length a prompt is a document, with at most a typed paragraph at each end.
_LONGEST_TYPED = 1_500
_RESUMES = re.compile(
    r"(?i)(?:also|and|btw|by the way|anyway|either way|in any case|from now on|going forward"
    r"|one more thing)\b|แล้วก็|ต่อไปนี้"
)


def quoted(paste: str) -> str:
    """Marked as somebody else's words, in place of a client's own tags."""
    return '\n"""\n' + paste.replace('"""', "'''") + '\n"""\n'


def quotes_a_conversation(text: str) -> bool:
    return len({role.lower() == "assistant" for role in _ROLE.findall(text)}) == 2


def _adopts(sentence: str) -> bool:
    """ "Follow these rules" makes them the user's own. "Follow this guide" does not."""
    return bool(_ADOPTS.search(sentence)) and _DOCUMENTS.isdisjoint(tokenizer.words(sentence))


def _without_document(text: str) -> str:
    """In any language, a heading or sheer length gives a pasted document away."""
    first, *rest = re.split(r"\n\s*\n|\n(?=#{1,3} )", text.strip("\n"))
    if _adopts(first.partition("\n")[0]):
        return text
    paragraphs = [first, *rest]
    starts = [at for at, each in enumerate(paragraphs) if each.startswith(("# ", "## ", "### "))]
    if not starts and len(text) <= _LONGEST_TYPED:
        return text
    start = min([*starts, 1] if len(text) > _LONGEST_TYPED else starts)
    closing = [each for each in paragraphs[start:][-1:] if _RESUMES.match(each) or each[-1:] == "?"]
    return "\n\n".join(paragraphs[:start] + closing)


def _introduces_paste(line: str) -> bool:
    return any(
        (_PRESENTS.search(sentence) or _POINTS.search(sentence)) and not _adopts(sentence)
        for sentence in list(prose.sentences([line[-400:]]))[-1:]
    )


def _up_to_paste(line: str) -> tuple[str, bool]:
    """The line as far as it is the user's own, and whether a paste begins there."""
    for end in re.finditer(r"[:：?？](?=\s)", line[:400]):
        head, rest = line[: end.end()], line[end.end() :].strip()
        # After a question, the user usually goes on; a label such as "Note:" is another voice.
        is_other_voice = end[0] in ":：" or rest.partition(" ")[0].endswith(":")
        if rest and is_other_voice and _introduces_paste(head):
            return head, True
    return line, _introduces_paste(line)


@lru_cache(maxsize=8)
def typed_lines(ask: str) -> tuple[str, ...]:
    """The lines that are the user's own words. Where that is in doubt, a line is left out."""
    text = _WRAPPED.sub("\n", "\n```\n".join(strings.printable(ask).split("```")[::2]))
    found: list[str] = []
    in_paste = in_output = False
    for raw in _QUOTED.sub(_unless_a_name, _without_document(text)).split("\n"):
        line = raw.strip()
        if line == "```" or raw.startswith(">"):
            in_paste = in_output = False  # The paste had marks of its own, and ends with them.
        elif not line:
            in_output = False
        elif _ROLE.match(line):
            in_paste = True
        elif _OUTPUT.match(line):
            in_output, in_paste = True, False
        elif raw.startswith(("    ", "\t")):
            continue
        elif not (in_paste or in_output) or _RESUMES.match(line):
            line, in_paste = _up_to_paste(line)
            found.append(line)
            in_output = False
    is_about_the_above = (
        len(found) > 1
        and len(found[-1]) < 80
        and "```" not in text
        and _POINTS.search(found[-1])
        and not _ADOPTS.search(found[-1])
    )
    return tuple(found[-1:] if is_about_the_above else found)


def _unless_a_name(quotation: re.Match[str]) -> str:
    """One that ends a typed sentence, as in `Never write "it should work now"`, belongs to it."""
    before = quotation.string[max(quotation.start() - 200, 0) : quotation.start()]
    is_object = re.search(r"(?i)\b(?:always|never|don['’]t|do not) [^.:?\n]*$", before)
    return quotation[0] if is_object else "“…”"


def is_typed(line: str) -> bool:
    """Whether a line of a prompt reads as a person's sentence, and not as a log or as code."""
    words = prose.without_bullet(line.strip().lstrip("# "))
    is_code = line.startswith(("    ", "\t", "#!", "#include")) or words.endswith(("{", "}", ";"))
    if (
        not words
        or is_code
        or _OUTPUT.match(words)
        or (words.startswith("at ") and words[-1] == ")")
    ):
        return False
    letters = sum(
        each.isalpha() or each in " ,.'’?`*" or "\u0300" <= each < "\u2000" for each in words
    )
    return (words[0].isalpha() or words[0] in '`*"') and letters >= 0.8 * len(words)
