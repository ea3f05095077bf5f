"""Choose the items to label next, or to look at again."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._certify.result import Result
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError
from calibrate.core.messages import counted
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.formats.write import write_table
from calibrate.data.options import DEFAULT_OPTIONS, ReadOptions
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.labelling import selection


@dataclass(frozen=True)
class Source:
    """A result's folder, or samples with whatever labels and verdicts they have."""

    path: Path
    labels: Path | None = None
    verdicts: Path | None = None
    scale: str | None = None
    pass_at: int | None = None
    options: ReadOptions = DEFAULT_OPTIONS

    def read(self) -> tuple[Dataset, Verdicts | None]:
        verdicts = None
        if self.path.is_dir():
            if self.labels or self.scale or self.pass_at is not None:
                raise InputError(
                    f"{self.path} is a result, which has its own labels and scale. To give "
                    "others, name the samples file instead."
                )
            findings = Result.load(self.path).findings
            dataset, verdicts = findings.dataset, findings.verdicts
        else:
            dataset = read_dataset(
                self.path,
                self.labels,
                scale=self.scale,
                pass_at=self.pass_at,
                options=self.options,
                need_labels=False,
            )
        if self.verdicts is not None:
            verdicts = read_verdicts(self.verdicts, dataset, options=self.options)
            dataset = replace(dataset, warnings=(*dataset.warnings, *verdicts.warnings))
        return dataset, verdicts


@dataclass(frozen=True)
class Chosen:
    samples: pd.DataFrame
    """With a column `queue` that says why each is here."""
    summary: str
    warnings: tuple[str, ...]


def next_to_label(
    source: Source,
    out: Path,
    *,
    count: int,
    split: str | None = None,
    disagreements: bool = False,
    seed: int = 0,
) -> Chosen:
    """Write unlabelled samples to `out`: a random draw, or dev items that divide the judges."""
    dataset, verdicts = source.read()
    samples = dataset.samples
    part = _part_to_draw_from(samples, split, disagreements)
    pool = ~samples["id"].isin(dataset.labels["id"]).to_numpy() & _in(samples, part)
    kind = f"unlabelled {part} item" if part else "unlabelled item"
    if not pool.any():
        raise InputError(f"{source.path}: there is no {kind} left. Add samples.")
    order = selection.random_order(samples["id"], seed)
    among = f"of {counted(int(pool.sum()), kind)}"
    if disagreements:
        spread = np.full(len(samples), np.nan)
        if verdicts is not None:
            spread = selection.judge_disagreement(dataset, verdicts)
        if np.isnan(spread[pool]).all():
            raise InputError(
                f"{source.path}: no {kind} has a verdict; a study judges only the labelled ones. "
                "Give --verdicts a verdict table that covers them."
            )
        pool &= spread > 0
        if not pool.any():
            raise InputError(f"{source.path}: the judges agree on every {kind}. Draw at random.")
        order = order[np.argsort(-spread[order], kind="stable")]
    chosen = samples.iloc[order[pool[order]][:count]]
    chosen = _queued(chosen, "disagreement" if disagreements else "random")
    _write_new(chosen, out)
    how = "that most divide the judges" if disagreements else "at random"
    use = " They are for tuning, and count toward no certificate." if part == "dev" else ""
    return Chosen(chosen, f"Chose {len(chosen):,} {among}, {how}.{use}", dataset.warnings)


def second_look(source: Source, out: Path | None = None) -> Chosen:
    """The items on which raters split, and those whose label every judge contradicts."""
    dataset, verdicts = source.read()
    samples = dataset.samples
    if dataset.labels.empty:
        raise InputError(f"{source.path}: no item has a label yet. Give the labels with --labels.")
    spread = np.nan_to_num(selection.rater_disagreement(dataset))
    divided = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    readable = _in(samples, "dev" if "split" in samples else None)
    against = np.zeros(len(samples), dtype=bool)
    if verdicts is not None:
        against = selection.contradicted(dataset, verdicts) & readable
    rows = np.concatenate([divided[~against[divided]], np.flatnonzero(against)])
    chosen = _queued(samples.iloc[rows], np.where(against[rows], "contradicted", "raters_split"))
    chosen = chosen.assign(people_said=selection.people_said(dataset, rows), judges_said="")
    if verdicts is not None:
        said = selection.judges_said(dataset, verdicts, rows)
        chosen = chosen.assign(judges_said=np.where(against[rows], said, ""))
    if out is not None and len(chosen):
        _write_new(chosen, out)

    summary = f"Raters split on {counted(len(divided), 'item')}."
    warnings = list(dataset.warnings)
    if verdicts is None:
        summary += " To see where judges contradict a label, give a result or --verdicts."
    elif "split" in samples:
        summary += (
            f" Every judge contradicts the label of {counted(int(against.sum()), 'dev item')}. "
            "Test items are never listed for that: relabelling them would favour the judges."
        )
    else:
        summary += f" Every judge contradicts the label of {counted(int(against.sum()), 'item')}."
        if against.any():
            warnings.append(
                "These samples have no split, so the contradicted items are among those that "
                "decide. Changing just their labels bends every figure toward the judges: after "
                "that, certify on freshly labelled items."
            )
    return Chosen(chosen, summary, tuple(warnings))


def _part_to_draw_from(samples: pd.DataFrame, split: str | None, disagreements: bool) -> str | None:
    if split not in (None, "dev", "test"):
        raise InputError(f"--split is dev or test, and got '{split}'.")
    if disagreements and split == "test":
        raise InputError("Items chosen by disagreement are no random sample, so never test items.")
    if "split" in samples:
        return "dev" if disagreements else split or "test"
    if disagreements or split == "dev":
        why = (
            " Taking the hard items out of the rest would leave easy ones to certify on."
            if disagreements
            else ""
        )
        raise InputError(
            f"The samples have no split, and this draws from dev items only.{why} "
            "Divide them first with `calibrate split`."
        )
    return None


def _in(samples: pd.DataFrame, part: str | None) -> Flags:
    return np.ones(len(samples), bool) if part is None else (samples["split"] == part).to_numpy()


def _queued(samples: pd.DataFrame, why: "str | np.ndarray") -> pd.DataFrame:
    return samples.assign(queue=why).reset_index(drop=True)


def _write_new(samples: pd.DataFrame, out: Path) -> None:
    if out.exists():
        raise InputError(f"{out} exists, and is left as it is. Choose another --out.")
    write_table(samples, out)
