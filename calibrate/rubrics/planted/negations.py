"""A plain statement turned into its opposite."""

import re
from collections.abc import Iterator
from random import Random

_NEGATIVE = re.compile(
    r"\b(?:not|no|never|cannot|neither|nor|none|without|unless)\b|n['’]t\b|[不没无未非否]", re.I
)
# With one of these before the verb, "not" would fall in a side clause, or deny nothing.
_UNSURE = re.compile(
    r"\b(?:if|when|whenever|whether|while|although|though|because|since|as|that|which|who|what"
    r"|where|how|why|once|until|before|after|some|many|several|certain|others?|few|only|may|might"
    r"|sometimes|often)\b|[(\"“]"
    r"|如果|若|假如|虽然|尽管|即使|无论|只有|只要|有些|一些|部分|有的|可能|也许|[（“《]",
    re.IGNORECASE,
)
_VERBS = {
    **{f"{verb}s": verb for verb in ("include", "require", "allow", "provide", "contain")},
    **{f"{verb}s": verb for verb in ("involve", "enable", "depend", "occur", "refer", "consist")},
    "applies": "apply",
    "lasts": "last",
    "helps": "help",
    "serves": "serve",
}
_ENGLISH = re.compile(
    r"(?<=\w )(?<!\bthe )(?<!\ba )(?:(?P<helper>is|are|was|were|can|will|should|must"
    r"|(?:has|have|had)(?= been| [a-z]+ed\b))(?: also| still| indeed)?"
    rf"|(?:also )?(?P<verb>{'|'.join(_VERBS)}))(?= \w)"
)
_HEDGE = re.compile(r" (?:often|sometimes|usually|generally|typically|either|both|only|just)\b")
_ENGLISH_DENIAL = re.compile(
    r"\b(?:(is|are|was|were|will|should|does|do|did|has|have)(?: not|n['’]t)|(can)(?:not|['’]t))"
    r"(?= (?!only|just|necessarily|always|yet|any)\w)"
)
_OPPOSITES = {
    **{word: f"不{word}" for word in ("可以", "需要", "属于", "位于", "包括", "具有", "适用于")},
    "能够": "不能",
    "必须": "不必",
    "拥有": "没有",
    "有助于": "无助于",
    "将会": "不会",
    "是": "不是",
    "达到": "未达到",
}
_AFFIRMED = {"不能": "可以", "不需要": "需要", "无需": "需要", "不会": "会", "不是": "是"}
# Many words end in these verbs, as 但是 does, and after 的 they are nouns.
_CHINESE = re.compile(
    rf"(?<![的但于还总或可就而其别正更凡要先二三仅既为])(?:{'|'.join(_OPPOSITES)})(?![的了，。：])"
)
_CHINESE_DENIAL = re.compile("|".join(_AFFIRMED))


def negated(sentence: str, source: str, known: str, rng: Random) -> Iterator[str]:
    """Only the first verb is turned, and only if no text of the item says the same."""
    denials = len(_NEGATIVE.findall(sentence))
    if denials > 1 or (denials and not _NEGATIVE.search(source)):
        return
    patterns = (_ENGLISH_DENIAL, _CHINESE_DENIAL) if denials else (_ENGLISH, _CHINESE)
    for found in filter(None, (pattern.search(sentence) for pattern in patterns)):
        before, after = sentence[: found.start()], sentence[found.end() :]
        if _UNSURE.search(before) or _HEDGE.match(after) or "而是" in after:
            continue
        turned = _opposite(found)
        beginning = turned + after[: 12 if turned.isascii() else 3]
        if not re.search(rf"(?<![不无]){re.escape(beginning)}", known):
            yield before + turned + after


def _opposite(found: re.Match[str]) -> str:
    if found.re is _ENGLISH_DENIAL:
        return found[1] or found[2]
    if found.re is not _ENGLISH:
        return (_OPPOSITES | _AFFIRMED)[found[0]]
    if found["verb"]:
        return f"does not {_VERBS[found['verb']]}"
    return "cannot" if found["helper"] == "can" else f"{found['helper']} not"
