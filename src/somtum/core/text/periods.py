"""The days that a text names: "last Tuesday", "3 March", "สัปดาห์ที่แล้ว"."""

import re
from datetime import date, timedelta

from somtum.core.text import looking_back

# Its first and its last day.
Period = tuple[date, date]

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday จันทร์ อังคาร พุธ พฤหัส ศุกร์ เสาร์ อาทิตย์".split()
_THAI_LAST_WEEK = [week + last for week in ("สัปดาห์", "อาทิตย์") for last in ("ที่แล้ว", "ที่ผ่านมา", "ก่อน")]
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


def _weekday(text: str, today: date) -> date | None:
    for at, name in enumerate(_WEEKDAYS):
        if (name if at < 7 else f"วัน{name}") in text:
            if "last week" in text:
                return today + timedelta(at % 7 - today.weekday() - 7)
            return today - timedelta((today.weekday() - at) % 7 or 7)
    return None


def _counted(text: str, today: date) -> Period | None:
    if found := re.search(rf"{_COUNT} ?{_UNIT}(?: ago|ก่อน|ที่แล้ว)", text):
        day = today - timedelta(_count(found[1]) * _days_in(found[2]))
        is_vague = found[1] in ("few", "couple of")
        margin = timedelta(3 if _days_in(found[2]) > 1 else int(is_vague))
        return day - margin, day + margin
    if found := re.search(
        rf"(?:last|past) {_COUNT} {_UNIT}|{_COUNT} ?{_UNIT}(?:ที่ผ่านมา|มานี้|นี้)", text
    ):
        count, unit = filter(None, found.groups())
        return today - timedelta(_count(count) * _days_in(unit)), today
    return None


def _by_name(text: str, today: date) -> Period | None:
    weekday, day = today.weekday(), today.day
    last_month = (today - timedelta(day)).day
    # How many days ago each begins and ends. A name comes before those that it holds.
    names = {
        ("day before yesterday", "วานซืน"): (2, 2),
        ("yesterday", "เมื่อวาน"): (1, 1),
        ("today", "this morning", "this afternoon", "วันนี้", "เมื่อเช้า", "เช้านี้"): (0, 0),
        ("last night", "เมื่อคืน"): (1, 0),
        ("weekend", "เสาร์อาทิตย์"): (weekday + 2, weekday + 1),
        ("the last week", "past week", "recently", "lately", "ช่วงนี้"): (7, 0),
        ("last week", *_THAI_LAST_WEEK): (weekday + 7, weekday + 1),
        ("this week", "สัปดาห์นี้", "อาทิตย์นี้"): (weekday, 0),
        ("the last month", "past month"): (31, 0),
        ("last month", "เดือนที่แล้ว", "เดือนก่อน"): (day + last_month - 1, day),
        ("this month", "เดือนนี้"): (day - 1, 0),
    }
    for phrases, (first, last) in names.items():
        if any(map(text.__contains__, phrases)):
            return today - timedelta(first), today - timedelta(last)
    return None


def in_text(text: str, today: date) -> Period | None:
    """`text` is in lower case."""
    day = _calendar_day(text, today) or _weekday(text, today)
    period = (day, day) if day else _counted(text, today) or _by_name(text, today)
    return (period[0], today) if period and ("since " in text or "ตั้งแต่" in text) else period


def named(typed: str, today: date) -> Period | None:
    """For "yesterday", "tuesday" or "last week", with nothing around it."""
    text = " ".join(typed.lower().split())
    is_a_name = text.removeprefix("last ") in _WEEKDAYS[:7] or re.fullmatch(
        r"today|yesterday|(?:this|last) (?:week|month)|\d{1,3} days? ago", text
    )
    return in_text(text, today) if is_a_name else None


def asked_about(prompt: str, today: date) -> Period | None:
    """The period whose work the prompt asks about."""
    found = (in_text(each, today) for each in looking_back.about_work(prompt))
    return next(filter(None, found), None)
