"""Choose the items to label next, or to look at again."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from calibrate._certify.result import Result
from calibrate.core.arrays import Flags
from calibrate.core.errors import InputError, suggest
from calibrate.core.messages import counted
from calibrate.core.packed_lists import unpacked
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.formats.write import write_table
from calibrate.data.options import (
    FilePath,
    ReadOptions,
    RowFilter,
    TableSource,
    read_options,
    source_name,
)
from calibrate.data.questions import in_one_round
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.ids import with_lasting_ids
from calibrate.data.schema.verdicts import read_verdicts
from calibrate.data.sources import with_rows_for_each
from calibrate.design.random_order import random_order
from calibrate.labelling import selection
from calibrate.labelling.between_batch import between_batch
from calibrate.labelling.study_batch import Asking, Batch, next_batch
from calibrate.runner.run_state import ProgressCallback

_RANDOM_ITEMS = 100
_log = logging.getLogger("calibrate")


@dataclass(frozen=True)
class Chosen:
    samples: pd.DataFrame
    """With a column `queue` that says why each is here."""
    summary: str
    warnings: tuple[str, ...]


def labels_next(
    source: "TableSource | None" = None,
    *,
    study: FilePath | None = None,
    between: tuple[str, str] | None = None,
    out: FilePath | None = None,
    count: int | None = None,
    split: str | None = None,
    disagreements: bool = False,
    feedback: str | None = None,
    seed: int = 0,
    labels: "TableSource | None" = None,
    verdicts: "TableSource | None" = None,
    scale: str | None = None,
    pass_at: int | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Chosen:
    """Choose unlabelled items: at random, or by a study's queue. Both keep a certificate valid.

    Args:
        source: The samples, as a path or a DataFrame, or the folder of a result.
        study: In place of `source`, a study file. Its judges are asked about its pool if they
            have not been, or with `disagreements` about some dev items.
        between: Two of the study's judges, or an earlier and a later round. Only items on which
            they differ are chosen, for `compare` or `audit`. The first `count`, or 60, is the
            planned number of labels.
        out: A new file for the chosen samples. Unset, nothing is written.
        count: How many to choose. Unset, 100; for a study, what its next look needs, or 20
            dev items.
        split: Draw from `dev` or `test`. Unset, from test where the samples have a split.
        disagreements: Choose the dev items that most divide the judges instead.
        feedback: Choose dev items with this `feedback` of end users: `down`, `up` or `any`.
        seed: The same seed gives the same draw.
        labels: The human labels so far, unless they are a column of the samples.
        verdicts: A table of the judges' verdicts.
        scale: The scale of graded labels, such as `1-5`.
        pass_at: Human grades from here up count as a pass.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        score_range: The lowest and highest score, such as `0-100`. Unset, 0 to 1.
        lower_is_better: Whether a low score is a pass.
        progress: As for `run`, where a study's judges are asked.
        notify: Likewise.

    Returns:
        The chosen `samples` as a DataFrame, a `summary` of the draw, and any `warnings`.

    Raises:
        InputError: A table cannot be read, no item is left to choose, or `out` exists.

    Examples:
        >>> chosen = calibrate.labels_next("human_labels/starter/samples.jsonl", count=20)
        >>> chosen.summary
        'Chose 20 of 260 unlabelled items, at random.'
    """
    if count is not None and count < 1:
        raise InputError(f"The count is {count}. Choose at least one item.")
    if (source is None) == (study is None):
        raise InputError("Name either the samples to draw from, or a study (--study).")
    _check_between(between, study, split, disagreements)
    if study is not None:
        _refuse_with_study(labels, verdicts, scale, pass_at)
        _refuse_feedback_with_study(feedback)
        _refuse_existing(out)
        asking = Asking(progress, notify)
        batch = (
            next_batch(study, count, seed, split, disagreements, asking)
            if between is None
            else between_batch(study, between, count, seed, asking)
        )
        return _handed_out(batch, out)
    assert source is not None
    options = read_options(
        columns=columns,
        label_words=label_words,
        encoding=encoding,
        sheet=sheet,
        rows=rows,
        records=records,
        score_range=score_range,
        lower_is_better=lower_is_better,
    )
    dataset, judged = in_one_round(
        partial(_read, source, labels, verdicts, scale, pass_at), options
    )
    where = source_name(source, "samples")
    samples = dataset.samples
    rated = _with_feedback(samples, feedback, split) if feedback else np.ones(len(samples), bool)
    part = _part_to_draw_from(samples, "dev" if feedback else split, disagreements)
    _refuse_queue_labels(dataset, part, where)
    pool = ~samples["id"].astype(object).isin(dataset.labels["id"]).to_numpy() & _in(samples, part)
    kind = f"unlabelled {part} item" if part else "unlabelled item"
    if feedback:
        pool, kind = pool & rated, "unlabelled, user-rated dev item"
    if not pool.any():
        raise InputError(f"{where}: there is no {kind} left. Add samples.")
    order = random_order(samples["id"], seed)
    among = f"of {counted(int(pool.sum()), kind)}"
    if disagreements:
        spread = np.full(len(samples), np.nan)
        if judged is not None:
            spread = selection.judge_disagreement(dataset, judged)
        if np.isnan(spread[pool]).all():
            raise InputError(
                f"{where}: no {kind} has a verdict; a study judges only the labelled ones. "
                "Give --verdicts a verdict table that covers them."
            )
        pool &= spread > 0
        if not pool.any():
            raise InputError(f"{where}: the judges agree on every {kind}. Draw at random.")
        order = order[np.argsort(-spread[order], kind="stable")]
    chosen = with_lasting_ids(samples, where).iloc[order[pool[order]][: count or _RANDOM_ITEMS]]
    chosen = _queued(
        chosen, "disagreement" if disagreements else "feedback" if feedback else "random"
    )
    _write_new(chosen, out)
    how = "that most divide the judges" if disagreements else "at random"
    use = " They are for tuning, and count toward no certificate." if part == "dev" else ""
    return Chosen(chosen, f"Chose {len(chosen):,} {among}, {how}.{use}", dataset.warnings)


def labels_review(
    source: TableSource,
    *,
    out: FilePath | None = None,
    labels: "TableSource | None" = None,
    verdicts: "TableSource | None" = None,
    scale: str | None = None,
    pass_at: int | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
) -> Chosen:
    """Find the items on which raters split, and those whose label every judge contradicts.

    Args:
        source: The samples, as a path or a DataFrame, or the folder of a result.
        out: A new file for these samples, to label again. Unset, nothing is written.
        labels: The human labels so far, unless they are a column of the samples.
        verdicts: A table of the judges' verdicts.
        scale: The scale of graded labels, such as `1-5`.
        pass_at: Human grades from here up count as a pass.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        score_range: The lowest and highest score, such as `0-100`. Unset, 0 to 1.
        lower_is_better: Whether a low score is a pass.

    Returns:
        The `samples` as a DataFrame with the columns `queue`, `people_said` and `judges_said`,
        a `summary`, and any `warnings`.

    Raises:
        InputError: A table cannot be read, no item has a label, or `out` exists.

    Examples:
        >>> import pandas as pd
        >>> table = pd.DataFrame({"id": ["a", "b"], "rater_1": "pass", "rater_2": ["pass", "fail"]})
        >>> calibrate.labels_review(table).samples["people_said"].tolist()
        ['rater_1: pass, rater_2: fail']
    """
    options = read_options(
        columns=columns,
        label_words=label_words,
        encoding=encoding,
        sheet=sheet,
        rows=rows,
        records=records,
        score_range=score_range,
        lower_is_better=lower_is_better,
    )
    dataset, judged = in_one_round(
        partial(_read, source, labels, verdicts, scale, pass_at), options
    )
    samples = dataset.samples
    if dataset.labels.empty:
        where = source_name(source, "samples")
        raise InputError(f"{where}: no item has a label yet. Give the labels with --labels.")
    spread = np.nan_to_num(selection.rater_disagreement(dataset))
    divided = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    readable = _in(samples, "dev" if "split" in samples else None)
    against = np.zeros(len(samples), dtype=bool)
    if judged is not None:
        against = selection.contradicted(dataset, judged) & readable
    positions = np.concatenate([divided[~against[divided]], np.flatnonzero(against)])
    chosen = _queued(
        samples.iloc[positions], np.where(against[positions], "contradicted", "raters_split")
    )
    chosen = chosen.assign(people_said=selection.people_said(dataset, positions), judges_said="")
    if judged is not None:
        said = selection.judges_said(dataset, judged, positions)
        chosen = chosen.assign(judges_said=np.where(against[positions], said, ""))
    if len(chosen):
        _write_new(chosen, out)

    summary = f"Raters split on {counted(len(divided), 'item')}."
    warnings = list(dataset.warnings)
    if judged is None:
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


def _read(
    source: TableSource,
    labels: "TableSource | None",
    verdicts: "TableSource | None",
    scale: str | None,
    pass_at: int | None,
    options: ReadOptions,
) -> tuple[Dataset, Verdicts | None]:
    """A result's folder, or samples with whatever labels and verdicts they have."""
    judged = None
    if verdicts is not None:
        options = with_rows_for_each(
            options,
            samples=None if _is_result(source) else source,
            labels=labels,
            verdicts=verdicts,
        )
    if isinstance(source, str | PathLike) and _is_result(source):
        if labels is not None or scale or pass_at is not None:
            raise InputError(
                f"{source} is a result, which has its own labels and scale. To give "
                "others, name the samples file instead."
            )
        findings = Result.load(source).findings
        dataset, judged = findings.dataset, findings.verdicts
    else:
        dataset = read_dataset(
            source, labels, scale=scale, pass_at=pass_at, options=options, need_labels=False
        )
    if verdicts is not None:
        judged = read_verdicts(verdicts, dataset, options=options)
        dataset = replace(dataset, warnings=(*dataset.warnings, *judged.warnings))
    return dataset, judged


