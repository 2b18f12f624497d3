"""A quick guess at a text's language: by its script, and in Latin script by its commonest words.

Code, and anything too short to tell, counts as English.
"""

import re
import unicodedata
from collections import Counter

from somtum.core.text.stopwords import FUNCTION_WORDS

ENGLISH = "en"
_SAMPLE = 1_000
# Nothing here is an English word, or a usual name in code.
_CUES = {
    "es": "el la los las del que qué por para con una un es está están cómo como cuál dónde cuando "
    "cuándo se en de y pero porque al lo su sus más este esta usamos hay",
    "pt": "não que para com uma um é está estão como qual onde quando se em de da das dos mas porque "
    "por ao na nas foi são você este esta isso usamos",
    "fr": "le la les des du que qui pour avec une un est sont pourquoi quel quelle où dans de et en "
    "mais pas ne ce cette nous vous sur au aux il à",
    "it": "il la le gli che per con una un è sono perché quale dove della delle dei nel nella di "
    "questo questa si alla",
    "de": "der die das und ist sind nicht ein eine einen einem mit für auf wir wie warum wo wird "
    "werden von zu im dem den ich bei nach oder wenn welche auch aus sich wurde bitte",
    "nl": "de het een en niet met voor wij hoe waarom waar wordt worden van zijn dat ik bij naar "
    "welke ook deze",
    "pl": "nie się jest są na że czy jak dlaczego gdzie dla przez oraz ale po od który która przy",
    "tr": "bir ve bu için ile değil neden nasıl nerede hangi mı mu çok daha olarak sonra ama",
    "id": "yang dan di ke dari untuk dengan tidak ini itu kita kami apa bagaimana kenapa mengapa "
    "pada adalah akan sudah saya bisa",
    "vi": "của và là không có được cho trong này các những một khi tại sao với để bị lỗi nào "
    "khong cua duoc nhung mot voi nao",
}
_CUE_WORDS = {language: frozenset(words.split()) for language, words in _CUES.items()}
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
