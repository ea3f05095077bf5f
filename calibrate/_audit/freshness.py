"""Whether a judge was asked afresh, and after the baseline. Other verdicts cannot show drift."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibrate._audit.judge_run import JudgeRun
from calibrate._audit.overlap import Overlap
from calibrate.core.arrays import Flags, Ints
from calibrate.core.fingerprints import row_hashes
from calibrate.core.records import FAILURE_KINDS

_REPLY = ("verdict", "score", "failure", "explanation", "model")
_STALE_SECONDS = 30 * 24 * 3600


@dataclass(frozen=True)
class Freshness:
    """What is known of when the new side's verdicts were given."""

    old: Flags
    """The new items whose replies are the baseline's own."""
    reversed: bool
    """Whether the new side is the older of the two."""
    maybe_reversed: bool
    """Whether it was made first, which says little of results that were never saved."""
    copied: int
    """The items whose recorded explanation is the baseline's, if most are and yet not all."""
    stale: bool
    """Whether it has no round, and was made from replies that were stored long before."""


def find_freshness(earlier: JudgeRun, now: JudgeRun, overlap: Overlap, *, saved: bool) -> Freshness:
    """`saved` is whether both results have a folder."""
    old, judge, made_at = (
        _old_replies(earlier, now, overlap),
        now.judged.judge,
        now.findings.made_at,
    )
    if earlier.asked and now.asked:
        waited = made_at - judge.asked_between[0] if made_at and judge.asked_between else 0
        stale = now.findings.result.round is None and waited > _STALE_SECONDS and not old.any()
        return Freshness(old, _asked_first(now, earlier), False, 0, stale)
    # A table has no times. In `audit(certify(new), certify(old))`, the new result is made first.
    made_first = (made_at or 0) < (earlier.findings.made_at or 0)
    copied = 0 if old.any() else _copied_explanations(earlier, now, overlap)
    return Freshness(old, made_first and saved, made_first and not saved, copied, False)


def _asked_first(one: JudgeRun, other: JudgeRun) -> bool:
    """A result that keeps only the day is from an earlier release, so it is first on that day."""
    a, b = one.judged.judge, other.judged.judge
    if a.asked_between and b.asked_between:
        return a.asked_between < b.asked_between
    return (a.asked_on, bool(a.asked_between)) < (b.asked_on, bool(b.asked_between))


def _old_replies(earlier: JudgeRun, now: JudgeRun, overlap: Overlap) -> Flags:
    """All the shared items or none: to keep only those that changed would raise false alarms."""
    old = np.zeros(overlap.new_items, dtype=bool)
    both = _answered(earlier)[overlap.kept] & _answered(now)[overlap.shared]
    if both.any():
        kept, shared = np.flatnonzero(overlap.kept)[both], overlap.shared[both]
        old[shared] = _same_source(earlier, kept, now, shared)
    return old


def _same_source(earlier: JudgeRun, kept: Ints, now: JudgeRun, shared: Ints) -> bool:
    then, new = earlier.judged.judge, now.judged.judge
    if earlier.asked and now.asked:
        if earlier.findings.result.round != now.findings.result.round:
            return False
        # Within a round the store answers, unless it was lost.
        if then.asked_between and new.asked_between:
            if new.asked_between[0] > then.asked_between[1]:
                return False
            if then.configuration == new.configuration:
                return True
    before, after = _replies(earlier, kept), _replies(now, shared)
    # An export may leave out a column, and its rows are still the same rows.
    columns = [name for name in _REPLY if before[name].notna().any() and after[name].notna().any()]
    if not {"verdict", "score"}.intersection(columns):
        return False
    hashes = (row_hashes(side[columns]).reshape(len(kept), -1) for side in (before, after))
    return np.array_equal(*(each.sum(axis=1) for each in hashes))


def _copied_explanations(earlier: JudgeRun, now: JudgeRun, overlap: Overlap) -> int:
    """A stock phrase comes again by chance, so only words that are one item's own count."""
    if not len(overlap.shared):
        return 0
    before, after = (
        _replies(side, items)["explanation"].iloc[:: side.judged.calls.codes.shape[1]]
        for side, items in ((earlier, np.flatnonzero(overlap.kept)), (now, overlap.shared))
    )
    own = (after.notna() & ~after.duplicated(keep=False)).to_numpy()
    same = before.to_numpy(object, na_value="") == after.to_numpy(object, na_value="")
    copied = int(np.count_nonzero(own & same))
    return copied if 2 * copied > overlap.new_items else 0


def _answered(side: JudgeRun) -> Flags:
    failures = side.judged.calls.failures
    assert failures is not None
    no_reply = [FAILURE_KINDS.index(kind) for kind in ("missing", "error")]
    return np.asarray(~np.isin(failures, no_reply).any(axis=1))


def _replies(side: JudgeRun, items: Ints) -> pd.DataFrame:
    """A row for each call, item after item. Scores are rounded, as a spreadsheet may do."""
    places = side.judged.calls.take(items).table_rows
    assert places is not None
    table, rows = side.findings.verdicts.table, places.ravel()
    said = pd.DataFrame({name: table[name].array.take(rows, allow_fill=True) for name in _REPLY})
    return said.round({"score": 6})
