"""The rows in which people sum up a sheet, below its items."""

import re

import numpy as np

from calibrate.core.messages import msg
from calibrate.data.cells import quoted
from calibrate.data.table import Table
from calibrate.data.words import plain

_WITHIN_LAST_ROWS = 10
_TITLE = re.compile(
    r"(?:(?:grand |sub)?totals?|sum|average|avg\.?|mean|median|count|overall|accuracy|agreement|"
    r"pass rate)(?: \(?(?:score|rate|pass(?:ed)?|%)\)?)?|"
    r"[合总總小共][计計]|总[数和分]|[汇匯][总總]|平均[值分数]?|均值|(?:通过|合格|准确|正确|一致)率"
)
_FIGURE = re.compile(r"[-–—/]|#.+[!?]|=.+|\d[\d.,/ ()%]*(?:[条个题分]|pass(?:ed)?|items|rows)?")


def without_totals(table: Table) -> Table:
    """The table without last rows that hold a title such as `Total`, and then only figures."""
    totals = np.zeros(len(table.frame), bool)
    last = table.frame.tail(_WITHIN_LAST_ROWS).to_numpy(object)
    for position, row in enumerate(last, len(totals) - len(last)):
        title, *others = [cell for cell in row if cell.strip()] or [""]
        totals[position] = title.strip() == "```" and not others  # It ends a table from a chat.
        if not _TITLE.fullmatch(plain(title).rstrip(": ")):
            continue
        # An item may be called "count" too, but then it holds words, or a label in every cell.
        like_an_item = len(others) + 1 == len(row) and all(len(cell) == 1 for cell in others)
        if not like_an_item and all(_FIGURE.fullmatch(plain(cell)) for cell in others):
            totals[position] = True
            table.warn(
                msg(
                    "{at} is left out as a summary: {title}.",
                    at=table.at(position),
                    title=quoted([title]),
                )
            )
    return table.only(~totals)
