"""Telling when a prompt asks about past work: that of a period, or what was left unfinished."""

import re
from datetime import date, timedelta

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday จันทร์ อังคาร พุธ พฤหัส ศุกร์ เสาร์ อาทิตย์".split()
_MONTHS = """jan feb mar apr may jun jul aug sep oct nov dec มกรา กุมภา มีนา เมษา พฤษภา มิถุนา กรกฎา สิงหา
    กันยา ตุลา พฤศจิกา ธันวา""".split()
_NUMBERS = {
    **dict(
        zip("one two three four five six seven eight nine ten".split(), range(1, 11), strict=True)
    ),
    **dict(zip("หนึ่ง สอง สาม สี่ ห้า หก เจ็ด".split(), range(1, 8), strict=True)),
    "a": 1,
    "couple of": 2,
    "few": 3,
}
_COUNT = rf"(\d{{1,3}}|{'|'.join(_NUMBERS)})"
_UNIT = "(day|week|วัน|สัปดาห์|อาทิตย์)s?"
_MONTH = (
    rf"((?:{'|'.join(_MONTHS[:12])})(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\b"
    rf"|{'|'.join(_MONTHS[12:])})"
)

_WHO = r"(?:we|i|you|u|claude|the agent)"
_WORKED = (
    r"(?:do|did|done|doing|up to|work\w*|chang\w+|fix\w*"
    r"|buil[dt]\w*|finish\w*|decid\w+|discuss\w*"
    r"|talk\w*|touch\w*"
    r"|ship\w*|accomplish\w*|achiev\w+|cover\w*|tr(?:y|ied)|add\w*|edit\w*|implement\w*|complet\w+|g[eo]t|"
    r"le(?:ave|ft)|stop\w*|learn\w*|f(?:ind|ound)|look\w*|debug\w*|commit\w*|merg\w+|agree\w*|sa(?:y|id)|spen[dt]|modif\w+)\b"
)
_ABOUT_PAST_WORK = (
    rf"\b(?:what|which|where|how far)\b[^.?!\n]{{0,30}}?\b(?:did|have|had|were|was|'d|'ve) {_WHO}(?: \w+)? {_WORKED}"
    rf"|\b(?:remind|tell|show|list|remember|recall|summar\w+|recap|go over|know)\b[^.?!\n]{{0,30}}?"
    rf"\b(?:what|everything|things|work|changes) {_WHO}(?:'ve| have| were| was| had)? {_WORKED}"
    rf"|^\W*what {_WHO} did\b|\bwhat(?:'s| has| was| got)?(?: been)? (?:done|changed|finished"
    r"|worked on|decided|discussed)"
    r"\b(?! (?:in|to) )"
    r"|\bwhat happened (?!to\b|with\b|when\b)|\bcatch me up\b|\bstand-?up\b(?! a)|\brecap\b"
    r"|\b(?:summar\w+|overview|timeline|list|show(?: me)?)(?: of)?(?: (?:the|my|our|all))?(?: \w+)?(?: \w+'s)? "
    r"(?:work|progress|conversations?|sessions?|changes)\b"
    r"|\bsummar\w+(?: of)? (?:yesterday|today|last \w+|this week)\W*$"
    r"|(?:ทำ|แก้|คุย|เปลี่ยน|เพิ่ม)(?:งาน|ไฟล์|เรื่อง|กัน|บั๊ก)*\s?(?:อะไร|ไร|ถึงไหน|ไหน)|สรุป(?:งาน|สิ่งที่|ว่า|ให้)|มีอะไร(?:ค้าง|เปลี่ยน)"
)
_ABOUT_THE_FUTURE = r"\b(?:should|shall|will|need to|have to|going to)\b|ควร|จะทำ|ต้องทำ|อะไรดี"
_ABOUT_OPEN_WORK = (
    rf"\bwhere (?:did|had|have) {_WHO} (?:leave|left|stop|get to|got to|finish)|\bwhere {_WHO} (?:left|stopped)\b"
    rf"|\bwhere (?:were|was|are) (?:we|i)(?: at| up to)?\W*$"
    rf"|\bwhat (?:were|was) {_WHO} (?:working on|doing|in the middle of)"
    r"|\b(?:what|anything)(?:'s| is| was|s| else is| work is)?(?: still| there)? "
    r"(?:left|remains|remaining|unfinished|outstanding|pending|open|next|to do|to be done)"
    r"(?: (?:to do|to be done|to finish|over|undone|unfinished|open|here|now"
    r"|for (?:us|me|today)|(?:on|from|in) .{3,30}))?\W*$"
    rf"|\bwhat (?:do|did) {_WHO} (?:still (?:need|have) to do|have left|leave (?:unfinished|open|undone))"
    r"|\b(?:any|the|our|my|list) (?:unfinished|open|remaining|pending|outstanding) (?:work|tasks|to-?dos?|items)\W*$"
    r"|ค้าง(?:ไว้|อยู่)(?:บ้าง|ไหม|ตรงไหน|ที่ไหน|ถึงไหน)|(?:อะไร|งาน)(?:ที่)?(?:ยัง)?ค้าง|ถึงไหน|เหลือ(?:งาน)?อะไร"
)
_LONGEST_QUESTION = 400
# Compiling either long pattern adds a tenth to a command hook, so each waits for words that it needs.
_PAST_CUES = """what which where how remind tell show list remember recall summar recap over know catch
    stand timeline""".split()
_TIME_CUES = [
    *"day week month morning afternoon night recently lately -".split(),
    *_MONTHS[:12],
]
_OPEN_CUES = "where what anything work tasks todo to-do items".split()
_UNFINISHED_CUES = [
    *"left leave stop finish were was remain outstanding pending open next".split(),
    *("get to", "got to", "where are", "to do", "to be done"),
]


