"""Keeping text in a CSV file from being run as a formula, in a way that can be undone."""

import pandas as pd

# Leading apostrophes count too, so that text which already has one comes back with it.
_RISKY = r"(?:['\s]*[=+\-@＝＋－＠]|'*[\t\r])"
_PLAIN_NUMBER = r"-[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?"


def guard(text: pd.Series) -> pd.Series:
    """Put an apostrophe before each cell that a spreadsheet would run."""
    risky = text.str.match(_RISKY)
    if not risky.any():
        return text
    return text.mask(risky & ~text.str.fullmatch(_PLAIN_NUMBER), "'" + text)


def unguard(text: pd.Series) -> pd.Series:
    """Undo `guard`."""
    if not text.str.startswith("'").any():
        return text
    return text.mask(text.str.match("'" + _RISKY), text.str.slice(1))
