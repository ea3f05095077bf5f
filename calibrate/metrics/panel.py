"""The raters of some items, and whether they are fit to set a judge's bar."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calibrate.core.arrays import Flags, Floats
from calibrate.core.intervals import Interval, Measured
from calibrate.core.messages import Message, listed, msg
from calibrate.core.policy import MIN_RATER_ALPHA
from calibrate.design.sampling import SamplingDesign
from calibrate.metrics.registry import written
from calibrate.stats.agreement import item_agreement, kappa
from calibrate.stats.differences import difference
from calibrate.stats.gaps import Turns
from calibrate.stats.means import proportion
from calibrate.stats.raters import Ratings, krippendorff_alpha
from calibrate.stats.shares import vote_counts

FEW_PAIRED = 100
"""With fewer items that have two raters, an estimate says little of what more would show."""

_CARELESS_BY = 0.1
_UNLIKE_BY = 0.05
_LEVEL = 0.025
_MIN_RATER_ITEMS = 5


@dataclass(frozen=True)
class Panel:
    """Each rater's labels, by the items' positions."""

    ratings: Ratings
    names: tuple[str, ...]
    votes: Floats
    graded: bool
    design: SamplingDesign
    whole: "Panel | None" = field(default=None, repr=False)
    """The panel that this is a part of."""

    def subset(self, kept: Flags) -> "Panel":
        ratings, own = self.ratings, kept[self.ratings.item]
        item = (kept.cumsum() - 1)[ratings.item[own]]
        return replace(
            self,
            ratings=Ratings(item, ratings.rater[own], ratings.label[own]),
            votes=self.votes[kept],
            design=self.design.subset(kept),
            whole=self.whole or self,
        )

    @cached_property
    def paired(self) -> Flags:
        """The items that two raters or more labelled."""
        return np.asarray(self.votes.sum(axis=1) > 1)

    @cached_property
    def turns(self) -> Turns:
        return Turns.of(self.ratings, self.votes, graded=self.graded)

    @cached_property
    def objection(self) -> Message | None:
        """Why no judge can be held to these raters, if that is so."""
        if self.design.weighted:
            return msg(
                "this queue was drawn for the fixed floors, and its labels are weighted; draw a "
                "queue of fresh items with `max_gap_to_raters` in the policy"
            )
        if not self.paired.any():
            return msg(
                "no test item has two raters; have a second person label the same items, blind "
                "(it usually takes some hundreds: `calibrate plan --max-gap-to-raters 0.05` says "
                "how many)"
            )
        # A part has too few items to show what the whole does.
        if careless := (self.whole and self.whole.careless) or self.careless:
            return msg(
                "some labels look careless, and would lower the bar: {who}; have those items "
                "labelled again by someone else, or take those labels out",
                who=listed(careless[:5]),
            )
        return self._too_little_agreement()

    @cached_property
    def careless(self) -> list[Message]:
        """Each rater who agrees with the others far less than they do with each other."""
        return [
            msg(
                "{name} agrees with the others at a kappa of {own}, where they reach {rest} "
                "among themselves",
                name=self.names[rater],
                own=written("kappa", own),
                rest=written("kappa", rest),
            )
            for own, rest, rater in sorted(self._far_below_the_rest())
        ]

    def unlike_the_rest(self, judge: Floats) -> Message | None:
        """An objection if the judge does clearly worse on the items that no gap counts."""
        raters = self.votes.sum(axis=1)
        if not (raters == 1).any():
            return None
        one_rater = self.votes / np.maximum(raters, 1)[:, None]
        hits = item_agreement(one_rater, judge, within=int(self.graded))
        paired, single = (
            proportion(hits[kept]).evidence(self.design.subset(kept)).interval(_LEVEL)
            for kept in (self.paired, raters == 1)
        )
        if not (found := _clearly_below(single, paired, _UNLIKE_BY)):
            return None
        return msg(
            "the items with two raters are not like the rest, since the judge agrees with a rater "
            "on {paired} of them and on {single} of the others; have a second person label the "
            "others too",
            paired=written("agreement", found[1]),
            single=written("agreement", found[0]),
        )

    def uneven_pair(self, judge: Floats) -> Message | None:
        """Of two raters, neither shows which is careless. The judge serves as a third opinion."""
        ratings = self.ratings
        of_two = (self.votes.sum(axis=1) == 2)[ratings.item]
        pair = np.argsort(-np.bincount(ratings.rater[of_two], minlength=2), kind="stable")[:2]
        given = np.full((2, len(self.votes)), -1)
        for own, rater in zip(given, pair, strict=True):
            theirs = of_two & (ratings.rater == rater)
            own[ratings.item[theirs]] = ratings.label[theirs]
        shared = np.asarray((given >= 0).all(axis=0))
        if 2 * shared.sum() <= self.paired.sum():  # Then `careless` has others to go by.
            return None
        design, one_label = self.design.subset(shared), np.eye(self.votes.shape[1])
        each = [kappa(one_label[own[shared]], judge[shared], weighted=self.graded) for own in given]
        values = [one.estimate(design) or 0 for one in each]
        worse, better = np.argsort(values)
        if values[better] - values[worse] <= _CARELESS_BY:
            return None
        lead = difference(each[better], each[worse], design, _LEVEL)
        if not isinstance(lead, Interval) or lead.low <= 0:
            return None
        return msg(
            "the judge agrees with {one} at a kappa of {high}, but with {other} at only {low}, so "
            "one of the two may be careless, which would lower the bar; have a third person label "
            "at least half of their items",
            one=self.names[pair[better]],
            high=written("kappa", values[better]),
            other=self.names[pair[worse]],
            low=written("kappa", values[worse]),
        )

    @cached_property
    def _alpha(self) -> float | None:
        return krippendorff_alpha(self.votes, graded=self.graded).estimate(self.design)

    def _too_little_agreement(self) -> Message | None:
        items = int(self.paired.sum())
        if self._alpha is None:
            return msg(
                "the raters gave one and the same label to all {items:,} items that they share; "
                "have two people label more items",
                items=items,
            )
        if self._alpha >= MIN_RATER_ALPHA:
            return None
        fix = msg("clarify the labelling guide, and have the items labelled again")
        if items < FEW_PAIRED:
            fix = msg(
                "on so few that may be chance, so read where they differ, and have two people "
                "label at least {more:,} more",
                more=FEW_PAIRED - items,
            )
        return msg(
            "the raters agree too little beyond chance to set the bar (Krippendorff's alpha is "
            "{alpha} on the {items:,} items that they share, and must reach {least}); {fix}",
            alpha=written("alpha", self._alpha, beside=MIN_RATER_ALPHA),
            items=items,
            least=written("alpha", MIN_RATER_ALPHA),
            fix=fix,
        )

    def _far_below_the_rest(self) -> Iterator[tuple[float, float, int]]:
        ratings, others = self.ratings.beside_others(self.votes)
        labels = self.votes.shape[1]
        # Against one other rater at a time, which puts kappa on the scale of alpha.
        others = others / others.sum(axis=1, keepdims=True)
        raters = np.flatnonzero(np.bincount(ratings.rater) >= _MIN_RATER_ITEMS)
        for rater in raters if self._alpha is not None else ():
            own = np.flatnonzero(ratings.rater == rater)
            item, label = ratings.item[own], ratings.label[own]
            theirs = kappa(others[own], np.eye(labels + 1)[label], weighted=self.graded)
            design = self.design.subset(item)
            # Anyone so far below the rest is at least this far below everyone, at three raters.
            if (theirs.estimate(design) or 0) > (self._alpha or 0) - _CARELESS_BY / 4:
                continue
            without = self.votes - vote_counts(item, label, len(self.votes), labels)
            shared = without.sum(axis=1) > 1
            rest = krippendorff_alpha(without[shared], graded=self.graded) if shared.any() else None
            if rest and (
                found := _clearly_below(
                    theirs.evidence(design).interval(2 * _LEVEL / len(raters)),
                    rest.evidence(self.design.subset(shared)).interval(2 * _LEVEL),
                    _CARELESS_BY,
                )
            ):
                yield *found, int(rater)


def _clearly_below(one: Measured, other: Measured, by: float) -> tuple[float, float] | None:
    """Both estimates, if the intervals do not meet and the estimates are so far apart."""
    if not (isinstance(one, Interval) and isinstance(other, Interval)):
        return None
    apart = one.high < other.low and one.estimate < other.estimate - by
    return (one.estimate, other.estimate) if apart else None
