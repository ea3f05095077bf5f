"""Estimate a pass rate from a judge's verdicts, corrected by a few human labels."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from typing import Any

from calibrate._estimate.by_slice import queued_slices, version_slices
from calibrate._estimate.diagnosis import DEFAULT_MIN_RATE, where_to_look
from calibrate._estimate.estimator import ASSUMPTIONS, Estimator, with_baseline
from calibrate._estimate.limits import checked_limits
from calibrate._estimate.queued import queued_estimate
from calibrate._estimate.result import ShownEstimate, ShownEstimates
from calibrate._estimate.system_versions import align, version_of
from calibrate._estimate.tables import TableSettings, read_scored
from calibrate.core.errors import InputError, suggest
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import msg
from calibrate.core.records import columns_read
from calibrate.data.options import RowFilter, TableSource, read_options
from calibrate.results.estimate import Estimate, Method


def estimate(
    labels: TableSource,
    verdicts: TableSource,
    *,
    samples: "TableSource | None" = None,
    judge: str | None = None,
    method: Method = "ppi",
    confidence: float = 0.95,
    baseline: "TableSource | None" = None,
    baseline_labels: "TableSource | None" = None,
    min_rate: float | None = None,
    max_drop: float | None = None,
    scale: str | None = None,
    pass_at: int | None = None,
    judge_scale: str | None = None,
    judge_pass_at: int | None = None,
    score_threshold: float | None = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    score_range: str | tuple[float, float] | None = None,
    lower_is_better: bool = False,
    queue: LabelQueue | str | PathLike[str] | None = None,
    slices: str | Sequence[str] = (),
) -> ShownEstimate:
    """The share of the judged items that people would pass, with a two-sided interval.

    Args:
        labels: People's labels on a few of the items. Each table is a path or a DataFrame.
        verdicts: A judge's verdicts on all the items, the labelled ones too.
        samples: The samples, if only they have the `group` column, which marks items that are
            not independent.
        judge: The judge to use, where `verdicts` holds several.
        method: `"ppi"` if the labelled items are a random sample, and otherwise `"recall"`.
        confidence: The confidence level of the intervals.
        baseline: The same judge's verdicts on an earlier version's answers, under the same ids.
        baseline_labels: People's labels on that version. Without them, the judge is assumed to
            err alike on both.
        min_rate: A gate, on 0..1: the whole interval must be at least this.
        max_drop: A gate, on 0..1: any drop from the baseline must surely be at most this.
        scale: The labels' scale, such as `"1-5"`. Unset, it is read from the labels.
        pass_at: The lowest grade that counts as a pass. Graded labels need it.
        judge_scale: The judge's scale, if it is not the labels'.
        judge_pass_at: The judge's lowest grade that counts as a pass.
        score_threshold: The lowest score that counts as a pass; 0.5 unless set.
        columns: Our name for a column and yours, such as `{"id": "qid"}`.
        label_words: Your word for a label and ours, such as `{"good": "pass"}`.
        encoding: The encoding of text files, such as `"gbk"`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        score_range: The lowest and highest score, such as `0-100`. Unset, 0 to 1.
        lower_is_better: Whether a low score is a pass.
        queue: The `LabelQueue` that chose the labels, or its file. They are then weighted.
        slices: Columns of the samples or the verdicts by which the rate is also given.

    Returns:
        The rate as `estimate`, `low` and `high`, and its `difference` from any baseline. `passed`
        says whether every gate passed. On pairs, the rate is how often people would prefer `a`.
        `to_markdown()` and `save_html(path)` show it as a scorecard.

    Raises:
        InputError: A table cannot be read, or the labels cannot correct these verdicts.

    Examples:
        >>> import pandas as pd
        >>> verdicts = pd.DataFrame({"id": range(1000), "verdict": ["pass", "fail"] * 500})
        >>> labels = pd.DataFrame({"id": range(100), "label": ["pass", "fail"] * 50})
        >>> rate = calibrate.estimate(labels, verdicts, min_rate=0.4)
        >>> rate.estimate, rate.passed
        (0.5, True)
    """
    limits = checked_limits(min_rate, max_drop, confidence, has_baseline=baseline is not None)
    if method not in ASSUMPTIONS:
        raise InputError(
            msg(
                "'{method}' is no method. {fix}",
                method=method,
                fix=suggest(str(method), ASSUMPTIONS),
            )
        )
    if baseline is None and baseline_labels is not None:
        raise InputError(
            msg("The baseline's labels need its verdicts too (`baseline`, --baseline).")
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
    by = (slices,) if isinstance(slices, str) else tuple(slices)
    settings = TableSettings(
        judge, scale, pass_at, judge_scale, judge_pass_at, score_threshold, options, by
    )
    dataset, judged = read_scored(labels, verdicts, samples, settings)
    read = columns_read(dataset, judged)
    if queue is not None:
        if baseline is not None:
            raise InputError(
                msg(
                    "A queue's labels give no valid difference from a baseline. Label a random "
                    "sample of this version for that."
                )
            )
        drawn = queue if isinstance(queue, LabelQueue) else LabelQueue.load(queue)
        found = queued_estimate(dataset, judged, drawn, confidence)
        sliced = queued_slices(dataset, judged, drawn, by, confidence)
        return replace(found, limits=limits, slices=sliced, columns_read=read)
    versions = [version_of(dataset, judged)]
    if baseline is not None:
        earlier, judged = read_scored(baseline_labels, baseline, samples, settings, dataset.scale)
        if earlier.scale != dataset.scale:
            raise InputError(
                msg(
                    "The labels are {new} and the baseline's are {old}. Check that the files "
                    "belong together.",
                    new=dataset.scale,
                    old=earlier.scale,
                )
            )
        versions.append(version_of(earlier, judged))
    (current, *baselines), design = align(versions)
    estimator = Estimator(method, confidence, design, dataset.scale.task == "pairwise")
    found = estimator.estimate(current, current.outcomes)
    sliced = version_slices([*baselines, current], by, estimator)
    found = replace(found, limits=limits, slices=sliced, columns_read=read)
    return with_baseline(found, current.outcomes, baselines[0], estimator) if baselines else found


def estimate_metrics(metrics: Sequence[Mapping[str, Any]], **shared: Any) -> ShownEstimates:
    """Estimate the pass rates of several metrics, and say where to look first.

    Args:
        metrics: For each metric, a dict of `estimate`'s arguments: at least `labels` and
            `verdicts`. Its key `metric` gives the name; unset, that is the verdicts' rubric.
        **shared: `estimate`'s arguments for every metric that does not give its own.

    Returns:
        The estimates by name in `metrics`, the advice of `diagnose` in `look_first`, and in
        `passed` whether every gate of every metric passed.

    Raises:
        InputError: As for `estimate`, or two metrics have the same name.

    Examples:
        >>> import pandas as pd
        >>> verdicts = pd.DataFrame({"id": range(1000), "verdict": ["pass", "fail"] * 500})
        >>> labels = pd.DataFrame({"id": range(100), "label": ["pass", "fail"] * 50})
        >>> rates = calibrate.estimate_metrics(
        ...     [
        ...         {"metric": "context-recall", "labels": labels, "verdicts": verdicts},
        ...         {"metric": "faithfulness", "labels": labels, "verdicts": verdicts},
        ...     ],
        ...     min_rate=0.9,
        ... )
        >>> rates.metrics["faithfulness"].estimate, rates.passed
        (0.5, False)
        >>> rates.look_first.split(":")[0]
        'Low context-recall points to retrieval'
    """
    if not metrics or not all(isinstance(each, Mapping) for each in metrics):
        raise InputError(
            msg("Give a list with a dict for each metric: its `labels` and `verdicts`.")
        )
    found = {}
    for number, own in enumerate(metrics, 1):
        arguments = {**shared, **own}
        given_name = arguments.pop("metric", None)
        try:
            inspect.signature(estimate).bind(**arguments)
        except TypeError as error:
            raise InputError(
                msg(
                    "Metric {number}: {error}. See `calibrate.estimate`.",
                    number=number,
                    error=error,
                )
            ) from None
        rate = estimate(**arguments)
        name = given_name or rate.metric
        if name in found:
            raise InputError(
                msg("Two pairs of files measure '{name}'. Name each with --metric.", name=name)
            )
        found[name] = replace(rate, metric=name)
    return ShownEstimates(found, diagnose(found) if len(found) > 1 else None)


def diagnose(estimates: Mapping[str, Estimate]) -> str:
    """Where in a RAG system to look first, from the estimates of several metrics.

    A metric is low if it is under its `min_rate` (or else 80%), or clearly under its baseline.

    Args:
        estimates: Results of `estimate`, by the metric's name. The names that point to a part of
            the system are those for context recall, faithfulness and answer relevance.

    Returns:
        The advice, in English.

    Examples:
        >>> import pandas as pd
        >>> verdicts = pd.DataFrame({"id": range(1000), "verdict": ["pass", "fail"] * 500})
        >>> labels = pd.DataFrame({"id": range(100), "label": ["pass", "fail"] * 50})
        >>> advice = calibrate.diagnose({"faithfulness": calibrate.estimate(labels, verdicts)})
        >>> advice.split(":")[0]
        'Low faithfulness points to generation'
    """
    return where_to_look(
        {
            name: each.estimate < each.limits.get("min_rate", DEFAULT_MIN_RATE)
            or (each.difference is not None and each.difference.high < 0)
            for name, each in estimates.items()
        }
    )