def _is_result(source: TableSource) -> bool:
    return isinstance(source, str | PathLike) and Path(source).expanduser().is_dir()


def _refuse_feedback_with_study(feedback: str | None) -> None:
    if feedback:
        raise InputError("--feedback draws from a samples file. Name that in place of --study.")


def _with_feedback(samples: pd.DataFrame, wanted: str, split: str | None) -> Flags:
    if split == "test":
        raise InputError("End users choose what to rate, so their feedback never picks test items.")
    if "feedback" not in samples:
        raise InputError("The samples have no 'feedback' column. `calibrate import` writes one.")
    given = samples["feedback"]
    matching = given.notna() if wanted == "any" else given.str.casefold() == wanted.casefold()
    if not matching.any():
        choices = suggest(wanted, [*given.dropna().unique(), "any"])
        raise InputError(f"No sample has the feedback '{wanted}'. {choices}")
    return matching.to_numpy(bool)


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
    return unpacked(samples).assign(queue=why).reset_index(drop=True)


def _refuse_queue_labels(dataset: Dataset, part: str | None, where: str) -> None:
    if part != "dev" and (dataset.queues or dataset.look):
        raise InputError(
            f"{where}: a queue chose the labels so far, so they are no random sample to add to. "
            "`calibrate labels next --study STUDY` hands out its next items."
        )


def _check_between(between: object, study: object, split: str | None, disagreements: bool) -> None:
    if between is not None and (study is None or disagreements or split not in (None, "test")):
        raise InputError("--between draws test items of a --study, and takes no --disagreements.")


def _refuse_with_study(*given: object) -> None:
    if any(each is not None for each in given):
        raise InputError("A study names its own labels, verdicts and scale. Leave those out.")


def _handed_out(batch: Batch, out: FilePath | None) -> Chosen:
    samples = batch.dataset.samples
    rows = pd.Index(samples["id"]).get_indexer(pd.Index(batch.ids))
    chosen = _queued(samples.iloc[rows], batch.mark)
    _write_new(chosen, out)
    return Chosen(chosen, batch.summary, batch.warnings)


def _refuse_existing(out: FilePath | None) -> None:
    if out is not None and Path(out).expanduser().exists():
        raise InputError(f"{out} exists, and is left as it is. Choose another --out.")


def _write_new(samples: pd.DataFrame, out: FilePath | None) -> None:
    _refuse_existing(out)
    if out is not None:
        write_table(samples, Path(out).expanduser())
