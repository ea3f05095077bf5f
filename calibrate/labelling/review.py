"""Find the labels that deserve a second look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import joined, msg, plural, sentences
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options, source_name
from calibrate.data.schema.criterion_options import Scales
from calibrate.data.schema.label_notes import CRITERION
from calibrate.labelling import selection
from calibrate.labelling.chosen import Chosen, in_part, with_reason, write_new
from calibrate.labelling.so_far import SoFar, read_so_far, refuse_with_study, so_far_in_study

_SAID = ["people_said", "judges_said"]


@dataclass(frozen=True)
class Review(Chosen):
    doubts: pd.DataFrame
    """A row for each item and criterion: `id`, `criterion`, `queue`, and what was said."""


def labels_review(
    source: "TableSource | None" = None,
    *,
    study: FilePath | None = None,
    out: FilePath | None = None,
    labels: "TableSource | None" = None,
    verdicts: "TableSource | None" = None,
    criteria: str | Sequence[str] = (),
    scale: Scales = None,
    pass_at: int | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
) -> Review:
    """Find the items on which raters split, and those whose label every judge contradicts.

    Args:
        source: The samples, as a path or a DataFrame, or the folder of a result.
        study: In place of `source`, a study file. No judge is asked, so only raters are compared.
        out: A new file for these samples, to label again. Unset, nothing is written.
        labels: The human labels so far, unless they are a column of the samples.
        verdicts: A table of the judges' verdicts.
        criteria: Where the labels answer several criteria, look only at these.
        scale: The scale of graded labels, such as `1-5`, or of some criteria: `{"tone": "1-5"}`.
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
        the same `doubts` with a row for each criterion, a `summary`, and any `warnings`.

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
    if (source is None) == (study is None):
        raise InputError(
            msg("Name either the samples or a result to review, or a study (--study).")
        )
    if study is not None:
        refuse_with_study(labels, verdicts, scale, pass_at)
        so_far, where = so_far_in_study(study, criteria), str(study)
    else:
        assert source is not None
        so_far = read_so_far(source, labels, verdicts, criteria, scale, pass_at, options)
        where = source_name(source, "samples")
    if all(each.dataset.labels.empty for each in so_far):
        if study is not None:
            raise InputError(msg("{table}: no item has a label yet.", table=where))
        raise InputError(
            msg("{where}: no item has a label yet. Give the labels with --labels.", where=where)
        )
    found = [_review(each) for each in so_far]
    named = list(zip((each.criterion for each in so_far), found, strict=True))
    every = pd.concat([one.samples.assign(**{CRITERION: name}) for name, one in named])
    doubts = every[["id", CRITERION, "queue", *_SAID]].reset_index(drop=True)
    chosen, summary = found[0].samples, found[0].summary
    if found[1:]:
        chosen = _each_item_once(pd.concat([one.samples for one in found]), doubts)
        lines = (msg("{name}: {message}", name=name, message=one.summary) for name, one in named)
        summary = joined(*lines, by="\n")
    if len(chosen):
        write_new(chosen, out)
    warnings = dict.fromkeys(warning for one in found for warning in one.warnings)
    return Review(chosen, summary, tuple(warnings), doubts)


def _each_item_once(samples: pd.DataFrame, doubts: pd.DataFrame) -> pd.DataFrame:
    once = samples.drop_duplicates("id").reset_index(drop=True)
    for column in _SAID:
        said = doubts[doubts[column].astype(bool)].astype("str")
        texts = ("[" + said[CRITERION] + "] " + said[column]).groupby(said["id"]).agg("; ".join)
        once[column] = texts.reindex(once["id"], fill_value="").to_numpy()
    return once


def _review(so_far: SoFar) -> Chosen:
    dataset, judged, samples = so_far.dataset, so_far.verdicts, so_far.dataset.samples
    spread = np.nan_to_num(selection.rater_disagreement(dataset))
    divided = np.argsort(-spread, kind="stable")[: np.count_nonzero(spread)]
    readable = in_part(samples, "dev" if "split" in samples else None)
    against = np.zeros(len(samples), dtype=bool)
    if judged is not None:
        against = selection.contradicted(dataset, judged) & readable
    positions = np.concatenate([divided[~against[divided]], np.flatnonzero(against)])
    chosen = with_reason(
        samples.iloc[positions], np.where(against[positions], "contradicted", "raters_split")
    )
    chosen = chosen.assign(people_said=selection.people_said(dataset, positions), judges_said="")
    if judged is not None:
        said = selection.judges_said(dataset, judged, positions)
        chosen = chosen.assign(judges_said=np.where(against[positions], said, ""))
    split = plural("Raters split on {n:,} item.", "Raters split on {n:,} items.", len(divided))
    warnings = list(dataset.warnings)
    if judged is None:
        about_judges = msg("To see where judges contradict a label, give a result or --verdicts.")
    elif "split" in samples:
        about_judges = plural(
            "Every judge contradicts the label of {n:,} dev item. Test items are never listed "
            "for that: relabelling them would favour the judges.",
            "Every judge contradicts the label of {n:,} dev items. Test items are never listed "
            "for that: relabelling them would favour the judges.",
            int(against.sum()),
        )
    else:
        about_judges = plural(
            "Every judge contradicts the label of {n:,} item.",
            "Every judge contradicts the label of {n:,} items.",
            int(against.sum()),
        )
        if against.any():
            warnings.append(
                msg(
                    "These samples have no split, so the contradicted items are among those that "
                    "decide. Changing just their labels bends every figure toward the judges: "
                    "after that, certify on freshly labelled items."
                )
            )
    return Chosen(chosen, sentences(split, about_judges), tuple(warnings))
