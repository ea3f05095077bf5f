"""Judge the versions of a system on every criterion, and compare them on one page."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

import pandas as pd

from calibrate._certify.generated_scope import real_question_warnings
from calibrate._check.earlier_rules import earlier_rule_cautions
from calibrate._check.validity import cautions
from calibrate._deploy.score import shift_warnings
from calibrate._deploy.score_files import sole_writer
from calibrate._estimate.figures import Part
from calibrate._estimate.limits import checked_limits
from calibrate._estimate.slices import parts_by
from calibrate._run.dry_run import Preview
from calibrate._scorecard.card import Plan, make_card
from calibrate._scorecard.folder import check_folder, save_card
from calibrate._scorecard.judges import Criterion, Results, read_studies, with_judges
from calibrate._scorecard.judging import check_answers, judge_all, preview
from calibrate._scorecard.labels import find_labels
from calibrate._scorecard.pairing import Pairs, pair
from calibrate._scorecard.result import Scorecard
from calibrate._scorecard.versions import Sources, Version, read_versions
from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import is_free_of_data, msg, parse_language
from calibrate.data.options import ReadOptions, RowFilter, read_options
from calibrate.data.schema.samples import find_column
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.runner.session import RESUME

_log = logging.getLogger("calibrate")


def scorecard(
    answers: Sources,
    *,
    study: str | PathLike[str],
    out: str | PathLike[str],
    result: Results | None = None,
    labels: Sources = (),
    judge: str | Sequence[str] = (),
    slices: str | Sequence[str] = (),
    min_rate: float | None = None,
    max_drop: float | None = None,
    allow_uncertified: bool = False,
    confidence: float = 0.95,
    language: str = "en",
    text: bool = True,
    dry_run: bool = False,
    budget: float | None = None,
    batch: bool = False,
    wait: bool = True,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Scorecard | Preview:
    """Judge each version's answers on every criterion of a study, and compare them with the first.

    Args:
        answers: A samples table for each version, as paths or DataFrames, or a dict by name.
        study: The study file, which defines the criteria and the judges. It needs no labels.
        out: The folder for `report.html`, `scorecard.json`, `scorecard.md`, the items to label
            and the stored replies.
        result: The study's result, or its folder. Without it, every judge is uncertified.
        labels: Tables of people's labels on these answers, besides the study's. Give a dict by
            version for tables that do not say which text was labelled.
        judge: Judges to use, as `NAME` or `CRITERION=NAME`. Unset, the result's best.
        slices: Columns by which every figure is also given. Unset, the study's.
        min_rate: A gate, on 0..1: each later version's whole interval must be at least this.
        max_drop: A gate, on 0..1: any drop from the first version must surely be at most this.
        allow_uncertified: Let a gate pass on an uncertified judge's word, without labels.
        confidence: The confidence level of each rate, and of all the differences together.
        language: The language of the page and the Markdown: `en` or `zh`.
        text: If false, the page, the Markdown and the JSON quote no sample and no reply.
        dry_run: Call and write nothing, and return what `calibrate.dry_run` does.
        budget: The most to spend on all calls together, in the currency of the judges' prices.
        batch: Ask through the providers' batch services.
        wait: With `batch`, wait for the replies. If false, call again to collect them.
        columns: Our name for a column and yours, such as `{"id": "qid"}`. Unset, the study's.
        encoding: The encoding of text files, such as `"gbk"`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.
        progress: Called as replies arrive, with how far each judge is.
        notify: Called with each warning about the answers or the labels, before any call.

    Returns:
        The scorecard, with `passed`, `to_frame()`, `to_dict()` and `to_markdown()`.

    Raises:
        InputError: A file cannot be used, or the versions share no question.
        StoppedError: The run could not finish. The same call resumes it.

    Examples:
        >>> import pandas as pd
        >>> old = pd.read_json("human_labels/starter/samples.jsonl", lines=True)
        >>> new = old.assign(answer="Nobody knows.")
        >>> card = calibrate.scorecard(
        ...     {"old": old, "new": new}, study="judges/starter.yaml", out="reports/card"
        ... )
        >>> card
        <Scorecard: Provisional: new did worse than old>
    """
    language, folder = parse_language(language), Path(out).expanduser()
    options = RunOptions(budget=budget, batch=batch, wait=wait, progress=progress)
    options.check()
    limits = checked_limits(min_rate, max_drop, confidence, has_baseline=True)
    studies = read_studies(study)
    own = {k: v for k, v in studies[0].options.columns.items() if k not in ("label", "rater")}
    reading = read_options(
        columns=columns or own, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    versions = read_versions(answers, reading)
    if max_drop is not None and len(versions) == 1:
        raise InputError(msg("--max-drop needs two versions. Give the earlier one first."))
    pairs = pair(versions)
    parts = _slices(_several(slices), studies[0].slices, versions, pairs, reading)
    criteria = with_judges(studies, result, _several(judge), versions)
    check_answers(criteria, versions)
    check_folder(folder, versions)
    warnings, found = [*pairs.warnings, *_cautions(criteria, versions)], {}
    for criterion in criteria:
        found[criterion.name], notes = find_labels(criterion, versions, labels)
        warnings += notes
    warnings = [each for each in dict.fromkeys(warnings) if text or is_free_of_data(each)]
    if dry_run:
        seen = preview(criteria, versions, folder, options)
        judges = seen.judges if text else [replace(each, request={}) for each in seen.judges]
        return Preview(judges, [*warnings, *seen.warnings])
    for warning in warnings:
        notify(warning)
    plan = Plan(
        versions, pairs, parts, found, limits, confidence, allow_uncertified, folder, warnings
    )
    try:
        with sole_writer(folder):
            card, tables = make_card(plan, judge_all(criteria, versions, folder, options))
            card = card if text else card.without_text()
            return Scorecard(card, folder, save_card(card, tables, folder, language))
    except KeyboardInterrupt:
        raise StoppedError(msg("interrupted. {resume}", resume=RESUME)) from None


def _several(names: str | Sequence[str]) -> Sequence[str]:
    return [names] if isinstance(names, str) else names


def _slices(
    typed: Sequence[str],
    of_study: Sequence[str],
    versions: Sequence[Version],
    pairs: Pairs,
    options: ReadOptions,
) -> list[Part]:
    """A slice of the study's that the answers lack is left out."""
    every = pd.concat([version.samples[:0] for version in versions])
    columns = [find_column(every, name, options) for name in typed]
    columns = columns or [name for name in of_study if name in every]
    return parts_by(columns, {version.name: pairs.table(version) for version in versions})


def _cautions(criteria: Sequence[Criterion], versions: Sequence[Version]) -> Iterator[str]:
    for version in versions:
        yield from version.samples.attrs.get("warnings", ())
    for each in criteria:
        if each.findings and not each.objections:
            judge = each.findings.result.judge(each.judge)
            notes = [
                *cautions(judge.certificate, with_study=True),
                *earlier_rule_cautions(judge),
                *(note for v in versions for note in real_question_warnings(judge, v.samples)),
            ]
            for note in notes:
                yield msg("{judge} on {name}: {note}", judge=each.judge, name=each.name, note=note)
            for version in versions:
                for note in shift_warnings(each.findings, each.judge, version.samples):
                    yield msg(
                        "{version} on {name}: {note}",
                        version=version.name,
                        name=each.name,
                        note=note,
                    )
