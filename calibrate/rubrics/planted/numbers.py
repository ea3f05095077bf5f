"""A sentence with one of its numbers changed to one that the source does not have."""

import re
from collections.abc import Iterator
from decimal import Decimal
from random import Random

from calibrate.rubrics.planted.names import MONTHS

_DIGITS = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
# Not a part of a name, version, time, range or address, whose change may mean nothing.
_ALONE = re.compile(
    rf"(?<![A-Za-z\d_.,:/#=~～–—-])(?>{_DIGITS.pattern})(?![A-Za-z_/~～–—]|[.,:-]\d)"
)
_NUMBERING = re.compile(r"(?i:passage|document|step|source|item|option) $|(?:段落|文档|步骤|第)$")
_AT_MOST = re.compile(
    r"(?:(?:less|fewer|lower) than|under|below|before|by|within|at most"
    r"|不到|不足|[不未]满|低于|少于|小于) ?\W?$",
    re.IGNORECASE,
)
_AT_LEAST = re.compile(
    r"(?:than|up to|over|above|least|after|since|exceed\w*|超过?|逾|高于|大于|至少) ?\W?$",
    re.IGNORECASE,
)
_AT_MOST_AFTER = re.compile(r"[^，。,.]{0,3}(?:以下|以内|之前|以前| or (?:less|fewer))")
_AT_LEAST_AFTER = re.compile(r"[^，。,.]{0,3}(?:以上|多|余| or more)|\+")
_CONDITION = re.compile(
    r"\b(?:if|when(?:ever)?|unless)\b[^,;]*$|(?:如果|若|一旦)[^，；]*$", re.IGNORECASE
)
_CONDITION_AFTER = re.compile(r"[^，。]{0,6}(?:的[话，会将需可]|时[，会将需可]|后，)")
_MONTH = "|".join(MONTHS)
_CEILINGS = (
    (r" ?(?:%|％|percent)", 100),
    (r" ?(?:月|点|时|[ap]\.?m\b)", 12),
    (r" ?世纪", 20),
    (rf" ?(?:日|号|{_MONTH})", 28),
)
_LAST_YEAR = 2025
"""A date that has not come would give the fault away."""
_WORDS = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_CHARACTERS = "两三四五六七八九十"
_IN_WORDS = re.compile(
    rf"(?<![\w-])(?P<en>{'|'.join(_WORDS)}) (?!(?:of|or|to|and)\b)[a-z]+"
    rf"|(?<![一二{_CHARACTERS}百千万零第几数周期])(?P<zh>[{_CHARACTERS}])"
    r"(?:个月|小时|分钟|[年天次倍周岁名位种项个])"
)


def with_other_number(sentence: str, source: str, known: str, rng: Random) -> Iterator[str]:
    """`source` has the old number, and `known`, all the item's text, lacks the new one."""
    stated, taken = _values(source), _values(known)
    for found in _ALONE.finditer(sentence):
        before, after = sentence[: found.start()], sentence[found.end() :]
        is_list_mark = after.startswith((". ", ") ", "、", "）")) and len(found[0]) < 3
        if _value(found[0]) not in stated or is_list_mark or _NUMBERING.search(before):
            continue
        others = [each for each in _others(found[0], before, after) if _value(each) not in taken]
        if others:
            yield before + rng.choice(others) + after
    for found in _IN_WORDS.finditer(sentence):
        language = "en" if found["en"] else "zh"
        series = list(_WORDS if found["en"] else _CHARACTERS)
        before, after = sentence[: found.start()], sentence[found.end(language) :]
        old, unit = series.index(found[language]) + 2, found[0].removeprefix(found[language])
        others = [
            word
            for value, word in enumerate(series, 2)
            if _is_no_weaker(old, value, before, after)
            if Decimal(value) not in taken and word + unit not in known.casefold()
        ]
        if others and found[0] in source.casefold():
            yield before + rng.choice(others) + after


def _others(number: str, before: str, after: str) -> list[str]:
    """Numbers of the same form that could stand in its place, too far off to be a rounding."""
    old = _value(number)
    if len(number) > 18 or not old or (number[0] == "0" and "." not in number):
        return []
    last_digit = Decimal(1).scaleb(-len(number.partition(".")[2]))
    if re.fullmatch(r"(?:1[5-9]|20)\d\d", number) and not before.endswith(tuple("$£€¥")):
        values = [old + years for years in (-9, -7, -6, -4, 4, 6, 7, 9)]
        values = [year for year in values if year <= _LAST_YEAR or old > _LAST_YEAR]
    else:
        zeros = 0 if "." in number else max(0, len(str(old)) - len(str(old).rstrip("0")) - 1)
        step = last_digit * 10**zeros
        values = [round(old * tenths / 10 / step) * step for tenths in (4, 6, 15, 17, 20, 30)]
    ceiling = next((most for unit, most in _CEILINGS if re.match(unit, after)), None)
    if re.search(rf"(?:{_MONTH}) $", before) and old <= 31:
        ceiling = 28
    return [
        f"{value:{',' if ',' in number else ''}f}"
        for value in dict.fromkeys(values)
        if 0 < value <= (ceiling or value) and value != 1
        if _is_no_weaker(old, value, before, after)
    ]


def _is_no_weaker(old: Decimal | int, new: Decimal | int, before: str, after: str) -> bool:
    """Where "over 100" is true, so is "over 60", and that would be no fault.

    In a condition it is the other way round: a rule for "over 100" also holds over 150.
    """
    if _CONDITION.search(before) or _CONDITION_AFTER.match(after):
        old, new = new, old
    if re.search(r"(?:(?:no|not) (?:more|later) than|不得?超过) ?\W?$", before):
        return new < old
    if re.search(r"(?:(?:no|not) (?:less|fewer) than|不得?[低少小]于) ?\W?$", before):
        return new > old
    if _AT_MOST.search(before) or _AT_MOST_AFTER.match(after):
        return new < old
    if _AT_LEAST.search(before) or _AT_LEAST_AFTER.match(after):
        return new > old
    return new != old


def _values(text: str) -> set[Decimal]:
    return set(map(_value, _DIGITS.findall(text)))


def _value(number: str) -> Decimal:
    return Decimal(number.replace(",", ""))
