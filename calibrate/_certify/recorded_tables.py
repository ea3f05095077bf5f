"""The tables that `certify` is given, read for one question or for each of several."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from calibrate.core.each_criterion import read_each
from calibrate.core.errors import InputError
from calibrate.core.label_queue import LabelQueue
from calibrate.core.messages import listed, msg
from calibrate.core.records import Dataset, Verdicts
from calibrate.data.column_names import column_key
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.questions import in_one_round
from calibrate.data.schema.claims import labels_from_reviews, reviews_as_labels
from calibrate.data.schema.criterion_names import Among, check_names
from calibrate.data.schema.criterion_options import (
    Scales,
    pass_mark_of_each,
    scale_hints,
    scale_of_each,
)
from calibrate.data.schema.criterion_search import (
    criteria_by_columns,
    each_among,
    first_rows,
    judge_columns,
)
from calibrate.data.schema.criterion_verdicts import OtherCriteriaError, distinct_names
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.label_notes import SeveralCriteriaError
from calibrate.data.schema.verdict_sources import judge_headers, verdict_reader
from calibrate.queues.progress import at_look

Read = tuple[Dataset, Verdicts]


@dataclass(frozen=True)
class RecordedTables:
    samples: TableSource
    labels: "TableSource | None"
    verdicts: "TableSource | None"
    judges: Sequence[str]
    queue: LabelQueue | None
    scale: Scales
    pass_at: int | None
    judge_scale: str | None
    judge_pass_at: int | None
    score_threshold: float | None

    def read(self, criteria: Sequence[str], options: ReadOptions) -> dict[str | None, Read]:
        """By criterion. Tables of one question have it under None."""
        verdict_reader(self.verdicts, self.judges)  # It refuses both, or neither.
        found = list(criteria)
        with suppress(InputError):  # Reading them in full says better what is wrong.
            tables = self.samples, self.labels, self.verdicts
            found = found or criteria_by_columns(*tables, self.judges, self.scale, options)
        if not found:
            try:
                return {None: self._read_one(options)}
            except SeveralCriteriaError as error:
                found = error.names
        return self._read_each(found, options, all_needed=bool(criteria))

    def _read_one(self, options: ReadOptions) -> Read:
        if not isinstance(self.scale, Mapping):
            return in_one_round(partial(self._read, None, self.scale), options)
        # Rows may yet turn out to name several criteria.
        in_one_round(partial(self._read, None, next(iter(self.scale.values()), None)), options)
        raise InputError(
            msg(
                "--scale names a criterion, but the tables hold one question. Give the scale "
                "alone, or name each criterion with --criterion."
            )
        )

    def _read_each(
        self, names: Sequence[str], options: ReadOptions, *, all_needed: bool
    ) -> dict[str | None, Read]:
        check_names(names, "--criterion")
        among = dict(zip(names, each_among(names), strict=True))
        scales = scale_of_each(self.scale, names)
        marks = pass_mark_of_each(self.pass_at, scales)
        # Judges with no scale of their own give grades only where people do.
        theirs = dict.fromkeys(names, self.judge_scale) if self.judge_scale else scales
        judges_marks = pass_mark_of_each(self.judge_pass_at, theirs)
        unjudged: dict[str, OtherCriteriaError] = {}

        def read_one(name: str) -> Read | None:
            own = replace(self, pass_at=marks[name], judge_pass_at=judges_marks[name])
            try:
                return in_one_round(partial(own._read, among[name], scales[name]), options)
            except OtherCriteriaError as error:
                unjudged[name] = error
                return None

        found = read_each(names, read_one, scale_hints(scales))
        read: dict[str | None, Read] = {name: each for name, each in found.items() if each}
        if not unjudged:
            return read
        if all_needed or not read:
            raise next(iter(unjudged.values()))
        notice = msg(
            "No judge is named after {names}, so those labels are left out.", names=listed(unjudged)
        )
        return {
            name: (replace(dataset, warnings=(*dataset.warnings, notice)), verdicts)
            for name, (dataset, verdicts) in read.items()
        }

    def _read(self, among: Among | None, scale: str | None, options: ReadOptions) -> Read:
        options, columns = (
            reviews_as_labels(options),
            dict(zip(self.judges, self.judges, strict=True)),
        )
        if among and self.judges:
            columns = self._own_columns(among, options)
        dataset = read_dataset(
            self.samples,
            self.labels,
            scale=scale,
            pass_at=self.pass_at,
            options=options,
            need_labels=self.queue is None,
            judges=judge_headers(list(columns)),
            among=among,
        )
        if self.queue is not None:
            dataset = at_look(dataset, self.queue)
        read = verdict_reader(self.verdicts, list(columns) if among else self.judges)
        if among and self.verdicts is not None:
            read = partial(read, among=among)
        recorded = read(
            dataset,
            scale=self.judge_scale,
            pass_at=self.judge_pass_at,
            score_threshold=self.score_threshold,
            options=options,
        )
        if among and columns:
            long = (judge.name for judge in recorded.judges)
            recorded = recorded.renamed(
                distinct_names(dict(zip(long, columns.values(), strict=True)))
            )
        reviewed = "judge_correct" in options.columns
        return labels_from_reviews(dataset, [recorded]) if reviewed else dataset, recorded

    def _own_columns(self, among: Among, options: ReadOptions) -> dict[str, str]:
        headers = list(first_rows(self.samples, "samples", options).frame.columns)
        columns = judge_columns(headers, self.judges, among)
        if not columns:
            raise OtherCriteriaError(
                msg("No judge's column is named after the criterion '{name}'.", name=among.own.name)
            )
        people = among.every_label_column(headers) if self.labels is None else []
        named = set(map(column_key, judge_headers(list(columns))))
        if both := [header for header in people if column_key(header) in named]:
            raise InputError(
                msg(
                    "The column '{column}' holds the human labels, so it cannot be a judge too.",
                    column=both[0],
                )
            )
        return columns
