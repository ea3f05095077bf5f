"""The columns that may be one of ours under a name that we do not know. For messages only."""

import re
from difflib import get_close_matches

import pandas as pd

from calibrate.data.cells import trimmed
from calibrate.data.column_names import OUR_NAMES, column_key

_ROWS_LOOKED_AT = 50
_SHORTEST_PROSE = 15
_HINTS = {
    "id": r"id$|key|^no$|index|编号|序号",
    "question": r"quest|quer|prompt|input|instruction|user|^q$|问|輸入|输入",
    "answer": r"ans|resp|repl[yi]|output|complet|generat|predict|summary|^a$|答|回复|输出",
    "contexts": r"context|ctx|passage|doc|chunk|retriev|source|evidence|knowledge|snippet|"
    r"检索|召回|文档|资料|知识|片段|上下文|原文",
    "reference": r"ref|gold|truth|expect|target|ideal|correct|参考|标准|期望|正确",
    "label": r"label|human|truth|gold|expert|manual|annot|accept|correct|人|标|真实",
    "verdict": r"verdict|label|judg|grade|result|predict|eval|pass|success|value|判|结果|评",
}
_TEXTS = ("question", "answer", "contexts", "reference")


def likely_columns(ours: str, frame: pd.DataFrame) -> list[str]:
    """At most three: those named somewhat like `ours` or, for a text, any that hold prose."""
    kind = re.sub("_[ab]$", "", ours)
    spare = ("reference",) if ours == "label" else ("label",) if ours == "verdict" else ()
    free = [str(name) for name in frame.columns if name not in OUR_NAMES or name in spare]
    named = get_close_matches(ours, free, cutoff=0.75)
    named += [name for name in free if re.search(_HINTS.get(kind, kind), column_key(name))]
    if kind not in _TEXTS:
        return list(dict.fromkeys(named))[:3]
    length = {name: trimmed(frame[name].head(_ROWS_LOOKED_AT)).str.len().max() for name in free}
    prose = [name for name in free if length[name] >= _SHORTEST_PROSE]
    return sorted(dict.fromkeys(named or prose), key=lambda name: name not in prose)[:3]
