"""Whether a score is a person's label, a judge's verdict or an end user's feedback."""

import re
from collections.abc import Mapping

from calibrate.core.scales import BINARY
from calibrate.data.importers.traces import Role, Score
from calibrate.data.words import read_label

_FEEDBACK = re.compile(
    r"thumb|^(up|down)?vote|^(dis)?liked?$|^feedback$|csat|👍|👎|点赞|点踩|用户(反馈|评)"
    r"|(user|customer)[\W_]*(feedback|score|rating|vote|satisfaction)",
    re.IGNORECASE,
)
_THUMBS = {
    "up": re.compile(r"(thumbs?[\W_]*)?up(vote)?|liked?|positive|helpful|点?赞", re.IGNORECASE),
    "down": re.compile(r"(thumbs?[\W_]*)?down(vote)?|disliked?|negative|unhelpful|点?踩|-1", re.I),
}


def role_of(score: Score, named: Mapping[str, Role]) -> Role:
    """What the tool recorded for certain stands. Otherwise the user's word, and then the name."""
    if score.sure:
        return score.role
    if str(score.name) in named:
        return named[str(score.name)]
    is_thumb = _FEEDBACK.search(str(score.name)) or str(score.label).lower().startswith("thumb")
    return "feedback" if is_thumb else score.role


def thumb(value: str, has_stars: bool) -> str:
    """`up` or `down` where the value means that. Among stars, 1 stays a number."""
    if has_stars:
        return value
    usual = {"pass": "up", "fail": "down"}.get(read_label(value, BINARY) or "", value)
    return next((side for side, words in _THUMBS.items() if words.fullmatch(value)), usual)
