"""Gather the labels of filled-in sheets, exports and other tables."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike

import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import listed, msg
from calibrate.data.cells import quoted
from calibrate.data.column_names import column_key
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options, source_name
from calibrate.data.questions import in_one_round
from calibrate.data.schema.criterion_options import Scales
from calibrate.data.schema.judged_text import JUDGED, refuse_other_text
from calibrate.data.schema.label_rows import UNNAMED_RATER, Labels
from calibrate.labelling.arriving import name_of, read_by_criterion, under_name
from calibrate.labelling.labels_file import labels_path
from calibrate.labelling.merge import Merged, merge_labels


def labels_import(
    files: "TableSource | Sequence[TableSource]",
    *,
    out: FilePath,
    rater: str | None = None,
    update: bool = False,
    criterion: str | None = None,
    scale: Scales = None,
    columns: Mapping[str, str] | None = None,
    label_words: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
) -> Merged:
    """Add the labels of filled-in sheets to a file. No label in the file is lost.

    Args:
        files: One or more sheets, exports or other labels tables, as paths or DataFrames.
        out: The CSV file that the labels are added to. It is made if need be.
        rater: Who gave these labels.
        update: Take a rater's changed label. The earlier file is kept aside.
        criterion: The name to keep these labels under, if they answer one question.
        scale: The scale of graded labels, such as `1-5`, unless calibrate asked for them. It can
            name the criteria that are graded: `{"relevant": "1-5"}`.
        columns: Our name for a column, and yours, such as `{"label": "result"}`.
        label_words: Your word for a label, and ours, such as `{"grounded": "pass"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.

    Returns:
        How many labels were `added`, `known` already and in the file in `total` and for each of
        its `criteria`, those `differing` from the file's as a DataFrame, and any `warnings`.

    Raises:
        InputError: A table cannot be read, the tables contradict each other, or `out` is no
            plain table of labels.

    Examples:
        >>> calibrate.labels_import("human_labels/starter/labels.csv", out="labels.csv").added
        260
    """
    options = read_options(
        columns=columns,
        label_words=label_words,
        encoding=encoding,
        sheet=sheet,
        rows=rows,
        records=records,
    )
    path = labels_path(out)
    sources = [files] if isinstance(files, str | PathLike | pd.DataFrame) else list(files)
    if not sources:
        raise InputError(msg("Name at least one file of labels to import."))
    names = [
        source_name(source, f"labels ({number})" if sources[1:] else "labels")
        for number, source in enumerate(sources, 1)
    ]
    read = in_one_round(
        lambda options: [read_by_criterion(source, scale, options) for source in sources], options
    )
    warnings: list[str] = []
    filled: list[tuple[str, Labels]] = []
    for file, parts in zip(names, read, strict=True):
        warnings += [warning for part in parts for warning in part.warnings]
        own = [part for part in under_name(criterion, parts, file) if len(part.table)]
        filled += [(file, part) for part in _by(rater, own, file)]
        if not own:
            warnings.append(msg("{file}: no label is filled in.", file=file))
    arrived = [_as_one(parts) for parts in _by_criterion(filled)]
    return merge_labels(arrived, path, update=update, warnings=warnings)


def _by(rater: str | None, parts: list[Labels], file: str) -> list[Labels]:
    if not rater or not rater.strip():
        return parts
    if len(names := dict.fromkeys(name for part in parts for name in part.table["rater"])) > 1:
        raise InputError(
            msg(
                "{file}: --rater names one person, but it holds {names}.",
                file=file,
                names=quoted(names),
            )
        )
    return [replace(part, table=part.table.assign(rater=rater.strip())) for part in parts]


def _by_criterion(filled: list[tuple[str, Labels]]) -> list[list[tuple[str, Labels]]]:
    """Labels that name no criterion go with the others, so long as those name only one."""
    found: dict[str, list[tuple[str, Labels]]] = {}
    for file, part in filled:
        found.setdefault(column_key(name_of(part) or ""), []).append((file, part))
    return [filled] if len(found.keys() - {""}) == 1 else list(found.values())


def _as_one(parts: list[tuple[str, Labels]]) -> Labels:
    """One criterion's labels, from all the files that hold some."""
    files = quoted(dict.fromkeys(file for file, _ in parts))
    if len({part.scale for _, part in parts}) > 1:
        scales = listed(msg("{file} is {scale}", file=file, scale=p.scale) for file, p in parts)
        raise InputError(
            msg("These labels are on different scales: {scales}. Import them apart.", scales=scales)
        )
    table = pd.concat([part.table for _, part in parts], ignore_index=True)
    if JUDGED in table:
        refuse_other_text(
            table,
            table,
            what=msg("{files}: some of these labels", files=files),
            where=msg("others under the same id"),
            fix=msg("Give each version of the answers its own --out file."),
        )
    nameless = table["id"][table["rater"] == UNNAMED_RATER]
    if not nameless.is_unique:
        unnamed = quoted(file for file, part in parts if UNNAMED_RATER in set(part.table["rater"]))
        raise InputError(
            msg(
                "{unnamed} label the same items and do not say who filled them in. Import one at "
                "a time, each with --rater NAME.",
                unnamed=unnamed,
            )
        )
    table = table.groupby(["id", "rater", "label"], sort=False, as_index=False).first()
    if (twice := table.duplicated(["id", "rater"])).any():
        item, name = (quoted([each]) for each in table[twice].iloc[0][["id", "rater"]])
        raise InputError(
            msg(
                "{name} gives {item} different labels in {files}. Import the earlier file, then "
                "the later with --update; or, if two people filled them in, each with --rater "
                "NAME.",
                name=name,
                item=item,
                files=files,
            )
        )
    dev_only = frozenset().union(*(part.dev_only for _, part in parts))
    return Labels(table, parts[0][1].scale, dev_only=dev_only)
