"""The criteria that tables hold, and the judges' columns for each, where no study lists them."""

from collections.abc import Mapping, Sequence
from contextlib import closing

from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg
from calibrate.core.scales import Scale
from calibrate.data.column_names import KNOWN_KEYS, LABELS, VERDICTS, column_key
from calibrate.data.options import ReadOptions, TableSource
from calibrate.data.schema.criterion_names import Among, Criterion, find_words, without_marks
from calibrate.data.schema.criterion_options import Scales
from calibrate.data.schema.label_notes import CRITERION, NOTE_KEYS, note_column
from calibrate.data.schema.label_rows import holds_labels
from calibrate.data.sources import load_table, load_tables
from calibrate.data.table import Table, matching_column, with_our_names

_ROWS_LOOKED_AT = 500


def each_among(names: Sequence[str]) -> list[Among]:
    every = tuple(Criterion(name) for name in names)
    return [Among(own, every) for own in every]


def first_rows(source: TableSource, role: str, options: ReadOptions) -> Table:
    with closing(load_tables(source, role, options, _ROWS_LOOKED_AT)) as parts:
        return next(parts)


def criteria_by_columns(
    samples: TableSource,
    labels: "TableSource | None",
    verdicts: "TableSource | None",
    judges: Sequence[str],
    scale: Scales,
    options: ReadOptions,
) -> list[str]:
    """Columns of labels such as `faithful` and `relevant`, where judges are named after them.

    Without such judges they may as well be raters, so none is returned.
    """
    if {"label", "judge_correct"} & set(options.columns):
        return []
    table = first_rows(
        samples if labels is None else labels, "samples" if labels is None else "labels", options
    )
    if "label" in with_our_names(table, LABELS, options):
        return []
    named = {column_key(_split(typed)[0]) for typed in judges}
    headers = [
        header
        for header in table.frame.columns
        if column_key(header) not in KNOWN_KEYS | NOTE_KEYS | named
        and holds_labels(table.values(header), _scale_of(header, scale), options.label_words)
    ]
    names = list(dict.fromkeys(filter(None, map(without_marks, headers))))
    if not names[1:]:
        return []
    said = _judges_names(samples, verdicts, judges, options)
    # `gpt_faithful` is a judge's column, and no criterion beside `faithful`.
    theirs = {without_marks(h) for h in said if _is_longer(h, names)}
    names = [name for name in names if name not in theirs]
    among = each_among(names or [""])[0]
    found = {each[0].name for name in said if (each := among.judge_in(name))}
    return [name for name in names if name in found] if len(found) > 1 else []


def judge_columns(headers: Sequence[str], judges: Sequence[str], among: Among) -> dict[str, str]:
    """For one criterion, each `COLUMN[=MODEL]` with its judge's name.

    A judge is given as its column, `gpt_faithful`, or as what its columns share, `gpt`.
    """
    found = {header: each for header in headers if (each := among.judge_in(header))}
    own = {}
    for typed in judges:
        name, model = _split(typed) if matching_column(typed, headers) is None else (typed, "")
        columns = [h for h, (_, judge) in found.items() if column_key(judge) == column_key(name)]
        if column := matching_column(name, headers):
            columns = [column] if column in found or not among.every[1:] else columns
        if not columns:
            raise InputError(
                msg(
                    "No column says which criterion the judge '{judge}' answers. Give it a column "
                    "for each, named like '{judge}_{first}'. The criteria are {names}.",
                    judge=name,
                    first=among.every[0].name,
                    names=listed(each.name for each in among.every),
                )
            )
        for column in columns:
            criterion, judge = found.get(column, (among.own, column))
            if criterion == among.own:
                own[f"{column}={model}" if model else column] = judge
    return own


def _scale_of(header: str, scale: Scales) -> Scale | None:
    if isinstance(scale, Mapping):
        scale = scale.get(matching_column(without_marks(header), list(scale)) or "")
    return Scale.parse(scale) if scale else None


def _split(typed: str) -> tuple[str, str]:
    name, _, model = typed.rpartition("=") if "=" in typed else (typed, "", "")
    return name.strip(), model.strip()


def _is_longer(judge: str, names: Sequence[str]) -> bool:
    others = [name for name in names if name != without_marks(judge)]
    return bool(others) and each_among(others)[0].judge_in(judge) is not None


def _judges_names(
    samples: TableSource,
    verdicts: "TableSource | None",
    judges: Sequence[str],
    options: ReadOptions,
) -> list[str]:
    """Whatever could name a criterion on the judges' side."""
    if verdicts is not None:
        table = with_our_names(load_table(verdicts, "verdicts", options), VERDICTS, options)
        columns = ("judge", note_column(CRITERION, table.frame.columns))
        cells = [cell for column in columns for cell in table.values(column).categories]
        return cells or [h for h in table.frame.columns if column_key(h) not in KNOWN_KEYS]
    headers, found = list(first_rows(samples, "samples", options).frame.columns), []
    for name in (_split(typed)[0] for typed in judges):
        column = matching_column(name, headers)
        shared = [header for header in headers if find_words(name, header, exact=True)]
        found += [column] if column else shared
    return found
