"""The labelled items of a study, as arrays on the scale that decisions are made on."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags, Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.label_queue import Look
from calibrate.core.messages import msg, plural
from calibrate.core.records import Dataset
from calibrate.core.scales import BINARY, Scale
from calibrate.data.schema.lengths import answer_lengths
from calibrate.design.sampling import INDEPENDENT, SamplingDesign
from calibrate.metrics.panel import Panel
from calibrate.stats.raters import Ratings
from calibrate.stats.shares import reference_shares, vote_counts

MAX_DECIDED_GRADES = 21


@dataclass(frozen=True)
class Items:
    """Every array has a row for each item; where it has columns for answers, a pair has two."""

    scale: Scale
    rows: Ints
    """Where each item stands in the samples table."""
    human: Floats
    """The reference label, as shares over the scale's labels."""
    design: SamplingDesign = INDEPENDENT
    lengths: Floats | None = None
    generators: Ints | None = None
    """Positions in `generator_names`; -1 where none is named."""
    generator_names: tuple[str, ...] = ()
    grades: Floats | None = None
    """The reference label on the labels' own scale, before any pass mark."""
    skipped: Flags | None = None
    """Items of a queue that got no label. Metrics take the worst, whatever `human` holds there."""
    panel: Panel | None = None
    """Each rater's own labels. Only test items have them."""

    @property
    def paired(self) -> int:
        """How many of them two raters or more labelled."""
        return 0 if self.panel is None else int(self.panel.paired.sum())

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def has_skips(self) -> bool:
        return self.skipped is not None and bool(self.skipped.any())

    @property
    def binary(self) -> bool:
        return self.scale.task == "binary"

    @property
    def pairwise(self) -> bool:
        return self.scale.task == "pairwise"

    @property
    def graded(self) -> bool:
        return self.scale.task == "graded"

    def subset(self, kept: Flags) -> "Items":
        if kept.all():
            return self
        return replace(
            self,
            rows=self.rows[kept],
            human=self.human[kept],
            design=self.design.subset(kept),
            grades=None if self.grades is None else self.grades[kept],
            skipped=None if self.skipped is None else self.skipped[kept],
            panel=None if self.panel is None else self.panel.subset(kept),
            lengths=None if self.lengths is None else self.lengths[kept],
            generators=None if self.generators is None else self.generators[kept],
        )


@dataclass(frozen=True)
class Labelled:
    """A data set's labelled items, divided by what they may be used for."""

    test: Items
    """The items that decide."""
    dev: Items | None
    """The items whose errors may be read and tuned on, where there is a split."""
    ratings: Ratings
    """Each rater's labels on the test items, by position in `test`."""
    rater_names: tuple[str, ...]
    votes: Floats
    """How many raters gave each test item each label."""
    unlabelled: int

    @property
    def readable(self) -> Items:
        """The items whose disagreements may be listed."""
        return self.test if self.dev is None else self.dev


def decision_scale(dataset: Dataset) -> Scale:
    """Pass or fail where there is a pass mark, otherwise the labels' own scale."""
    if dataset.pass_at is not None:
        return BINARY
    if len(dataset.scale.labels) > MAX_DECIDED_GRADES:
        raise InputError(
            msg(
                "The scale {scale} has more than {most} grades, too fine to compare grade by "
                "grade. Set a pass mark with pass_at (--pass-at).",
                scale=dataset.scale,
                most=MAX_DECIDED_GRADES,
            )
        )
    return dataset.scale


def decision_codes(scale: Scale, pass_at: int | None) -> Ints:
    """For each label of `scale`, its code once any pass mark is applied."""
    if pass_at is None:
        return np.arange(len(scale.labels))
    return np.array([int(grade) >= pass_at for grade in scale.labels], dtype=np.intp)


def positions(values: "pd.Series[str]", among: "pd.Index[str]") -> Ints:
    """Where each value stands in `among`, or -1; each distinct value is looked up once."""
    cells = values.array
    codes, distinct = (
        (cells.codes, cells.categories)
        if isinstance(cells, pd.Categorical)
        else pd.factorize(values)
    )
    return np.asarray(np.append(among.get_indexer(distinct.astype(str)), -1)[codes])


