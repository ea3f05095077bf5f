"""Certify judges from verdicts that already exist. No model is called."""

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path

from calibrate._certify.analysis import analyse
from calibrate._certify.result import Result, saved_result
from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import parse_language
from calibrate.core.policy import PolicySource, load_policy
from calibrate.core.records import Dataset, History, Verdicts
from calibrate.data.options import ReadOptions, RowFilter, TableSource, read_options
from calibrate.data.questions import in_one_round
from calibrate.data.schema.claims import labels_from_reviews, reviews_as_labels
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.verdict_sources import judge_headers, verdict_reader
from calibrate.data.sources import with_rows_for_each
from calibrate.ledger.file import ledger_in
from calibrate.ledger.recording import decide_and_record, seen_from
from calibrate.ledger.tries import Attempt
from calibrate.queues.progress import at_look
from calibrate.results.findings import Findings


def certify(
    samples: TableSource,
    labels: "TableSource | None" = None,
    verdicts: "TableSource | None" = None,
    *,
    judge: str | Sequence[str] = (),
    scale: str | None = None,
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
) -> Result:
    """Measure recorded verdicts against human labels, and decide on each judge.

    Each table is a path or a DataFrame.

    Args:
        samples: The items. They may hold the labels and the verdicts too.
        labels: The human labels, unless they are a column of `samples`.
        verdicts: A table with a row for each verdict. Give this or `judge`.
        judge: Verdict columns of `samples`, each as `COLUMN` or `COLUMN=MODEL`.
        scale: The scale of graded labels, such as `1-5`.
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
        Every judge's metrics and decision.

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
        raise InputError(f"also_tried (--also-tried) counts judges, so it cannot be {also_tried}.")
    read = verdict_reader(verdicts, judge)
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

    def read_tables(options: ReadOptions) -> tuple[Dataset, Verdicts]:
        options = reviews_as_labels(options)
        dataset = read_dataset(
            samples,
            labels,
            scale=scale,
            pass_at=pass_at,
            options=options,
            need_labels=queue is None,
            judges=judge_headers(judge),
        )
        if queue is not None:
            dataset = at_look(
                dataset, queue if isinstance(queue, LabelQueue) else LabelQueue.load(queue)
            )
        recorded = read(
            dataset,
            scale=judge_scale,
            pass_at=judge_pass_at,
            score_threshold=score_threshold,
            options=options,
        )
        reviewed = "judge_correct" in options.columns
        return labels_from_reviews(dataset, [recorded]) if reviewed else dataset, recorded

    dataset, recorded = in_one_round(read_tables, options)
    slice_columns = [slices] if isinstance(slices, str) else slices

    def decide(history: History) -> Findings:
        return analyse(dataset, recorded, rules, slices=slice_columns, history=history)

    if out is None:
        return Result(decide(History(other_judges=also_tried)))
    ledger = ledger_in(Path(out).expanduser())
    labels_file = seen_from(ledger, samples if labels is None else labels)
    attempt = Attempt(dataset, labels_file, rules, also_tried=also_tried)
    save = partial(saved_result, out=out, language=language, text=text)
    return decide_and_record(ledger, attempt, recorded, decide, save)
