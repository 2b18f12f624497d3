"""A quick guess at a text's language: by its script, and in Latin script by its commonest words.

Code, and anything too short to tell, counts as English.
"""

import re
import unicodedata
from collections import Counter

from somtum.core.text.stopwords import FUNCTION_WORDS, OTHER_FUNCTION_WORDS

ENGLISH = "en"
_SAMPLE = 1_000
_CUE_WORDS = {
    language: frozenset(words.split()) for language, words in OTHER_FUNCTION_WORDS.items()
}
# Not the parts of a path, a flag or a name in code.
_WORD = re.compile(r"(?<![\w./=-])[^\W\d_]+(?![\w/=(-]|\.\w)")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u036f\u1e00-\u1eff]")
_VIETNAMESE_LETTER = re.compile("[ơư\u1ea0-\u1ef9]")
# Each of these letters says as much as a few Latin ones.
_DENSE_SCRIPTS = {"CJK": "zh", "HIRAGANA": "ja", "KATAKANA": "ja", "HANGUL": "ko"}


def _other_script(text: str) -> tuple[str, int]:
    """The commonest script besides Latin, and about how many Latin letters its text is worth."""
    scripts: Counter[str] = Counter()
    for letter, times in Counter(_OTHER_SCRIPT.findall(text)).items():
        name = unicodedata.name(letter, "other").replace("-", " ").split()[0]
        scripts[_DENSE_SCRIPTS.get(name, name.lower())] += times * (
            3 if name in _DENSE_SCRIPTS else 1
        )
    if scripts["ja"]:
        scripts["ja"] += scripts.pop("zh", 0)
    return scripts.most_common(1)[0] if scripts else ("", 0)


def language_of(text: str) -> str:
    """A language's code, such as "es"; or a script's name, such as "thai" or "cyrillic"."""
    text = unicodedata.normalize("NFKC", text[:_SAMPLE])
    # Capitals are a name or an abbreviation: LA, DE.
    words = [word.lower() for word in _WORD.findall(text) if len(word) == 1 or not word.isupper()]
    english = {word for word in words if word in FUNCTION_WORDS and len(word) > 1}
    if not text.isascii():
        script, letters = _other_script(text)
        # People write names and code in Latin letters whatever their language, so those count little.
        if letters > len(re.findall("[A-Za-z]", text)) / 6 + 4 * len(english):
            return script
    cues = {language: len(known.intersection(words)) for language, known in _CUE_WORDS.items()}
    cues["vi"] += len(set(filter(_VIETNAMESE_LETTER.search, words)))
    likeliest = max(cues, key=cues.__getitem__)
    accented = len({word for word in words if not word.isascii() and word[0] < "\u0250"})
    if cues[likeliest] > len(english) and cues[likeliest] + accented >= 2:
        return likeliest
    return "latin" if accented > max(2 * len(english), 1, len(words) / 8) else ENGLISH
