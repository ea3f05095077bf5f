"""Replies of gpt-oss models, from servers that leave their channel markers in the text."""

import re

from calibrate.core.messages import msg
from calibrate.judges.parsing.reply_json import UnreadableError

# A server that drops special tokens leaves only the words between them.
_HAS_CHANNELS = re.compile(r"(<\|start\|>assistant)?<\|channel\|>|analysis(?=[A-Z])")
_FINAL = re.compile(
    r"<\|channel\|>final\s*(?:<\|constrain\|>)?\w*\s*<\|message\|>|assistantfinal(?: ?json)?"
)
_END = re.compile(r"<\|(?:return|end)\|>\s*\Z")


def final_channel(text: str, judged_text: str) -> str:
    """The answer without the analysis before it. Text with no channels is returned as it is."""
    *before, answer = _FINAL.split(text)
    if not before:
        if _HAS_CHANNELS.match(text):
            raise UnreadableError(msg("it has no final channel"))
        return text
    if len(before) > 1 or (before[0] and _FINAL.search(judged_text)):
        raise UnreadableError(msg("the marker of its final channel may be only a quotation"))
    return _END.sub("", answer).strip()
