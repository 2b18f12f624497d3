"""Light rules for the endings and attached words of languages besides English.

They need not find a true root. It is enough that the forms of one word come out the same. Words
arrive folded: in lower case, without marks, and with one form of each letter.
"""

import re

# Left to `re` to compile when first used, since a text seldom needs more than one of them.
_ARABIC_ARTICLE = "^(?:[وف]?(?:[بك]?ال|لل))(?=..)"
_ARABIC_ENDING = "(?<=...)(?:ات|ون|ين|ان|ت?(?:ها|هم|نا|كم)|ته|يه|ه|ي)$"
_ARABIC_CLITICS = "^(?:ال(?=..)|[وبل](?=...))+"
_HEBREW_ENDING = "(?<=...)(?:ימ|יות|ות|ית|ה|ת)$"
_HEBREW_CLITICS = "^[והבלמשכ]+(?=...)"
_KOREAN_PARTICLE = "(?:에서는|에서|에게|으로|에는|[을를은는이에]|(?<=..)[가의와과도로])$"
# One ending after another, so that a stem that looks like an ending goes in every form alike.
_CYRILLIC_ENDINGS = (
    "(?<=...)(?:[аеиоуыэюяйьіїє]|[аяоеыиі]м|[аяыиі]х|[оеі]в|[ое]го|[аяие]л|[еию]т|ть|с[яь])+$"
)
_GREEK_ENDING = "(?<=...)(?:(?<=μ)ατ)?[αεηιουω]+[σν]?$"
_HINDI_PLURAL = "(?<=..)(?:ों|ें)$"


def without_clitics(word: str) -> str:
    """An Arabic or Hebrew word without what is joined to either end of it."""
    if "\u05d0" <= word[0] <= "\u05ea":
        return re.sub(_HEBREW_CLITICS, "", re.sub(_HEBREW_ENDING, "", word))
    for pattern in (_ARABIC_ARTICLE, _ARABIC_ENDING, _ARABIC_CLITICS):
        word = re.sub(pattern, "", word)
    return word


def without_particle(korean: str) -> str:
    return re.sub(_KOREAN_PARTICLE, "", korean)


def without_ending(word: str) -> str:
    if "\u0370" <= word[0] < "\u0400":
        return re.sub(_GREEK_ENDING, "", word)
    if "\u0400" <= word[0] < "\u0530":
        # The vowel that comes and goes: ошибка, ошибок.
        return re.sub("(?<=...)[ое](?=[кц]$)", "", re.sub(_CYRILLIC_ENDINGS, "", word))
    return re.sub(_HINDI_PLURAL, "", word) if "\u0900" <= word[0] < "\u0980" else word
