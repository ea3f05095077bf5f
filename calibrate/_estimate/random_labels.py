"""Which labels on `score`'s output are a random sample of it.

The spot check is one. Labels outside the queue come from another draw, which fell on escalated
items too. Those must count, or the sample would hold easy items alone, and the other escalated
ones must not. A label need not say which it is, so the draw is worked out here.
"""

import numpy as np
import pandas as pd
from scipy.special import bdtr, bdtrc, ndtri

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.messages import Message, msg, plural
from calibrate.core.scored_columns import ESCALATED, QUEUE, SPOT_CHECK
from calibrate.design.random_order import random_order
from calibrate.stats.rates import Outcomes

_ALPHA = 0.0025
_Z = -float(ndtri(_ALPHA))
_LEAST_LABELLED = 0.8
"""Of the items that `labels next` drew. Raters may skip a few."""


def item_count(chosen: Flags) -> Message:
    return plural("{n:,} item", "{n:,} items", int(chosen.sum()))


def randomly_labelled(samples: pd.DataFrame, outcomes: Outcomes) -> tuple[Flags, list[str]]:
    """The items whose labels count, and notes. Dev and picked items are not `present`."""
    labelled = np.isfinite(outcomes.label)
    escalated = (samples[QUEUE] == ESCALATED).to_numpy()
    in_check = (samples[QUEUE] == SPOT_CHECK).to_numpy()
    decided, spot_check = ~escalated & ~in_check, in_check & outcomes.present
    outside = decided & labelled & outcomes.present
    drawn, notes = np.zeros(len(samples), bool), list[str]()
    if outside.any():
        order = random_order(samples["id"], seed=0)
        found = _drawn_by_labels_next(order, decided, escalated, labelled)
        if found is not None:
            drawn = found & labelled & (escalated | outside)
            outside = outside & ~found
        if outside.any():
            pool = escalated & ~drawn
            more = _share_of_escalated(
                order, outside.sum() / (decided & ~drawn).sum(), pool, labelled
            )
            if more is None or _look_picked(outcomes, outside, decided, spot_check):
                notes.append(
                    msg(
                        "The labels of {items} outside the queue look like no random sample of "
                        "all the items. Draw with `calibrate labels next`.",
                        items=item_count(outside),
                    )
                )
            else:
                drawn = drawn | outside | more
                notes.append(
                    msg(
                        "The labels of {items} outside the queue are taken for a random draw. If "
                        "they were picked, mark them dev in a 'split' column.",
                        items=item_count(outside),
                    )
                )
    waiting = int((spot_check & ~labelled).sum())
    # A spot check that nobody began holds only the labels that the other draw gave it.
    if waiting and (not drawn.any() or 2 * waiting < spot_check.sum()):
        notes.append(
            msg(
                "The spot check has {items} with no label. It is a random sample only if they "
                "were not skipped for being hard.",
                items=item_count(spot_check & ~labelled),
            )
        )
    return spot_check | drawn, notes


def _drawn_by_labels_next(
    order: Ints, decided: Flags, escalated: Flags, labelled: Flags
) -> Flags | None:
    """The start of its order, as far as nearly all of the items in it are labelled."""
    # The queue may be labelled anyway, so its items only break ties.
    gain = ((labelled - _LEAST_LABELLED) * np.where(decided, 1, 1e-6))[order].cumsum()
    start = np.zeros(len(order), bool)
    start[order[: gain.argmax() + 1]] = True
    # Any sample may hold the first item or two, and a draw from the decided items alone holds all.
    by_chance = labelled[decided].mean() ** max(gain.max(), 0) >= _ALPHA
    hard = labelled[start & escalated]
    return None if by_chance or hard.sum() + 1 < _LEAST_LABELLED * len(hard) else start


def _share_of_escalated(
    order: Ints, rate: float, escalated: Flags, labelled: Flags
) -> Flags | None:
    """As many labelled escalated items as a draw at `rate` takes; None if far too few are."""
    found, total = int((escalated & labelled).sum()), int(escalated.sum())
    if bdtr(found, total, rate) < _ALPHA:
        return None
    if not found or bdtrc(found - 1, total, rate) >= 0.05:
        return escalated & labelled
    share = np.zeros(len(order), bool)
    share[order[(escalated & labelled)[order]][: round(rate * total)]] = True
    return share


def _look_picked(outcomes: Outcomes, outside: Flags, decided: Flags, spot_check: Flags) -> bool:
    """Whether their verdicts are unlike the rest, or the judge errs far more on them."""
    verdict = np.nan_to_num(outcomes.verdict)
    errors = abs(verdict - outcomes.label)
    checked = spot_check & np.isfinite(errors)
    unlike = abs(_gap(verdict, outside, decided & ~outside))
    return max(unlike, _gap(errors, outside, checked)) > _Z


def _gap(values: Floats, first: Flags, second: Flags) -> float:
    """The difference of two means, in standard errors."""
    spread = values[first | second].std()
    if not second.any() or not spread:
        return 0.0
    error = spread * np.sqrt(1 / first.sum() + 1 / second.sum())
    return float((values[first].mean() - values[second].mean()) / error)