def _sentences(prompt: str, *cue_lists: list[str]) -> list[str]:
    """None of an English prompt that lacks a cue from one of the lists."""
    text = _plain(prompt)
    if text.isascii() and not all(any(cue in text for cue in cues) for cues in cue_lists):
        return []
    return re.split(r"(?<=[.?!])\s+|\n", text)


def _plain(prompt: str) -> str:
    """A question about past work is short; a long prompt only mentions it."""
    return prompt.lower().replace("’", "'").strip() if len(prompt) <= _LONGEST_QUESTION else ""


def _count(written: str) -> int:
    return int(written) if written.isdigit() else _NUMBERS[written]


def _days_in(unit: str) -> int:
    return 1 if unit in ("day", "วัน") else 7


def _calendar_day(text: str, today: date) -> date | None:
    """A day without a year is the latest such day."""
    try:
        if found := re.search(r"\b\d{4}-\d\d-\d\d\b", text):
            return date.fromisoformat(found[0])
        if found := re.search(rf"(?<!\d)(\d\d?)(?:st|nd|rd|th)? ?(?:of )?{_MONTH}", text):
            day, month = found.groups()
        elif found := re.search(rf"\b{_MONTH}\.? (\d\d?)(?!\d)", text):
            month, day = found.groups()
        else:
            return None
        number = next(at for at, name in enumerate(_MONTHS) if month.startswith(name)) % 12 + 1
        if year := re.match(r"\w*,? (20\d\d)\b", text[found.end() :]):
            return date(int(year[1]), number, int(day))
        is_still_to_come = (number, int(day)) > (today.month, today.day)
        return date(today.year - 1 if is_still_to_come else today.year, number, int(day))
    except ValueError:
        return None


def _single_day(text: str, today: date) -> date | None:
    monday = today - timedelta(today.weekday())
    if found := re.search(rf"\b({'|'.join(_WEEKDAYS[:7])})|วัน({'|'.join(_WEEKDAYS[7:])})", text):
        weekday = _WEEKDAYS.index(found[1] or found[2]) % 7
        if "last week" in text:
            return monday + timedelta(weekday - 7)
        return today - timedelta((today.weekday() - weekday) % 7 or 7)
    if re.search("day before yesterday|วานซืน", text):
        return today - timedelta(2)
    if re.search("yesterday|เมื่อวาน", text):
        return today - timedelta(1)
    if re.search(r"\btoday|this (?:morning|afternoon)|วันนี้|เมื่อเช้า|เช้านี้", text):
        return today
    return None


def _span(text: str, today: date) -> tuple[date, date] | None:
    monday, first = today - timedelta(today.weekday()), today.replace(day=1)
    if found := re.search(
        rf"(?:last|past) {_COUNT} {_UNIT}|{_COUNT} ?{_UNIT}(?:ที่ผ่านมา|มานี้|นี้)", text
    ):
        count, unit = filter(None, found.groups())
        return today - timedelta(_count(count) * _days_in(unit)), today
    if found := re.search(rf"{_COUNT} ?{_UNIT}(?: ago|ก่อน|ที่แล้ว)", text):
        day = today - timedelta(_count(found[1]) * _days_in(found[2]))
        margin = timedelta(
            3 if _days_in(found[2]) > 1 else 1 if found[1] in ("few", "couple of") else 0
        )
        return day - margin, day + margin
    spans = {
        r"last night|เมื่อคืน": (today - timedelta(1), today),
        r"weekend|เสาร์อาทิตย์": (monday - timedelta(2), monday - timedelta(1)),
        r"(?:the (?:last|past)|this past) week": (today - timedelta(7), today),
        r"last week|(?:สัปดาห์|อาทิตย์)(?:ที่แล้ว|ก่อน|ที่ผ่านมา)": (
            monday - timedelta(7),
            monday - timedelta(1),
        ),
        r"this week|(?:สัปดาห์|อาทิตย์)นี้": (monday, today),
        r"(?:the (?:last|past)|this past) month": (today - timedelta(31), today),
        r"last month|เดือน(?:ที่แล้ว|ก่อน)": (
            (first - timedelta(1)).replace(day=1),
            first - timedelta(1),
        ),
        r"this month|เดือนนี้": (first, today),
        r"\brecently|\blately|ช่วงนี้": (today - timedelta(7), today),
    }
    return next((span for pattern, span in spans.items() if re.search(pattern, text)), None)


def named(typed: str, today: date) -> tuple[date, date] | None:
    """The first and the last day of "yesterday", "tuesday" or "last week", with nothing around it."""
    text = " ".join(typed.lower().split())
    if text.removeprefix("last ") in _WEEKDAYS[:7] or re.fullmatch("today|yesterday", text):
        day = _single_day(text, today)
        return (day, day) if day else None
    is_span = re.fullmatch(r"(?:this|last) (?:week|month)|\d{1,3} days? ago", text)
    return _span(text, today) if is_span else None


def asked_about(prompt: str, today: date) -> tuple[date, date] | None:
    """The first and the last day of the period whose work the prompt asks about."""
    for sentence in _sentences(prompt, _PAST_CUES, _TIME_CUES):
        if re.search(_ABOUT_PAST_WORK, sentence) and not re.search(_ABOUT_THE_FUTURE, sentence):
            day = _calendar_day(sentence, today) or _single_day(sentence, today)
            if period := (day, day) if day else _span(sentence, today):
                return period[0], today if re.search(r"\bsince\b|ตั้งแต่", sentence) else period[1]
    return None


def asks_for_open_work(prompt: str) -> bool:
    return any(
        re.search(_ABOUT_OPEN_WORK, each)
        for each in _sentences(prompt, _OPEN_CUES, _UNFINISHED_CUES)
    )
