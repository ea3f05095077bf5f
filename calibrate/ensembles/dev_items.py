"""The labelled dev items that a judge may be trained on. No test label is read here."""

from dataclasses import dataclass, replace
from hashlib import sha256

import numpy as np
import pandas as pd

from calibrate.core.arrays import Floats, Ints
from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import Dataset, JudgeProfile, Verdicts
from calibrate.data.schema.judged_text import tidied
from calibrate.data.schema.repeats import joined_groups
from calibrate.ensembles.fitting import FOLDS, Examples
from calibrate.ensembles.model import Inputs
from calibrate.ensembles.text_features import has_text, text_features
from calibrate.metrics.calls import calls_by_judge
from calibrate.metrics.confidence import confidence_source, item_votes
from calibrate.metrics.items import decision_scale, labelled_items

FEWEST_ITEMS = 20
_FEWEST_OTHERS = 3
"""Of the items whose label is not the commonest."""


@dataclass(frozen=True)
class DevItems:
    dataset: Dataset
    """These items alone, in the order of their ids, with their labels."""
    groups: Ints
    marks: list[str]
    """For each, a hash by which it is known again under another id."""
    test_marks: frozenset[str]
    """Those of the test samples, and of all that share a group with one."""
    left_out: int
    """Labelled dev items that share a group, or their text, with a test sample."""

    @classmethod
    def of(cls, dataset: Dataset) -> "DevItems":
        samples, marks = dataset.samples, _marks(dataset.samples)
        is_dev = (samples.reindex(columns=["split"])["split"] == "dev").to_numpy(bool)
        given = pd.factorize(samples["group" if "group" in samples else "id"])[0]
        groups = joined_groups(given, np.arange(len(samples)), pd.factorize(marks)[0])
        labelled = is_dev & samples["id"].isin(dataset.labels["id"]).to_numpy(bool)
        near_test = np.isin(groups, groups[~is_dev])
        rows = np.flatnonzero(labelled & ~near_test)
        rows = rows[np.argsort(samples["id"].to_numpy(object)[rows])]
        kept = samples.iloc[rows].drop(columns="split", errors="ignore").reset_index(drop=True)
        labels = dataset.labels[dataset.labels["id"].isin(kept["id"])]
        # Named by content, so that the order of a file cannot change the folds.
        names = pd.Series(marks[rows]).groupby(groups[rows]).transform("min")
        return cls(
            Dataset(kept, labels, dataset.scale, dataset.pass_at),
            pd.factorize(names, sort=True)[0],
            marks[rows].tolist(),
            frozenset(marks[near_test]),
            int(labelled.sum()) - len(rows),
        )

    @property
    def ids(self) -> list[str]:
        return self.dataset.samples["id"].tolist()

    @property
    def human(self) -> Floats:
        return labelled_items(self.dataset).test.human

    def check(self, judge: str) -> None:
        """Raise `InputError` unless there is enough to learn from."""
        count = len(self.groups)
        if count < FEWEST_ITEMS or len(set(self.groups)) < FOLDS:
            shared = msg(
                " Another {count:,} share a group or their text with a test sample, and cannot be "
                "used.",
                count=self.left_out,
            )
            raise InputError(
                msg(
                    "Judge '{judge}' is trained on labelled dev items. It needs at least {fewest} "
                    "in {folds} groups, and has {count:,} in {groups:,}.{shared} `calibrate split` "
                    "sets dev items aside, and `calibrate labels next SAMPLES --split dev` draws "
                    "some of them. Label 50 to 200.",
                    judge=judge,
                    fewest=FEWEST_ITEMS,
                    folds=FOLDS,
                    count=count,
                    groups=len(set(self.groups)),
                    shared=shared if self.left_out else "",
                )
            )
        totals = self.human.sum(axis=0)
        if count - totals.max() < _FEWEST_OTHERS:
            raise InputError(
                msg(
                    "Judge '{judge}' cannot be trained: {most:,.0f} of the {count:,} dev items "
                    "have the label '{label}'. Label more, until at least {fewest} have another.",
                    judge=judge,
                    most=totals.max(),
                    count=count,
                    label=decision_scale(self.dataset).labels[totals.argmax()],
                    fewest=_FEWEST_OTHERS,
                )
            )

    def examples(self, members: list[JudgeProfile], verdicts: Verdicts) -> Examples:
        """These items with the members' verdicts, and their text features if they have passages."""
        samples, scale = self.dataset.samples, decision_scale(self.dataset)
        pairwise, votes, sources = scale.task == "pairwise", {}, {}
        in_both_orders = []
        for member, calls in calls_by_judge(self.dataset, replace(verdicts, judges=(*members,))):
            source = sources[member.name] = confidence_source(calls)
            votes[member.name] = item_votes(calls, member, source, pairwise=pairwise)
            in_both_orders += [member.name] * calls.in_both_orders
        text = text_features(samples) if has_text(samples) and not pairwise else {}
        inputs = Inputs(len(samples), votes, text)
        return Examples(inputs, sources, scale, self.human, self.groups, in_both_orders)


def _marks(samples: pd.DataFrame) -> "np.ndarray[tuple[int], np.dtype[np.object_]]":
    """A hash of each item's question and answers, or of its id where it has no such text."""
    answers = ["answer_a", "answer_b"] if "answer_a" in samples else ["answer"]
    cells = samples.reindex(columns=["id", "question", *answers]).itertuples(index=False)
    contents = []
    for item, question, *said in cells:
        has_both = isinstance(question, str) and answers[0] in samples
        contents.append([tidied(question), *sorted(map(tidied, said))] if has_both else [item])
    hashes = (sha256("\n".join(each).encode(errors="replace")) for each in contents)
    return np.array([each.hexdigest()[:12] for each in hashes], dtype=object)
