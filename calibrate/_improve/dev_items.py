"""The labelled dev items of a study: half to rewrite a rubric on, and half to check it on."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from calibrate.core.arrays import Flags
from calibrate.core.messages import plural
from calibrate.core.records import Dataset, Verdicts, groups_given
from calibrate.design.sampling import SamplingDesign
from calibrate.design.splits import falls_in_dev
from calibrate.metrics.items import Items, decision_codes, labelled_items
from calibrate.metrics.judged import JudgedItems, judged_on
from calibrate.rubrics.samples import Sample, texts_of
from calibrate.runner.verdict_frames import rows_of, rows_without_labels

FEWEST_GROUPS = 15
FEWEST_RARE = 3
"""Each half needs so many groups, and so many items that lack its commonest label."""


@dataclass(frozen=True)
class DevItems:
    dataset: Dataset
    """It holds no other sample, so nothing that is made from it can show a test item."""
    items: Items
    rows: list[Sample]
    held_out: Flags

    @classmethod
    def of(cls, whole: Dataset) -> "DevItems | None":
        """None if no dev item has a label."""
        if "split" not in whole.samples:
            return None
        labelled = whole.labelled_samples
        dev = labelled[labelled["split"] == "dev"]
        tied = _tied_to_test(dev, whole.samples[whole.samples["split"] != "dev"])
        samples = dev[~tied].sort_values("id").reset_index(drop=True)
        if samples.empty:
            return None
        notice = plural(
            "{n:,} dev item shares its group or its text with a test item, and is left out.",
            "{n:,} dev items share their group or their text with a test item, and are left out.",
            int(tied.sum()),
        )
        comments = whole.comments
        dataset = replace(
            whole,
            samples=samples,
            labels=whole.labels[whole.labels["id"].isin(samples["id"])].reset_index(drop=True),
            warnings=(*whole.warnings, notice) if tied.any() else whole.warnings,
            comments=None if comments is None else comments[comments["id"].isin(samples["id"])],
            queues=frozenset(),
            skipped=frozenset(),
            look=None,
        )
        groups = _groups(samples)
        items = labelled_items(replace(dataset, samples=samples.drop(columns="split"))).test
        return cls(
            dataset,
            replace(items, design=SamplingDesign(pd.factorize(groups)[0])),
            rows_without_labels(samples, whole.labels),
            # With the bare names, the draw would be the one that put them all in dev.
            falls_in_dev("held out " + groups, share=0.5, seed=0),
        )

    @property
    def searched(self) -> Flags:
        return ~self.held_out

    @property
    def are_enough(self) -> bool:
        groups = self.items.design.groups
        assert groups is not None
        return all(
            len(np.unique(groups[half])) >= FEWEST_GROUPS
            and half.sum() - self.items.human[half].sum(axis=0).max() >= FEWEST_RARE
            for half in (self.searched, self.held_out)
        )

    def rows_in(self, part: Flags) -> list[Sample]:
        return [self.rows[at] for at in np.flatnonzero(part)]

    def comments(self) -> defaultdict[str, list[tuple[int, str]]]:
        """For each item, its comments, each with the code of the label that its rater gave."""
        dataset, found = self.dataset, defaultdict(list)
        codes = dict(
            zip(dataset.scale.labels, decision_codes(dataset.scale, dataset.pass_at), strict=True)
        )
        if dataset.comments is not None:
            for item, label, comment in sorted(set(dataset.comments.itertuples(index=False))):
                found[item].append((int(codes[label]), comment))
        return found

    def judged(self, verdicts: Verdicts, name: str, part: Flags) -> JudgedItems:
        return judged_on(self.dataset, verdicts, self.items.subset(part), [name])[name]


def _tied_to_test(dev: pd.DataFrame, test: pd.DataFrame) -> Flags:
    tied = np.zeros(len(dev), dtype=bool)
    if "group" in dev:
        tied |= dev["group"].isin(test["group"]).to_numpy(bool)
    answers = [name for name in ("answer", "answer_a", "answer_b") if name in dev]
    enough = answers and "question" in dev
    columns = ["question", *answers] if enough else ["question", "contexts", *answers]
    if columns := [name for name in columns if name in dev]:
        tested = set(_text_keys(test[columns]))
        tied |= np.array([key in tested for key in _text_keys(dev[columns])], dtype=bool)
    return tied


def _text_keys(texts: pd.DataFrame) -> list[int]:
    """Equal for the same text, whatever its spacing, and whichever answer of a pair is first."""
    cells = ([text for name in row for text in texts_of(row, name)] for row in rows_of(texts))
    return [hash(tuple(sorted("".join(text.split()) for text in each))) for each in cells]


def _groups(samples: pd.DataFrame) -> "pd.Series[str]":
    """As in `split`, items that share a question go together unless groups were given."""
    if "question" in samples and not groups_given(samples):
        questions = samples["question"].str.strip().replace("", None).fillna(samples["id"])
        if questions.nunique() >= FEWEST_GROUPS:  # Fewer are instructions, such as "Summarise".
            return questions
    return samples["group" if "group" in samples else "id"]
