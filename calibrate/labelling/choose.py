"""Choose the items to label next: from a table of samples, or by a study."""

import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from calibrate.core.errors import InputError
from calibrate.core.messages import msg, parse_language
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options, source_name
from calibrate.data.schema.criterion_options import Scales
from calibrate.labelling.batch import Asking
from calibrate.labelling.chosen import Chosen, refuse_existing, write_new
from calibrate.labelling.draw import draw
from calibrate.labelling.from_study import from_study
from calibrate.labelling.hand_out import labels_sheet, sheet_paths
from calibrate.labelling.so_far import read_so_far, refuse_with_study
from calibrate.runner.run_state import ProgressCallback

_log = logging.getLogger("calibrate")


def labels_next(
    source: "TableSource | None" = None,
    *,
    study: FilePath | None = None,
    between: tuple[str, str] | None = None,
    out: FilePath | None = None,
    raters: str | Sequence[str] = (),
    overlap: int | None = None,
    language: str = "en",
    count: int | None = None,
    split: str | None = None,
    disagreements: bool = False,
    feedback: str | None = None,
    seed: int = 0,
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
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Chosen:
    """Choose unlabelled items: at random, or by a study's queue. Both keep a certificate valid.

    Args:
        source: The samples, as a path or a DataFrame, or the folder of a result.
        study: In place of `source`, a study file. With `sampling`, its judges are asked about
            its pool if they have not been; with `disagreements`, about some dev items.
        between: Two of the study's judges, or an earlier and a later round. Only items on which
            they differ are chosen, for `compare` or `audit`. The first `count`, or 60, is the
            planned number of labels.
        out: A new file for the chosen samples. Unset, nothing is written.
        raters: With a study, people's names. Each then gets a blind sheet, named after `out`,
            as from `labels_sheet`.
        overlap: Give every rater this many common items, and divide the rest. Unset, each gets all.
        language: What raters read: `en` or `zh`.
        count: How many to choose. Unset, 100; for a queue, what its next look needs; for a
            study's `disagreements`, 20.
        split: Draw from `dev` or `test`. Unset, from test where the samples have a split.
        disagreements: Choose the dev items that most divide the judges instead.
        feedback: Choose dev items with this `feedback` of end users: `down`, `up` or `any`.
        seed: The same seed gives the same draw.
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
        progress: As for `run`, where a study's judges are asked.
        notify: Likewise.

    Returns:
        The chosen `samples` as a DataFrame, a `summary` of the draw, any `warnings`, and the
        raters' `sheets`.

    Raises:
        InputError: A table cannot be read, no item is left to choose, or `out` exists.

    Examples:
        >>> chosen = calibrate.labels_next("human_labels/starter/samples.jsonl", count=20)
        >>> chosen.summary
        'Chose 20 of 260 unlabelled items, at random.'
    """
    if count is not None and count < 1:
        raise InputError(msg("The count is {count}. Choose at least one item.", count=count))
    if (source is None) == (study is None):
        raise InputError(msg("Name either the samples to draw from, or a study (--study)."))
    _check_between(between, study, split, disagreements or bool(feedback))
    _check_sheets(study, out, raters, overlap, language)
    if study is not None:
        refuse_with_study(labels, verdicts, scale, pass_at)
        refuse_existing(None if raters else out)
        only = [criteria] if isinstance(criteria, str) else list(criteria)
        asking = Asking(progress, notify)
        chosen = from_study(
            study, only, between, count, seed, split, disagreements, feedback, asking
        )
        unheard = tuple(each for each in chosen.warnings if each not in asking.told)
        chosen = replace(chosen, warnings=unheard)
        if not raters or out is None:
            write_new(chosen.samples, out)
            return chosen
        sheets = labels_sheet(
            chosen.samples,
            study=study,
            criteria=chosen.criteria,
            out=out,
            language=language,
            raters=raters,
            overlap=overlap,
        )
        return replace(chosen, sheets=sheets)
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
    so_far = read_so_far(source, labels, verdicts, criteria, scale, pass_at, options)
    where = source_name(source, "samples")
    chosen = draw(so_far, where, count, seed, split, disagreements, feedback)
    write_new(chosen.samples, out)
    return chosen


def _check_sheets(
    study: object,
    out: FilePath | None,
    raters: str | Sequence[str],
    overlap: int | None,
    language: str,
) -> None:
    """Before any judge is paid."""
    parse_language(language)
    if not raters and overlap is None:
        return
    if study is None or out is None:
        raise InputError(
            msg(
                "Blind sheets need --out, and a --study that says what to ask. Without a study, "
                "choose the items first, and give them to `calibrate labels sheet`."
            )
        )
    sheet_paths(out, raters, overlap)


def _check_between(between: object, study: object, split: str | None, for_dev: bool) -> None:
    if between is not None and (study is None or for_dev or split not in (None, "test")):
        raise InputError(
            msg("--between draws test items of a --study: no --disagreements or --feedback.")
        )
