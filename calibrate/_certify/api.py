"""Certify judges from verdicts that already exist. No model is called."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from calibrate._certify.overview import Overview, folder_for, overview_kept_true, saved_overview
from calibrate._certify.recorded_decisions import decide_on, own_policy
from calibrate._certify.recorded_tables import RecordedTables
from calibrate._certify.result import Result, saved_result
from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg, parse_language
from calibrate.core.policy import PolicySource, load_policy
from calibrate.data.options import RowFilter, TableSource, read_options
from calibrate.data.schema.criterion_options import Scales
from calibrate.data.sources import with_rows_for_each
from calibrate.ledger.file import ledger_in
from calibrate.ledger.recording import seen_from
from calibrate.ledger.tries import Attempt
from calibrate.results.origin import Origin, shown_path, shown_paths


def certify(
    samples: TableSource,
    labels: "TableSource | None" = None,
    verdicts: "TableSource | None" = None,
    *,
    judge: str | Sequence[str] = (),
    criteria: str | Sequence[str] = (),
    scale: Scales = None,
    pass_at: int | None = None,
    judge_scale: str | None = None,
    judge_pass_at: int | None = None,
    score_threshold: float | None = None,
    slices: str | Sequence[str] = (),
    policy: PolicySource = None,
    queue: LabelQueue | str | PathLike[str] | None = None,
    also_tried: int = 0,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
    out: str | PathLike[str] | None = None,
    language: str = "en",
    text: bool = True,
) -> Result | Overview:
    """Measure recorded verdicts against human labels, and decide on each judge.

    Each table is a path or a DataFrame.

    Args:
        samples: The items. They may hold the labels and the verdicts too.
        labels: The human labels, unless they are a column of `samples`.
        verdicts: A table with a row for each verdict. Give this or `judge`.
        judge: Verdict columns of `samples`, each as `COLUMN` or `COLUMN=MODEL`.
        criteria: Several questions, each with its column of labels or its rows. A judge's name
            says which it answers, as `gpt_faithful` does, and `judge="gpt"` takes all such
            columns. Unset, they are found where the tables are named so.
        scale: The scale of graded labels, such as `1-5`, or of some criteria: `{"tone": "1-5"}`.
        pass_at: Human grades from here up count as a pass.
        judge_scale: The judges' scale, if it is not the labels'.
        judge_pass_at: The judges' grades from here up count as a pass.
        score_threshold: Scores from here up count as a pass. Unset, it is 0.5.
        slices: Columns of `samples` by which every metric is also given.
        policy: A `Policy`, a mapping of its keys, or the path of a YAML file.
        queue: The `LabelQueue` that chose the labels, or its file. The decision is that of its
            last completed look.
        also_tried: How many other judges were scored on these items. Those in the ledger are
            counted without it, and never twice.
        columns: Our name for a column, and yours, such as `{"label": "人工结论"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, if it is not detected.
        sheet: The sheet of an xlsx file.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        score_range: The lowest and highest score, such as `0-100`. Unset, 0 to 1.
        lower_is_better: Whether a low score is a pass.
        out: A folder for the result, and for a ledger that counts each try saved there. Unset,
            nothing is written or remembered.
        language: The language of the saved report, `en` or `zh`.
        text: False leaves all sample text out of the saved report.

    Returns:
        Every judge's metrics and decision. With several criteria, an `Overview`, which holds such
        a result for each, saved in a folder of its name.

    Raises:
        InputError: A table or an argument cannot be used as it stands.

    Examples:
        >>> import pandas as pd
        >>> sheet = pd.DataFrame({"label": ["pass", "fail"] * 100, "answer": "Five days."})
        >>> sheet = sheet.assign(id=sheet.index, careful=sheet["label"], lazy="pass")
        >>> calibrate.certify(sheet, judge=["careful", "lazy"]).certified
        ['careful']
    """
    parse_language(language)
    rules = load_policy(policy)
    if also_tried < 0:
        raise InputError(
            msg(
                "also_tried (--also-tried) counts judges, so it cannot be {count}.",
                count=also_tried,
            )
        )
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
    options = with_rows_for_each(options, samples=samples, labels=labels, verdicts=verdicts)

    if queue is not None and not isinstance(queue, LabelQueue):
        queue = LabelQueue.load(queue)
    marks = scale, pass_at, judge_scale, judge_pass_at, score_threshold
    tables = RecordedTables(samples, labels, verdicts, _listed(judge), queue, *marks)
    read = tables.read(_listed(criteria), options)
    ledger = None if out is None else ledger_in(Path(out).expanduser())
    file = seen_from(ledger, samples if labels is None else labels) if ledger else ""
    judged = [recorded for _, recorded in read.values()]
    every = {
        name: (Attempt(dataset, file, own_policy(rules, own, judged), also_tried=also_tried), own)
        for name, (dataset, own) in read.items()
    }
    origin = Origin(
        samples=shown_paths([samples]),
        labels=shown_path(labels),
        verdicts=shown_paths([verdicts]),
        policy=shown_path(policy),
    )
    results = {}
    with overview_kept_true(out, language, text):
        for name in every:
            save = partial(saved_result, out=folder_for(out, name), language=language, text=text)
            result = decide_on(name, every, _listed(slices), ledger, save, origin)
            if name is None:
                return result
            results[name] = result
    return saved_overview(results, out, language, text)


def _listed(given: str | Sequence[str]) -> list[str]:
    return [given] if isinstance(given, str) else list(given)