def labelled_items(dataset: Dataset) -> Labelled:
    """Join the labels to the samples, leaving out the items that have none."""
    refuse_without_queue(dataset)
    samples, labels, scale = dataset.samples, dataset.labels, decision_scale(dataset)
    row = positions(labels["id"], pd.Index(samples["id"]))
    grade = positions(labels["label"], pd.Index(dataset.scale.labels))
    label = decision_codes(dataset.scale, dataset.pass_at)[grade]
    votes = vote_counts(row, label, len(samples), len(scale.labels))
    has_label = np.bincount(row, minlength=len(samples)) > 0
    skipped = samples["id"].isin(dataset.skipped).to_numpy() if dataset.skipped else None
    if skipped is not None:
        has_label |= skipped
    is_dev = np.zeros(len(samples), dtype=bool)
    if "split" in samples:
        is_dev = (samples["split"] == "dev").to_numpy(dtype=bool)
    is_test = has_label & ~is_dev
    if not is_test.any():
        raise InputError(
            msg("No item in the test split has a human label, so there is nothing to decide on.")
            if has_label.any()
            else msg("No item has a human label, so there is nothing to decide on.")
        )

    everything = _with_features(
        Items(
            scale, np.arange(len(samples)), reference_shares(votes, graded=scale.task == "graded")
        ),
        samples,
    )
    test = replace(everything, skipped=skipped).subset(is_test)
    if dataset.look is not None:
        test = replace(test, design=_queue_design(dataset.look, samples, everything, test))
    on_test = is_test[row]
    position = (is_test.cumsum() - 1)[row[on_test]]
    rater, rater_names = pd.factorize(labels["rater"][on_test], sort=True)
    grade_votes = vote_counts(position, grade[on_test], len(test), len(dataset.scale.labels))
    grades = reference_shares(grade_votes, graded=dataset.scale.task == "graded")
    ratings, names = Ratings(position, rater, label[on_test]), tuple(map(str, rater_names))
    panel = Panel(ratings, names, votes[is_test], test.graded, test.design)
    return Labelled(
        test=replace(test, grades=grades, panel=panel),
        dev=everything.subset(has_label & is_dev) if (has_label & is_dev).any() else None,
        ratings=ratings,
        rater_names=names,
        votes=panel.votes,
        unlabelled=int((~has_label).sum()),
    )


def unlabelled_items(dataset: Dataset, rows: Ints) -> Items:
    """These rows of the samples, with all that is known of them but a label."""
    scale = decision_scale(dataset)
    nothing = Items(scale, rows, np.zeros((len(rows), len(scale.labels))))
    return _with_features(nothing, dataset.samples.iloc[rows])


def refuse_without_queue(dataset: Dataset) -> None:
    """A queue favours the items that a judge gets wrong, so its labels need their weights."""
    if between := dataset.between:
        raise InputError(
            msg(
                "These labels were chosen where '{a}' and '{b}' differ, so they give no figure of "
                "one judge. Only `compare` and `audit` can use them.",
                a=between.a,
                b=between.b,
            )
        )
    if dataset.look is not None:
        if not dataset.look.count:
            raise InputError(
                plural(
                    "The queue's first look still needs {n:,} label, so there is no figure yet.",
                    "The queue's first look still needs {n:,} labels, so there is no figure yet.",
                    len(dataset.look.missing),
                )
            )
    elif dataset.queues:
        raise InputError(
            msg(
                "These labels were chosen by the queue {queue}, so they are no random sample, and "
                "every figure without its weights would be wrong. Run the study that has its "
                "`sampling`, or give the queue's file (`--queue FILE`, or `queue=` in Python).",
                queue=min(dataset.queues),
            )
        )
    elif dataset.skipped:
        raise InputError(
            msg(
                "The item '{item}' is marked 'skip', which is not a label, and only a queue can "
                "count it. Give it a label, or leave it blank.",
                item=min(dataset.skipped),
            )
        )


def _queue_design(
    look: Look, samples: pd.DataFrame, everything: Items, test: Items
) -> SamplingDesign:
    pool_rows = pd.Index(samples["id"]).get_indexer(pd.Index(look.queue.pool))
    return SamplingDesign.stratified(
        np.array(look.queue.strata),
        pd.Index(pool_rows).get_indexer(pd.Index(test.rows)),
        everything.design.subset(pool_rows).groups,
        look.pool_slices,
        look.pool_verdicts,
    )


def _with_features(items: Items, samples: pd.DataFrame) -> Items:
    suffixes = ("_a", "_b") if items.pairwise else ("",)
    answers = [f"answer{suffix}" for suffix in suffixes]
    generators = [f"generator{suffix}" for suffix in suffixes]
    if "group" in samples:
        items = replace(items, design=SamplingDesign(pd.factorize(samples["group"])[0]))
    items = replace(items, lengths=answer_lengths(samples, answers))
    if any(column in samples for column in generators):
        codes, names = pd.factorize(samples.reindex(columns=generators).to_numpy(object).ravel())
        if len(names):
            named = codes.reshape(len(samples), -1)
            items = replace(items, generators=named, generator_names=tuple(map(str, names)))
    return items
