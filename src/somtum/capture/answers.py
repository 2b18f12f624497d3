"""The gist of an answer, opening with its point."""

import re

from somtum.core.text import prose, tokenizer

_OPENING = r"(?i)\W*(?:(?:oh|ah|good question|great question)\W+)?"
_AGREES = re.compile(
    _OPENING + r"you(?:['’]re| are) (?:(?:\w+ly )?(?:right|correct)|not wrong)(?:[.!]| [-—–] )"
)
_AFFIRMS = re.compile(_OPENING + r"(?:yes!|(?:absolutely|exactly|indeed|right)(?:[.!,]| ?[-—–] ?))")
_OPEN_QUESTION = re.compile(r"(?i)(?:what|why|how|where|when|which|who|can you|could you)\b")
_SAYS_YES_OR_NO = re.compile(r"(?i)(?:yes|no)\b")
_SECTION = re.compile(r"(?m)^(?=#{1,3} )")
_ALTERNATIVE = re.compile(r"(?i)#+ \W*(?:if|option|approach|alternative)\b")
_VERDICT = re.compile(r"(?i)#+ \W*(?:(?:my|the|final) )?(?:recommendation|decision)\W*\n")
# A list item in someone's imagined words illustrates an option, and says nothing about it.
_ACTED_OUT = re.compile(r'(?m)^[-*] [^"\n]{0,40}"(?:I|Let me)\b.*\n')
_OLD_THEN_NEW = re.compile(
    r"(?im)^\**(?:change|replace|before|from|old):\**\n+(?:.+\n){1,4}\n*\**(?:to|with|after|new):\**$"
)


def _yes(ask: str, answer: str) -> str:
    """Words of agreement are cheering elsewhere, and here they are the answer."""
    questions = [each for each in prose.sentences(prose.lines(ask)) if each.endswith("?")]
    if len(questions) != 1 or _OPEN_QUESTION.match(questions[0]):
        return ""
    opening = next(prose.lines(answer), "")
    if _AGREES.match(opening):
        return "Yes, that is right."
    return "Yes." if _AFFIRMS.match(opening) else ""


def _from_chosen_option(ask: str, answer: str, is_confirmed: bool) -> str:
    """An answer that goes through its options may well start with one that it rejects."""
    opening, *sections = _SECTION.split(answer)
    options = list(filter(_ALTERNATIVE.match, sections))
    if len(options) < 2:
        return answer
    if verdict := next(filter(_VERDICT.match, sections), ""):
        return "\n".join([opening, verdict, *(each for each in sections if each != verdict)])
    asked = set(tokenizer.words(ask, function_words=True))
    shared = [
        len(asked.intersection(tokenizer.words(each.partition("\n")[0], function_words=True)))
        for each in options
    ]
    if not is_confirmed or shared.count(max(shared)) > 1:
        return answer
    chosen = _ACTED_OUT.sub("", options[shared.index(max(shared))])
    return "\n".join([opening, chosen, *(each for each in sections if each not in options)])


def gist(ask: str, answer: str, limit: int) -> str:
    yes = _yes(ask, answer)
    answer = _OLD_THEN_NEW.sub("Change to:", answer)
    said = prose.gist(_from_chosen_option(ask, answer, bool(yes)), limit)
    return said if _SAYS_YES_OR_NO.match(said) else f"{yes} {said}".strip()
