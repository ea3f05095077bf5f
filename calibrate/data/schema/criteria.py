"""Which question a table of labels answers."""

import re
from os.path import commonprefix

import pandas as pd

from calibrate.core.records import UNNAMED_CRITERION
from calibrate.data.column_names import KNOWN_KEYS, column_key
from calibrate.data.options import ReadOptions
from calibrate.data.schema.label_notes import CRITERION
from calibrate.data.words import plain

_RATER_NUMBER = re.compile(r"[\s_-]*(?:(?:rater|annotator|r)?[\s_-]*\d+|[\s_-][a-d])$")
_SHORTEST_NAME = 2


def criterion_of(labels: pd.DataFrame, options: ReadOptions) -> str:
    """The criterion that these labels record, or else the name that the user gives their column."""
    if CRITERION in labels:
        return str(labels[CRITERION].dropna().min())
    named = options.columns.get("label", [])
    headers = named.split(",") if isinstance(named, str) else named
    # `faithful_1` and `faithful_2` are two raters of one question, and a third changes nothing.
    names = [_RATER_NUMBER.sub("", plain(name)) if headers[1:] else plain(name) for name in headers]
    name = commonprefix(names).strip(" _-")  # noqa: RUF071 (these are no paths)
    says_nothing = len(name) < _SHORTEST_NAME or column_key(name) in KNOWN_KEYS
    return UNNAMED_CRITERION if says_nothing else name
