"""Give each rater a blind sheet."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.data.cells import quoted
from calibrate.data.options import FilePath, RowFilter, TableSource, read_options
from calibrate.data.schema.criterion_options import Scales
from calibrate.labelling.asking import prepare
from calibrate.labelling.blind import blind_items
from calibrate.labelling.overlap import check_overlap, divide


@dataclass(frozen=True)
class Sheets:
    paths: tuple[Path, ...]
    items: int
    warnings: tuple[str, ...]
    counts: tuple[int, ...]
    """How many of the items each path holds."""
    criteria: Mapping[str, str]
    """Each criterion that raters answer, with its scale."""
    labels: Path | None
    """The CSV file in which the study expects the labels."""


def labels_sheet(
    samples: TableSource,
    rubric: FilePath | Sequence[FilePath] = (),
    *,
    study: FilePath | None = None,
    criteria: str | Sequence[str] = (),
    out: FilePath,
    scale: Scales = None,
    language: str = "en",
    raters: str | Sequence[str] = (),
    overlap: int | None = None,
    columns: Mapping[str, str] | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    rows: RowFilter | None = None,
    records: str | None = None,
) -> Sheets:
    """Write samples as a workbook to be labelled blind, with no server.

    Args:
        samples: The samples to label, as a path or a DataFrame. They need ids.
        rubric: The judges' rubric: a built-in name or a YAML file. With several, raters answer
            them all, and see each item once.
        study: In place of `rubric` and `scale`, a study file, whose criteria are asked.
        criteria: Ask only these of the study's criteria.
        out: A new xlsx file.
        scale: Grades such as `1-5`. Unset, binary or pairwise. With several rubrics, it can
            name those that are graded: `{"answer-relevance": "1-5"}`.
        language: What raters read: `en` or `zh`.
        raters: People's names. Each gets a workbook named after `out`, in an order of its own.
        overlap: Give every rater this many common items, and divide the rest. Unset, each gets all.
        columns: Our name for a column, and yours, such as `{"answer": "reply"}`.
        encoding: The encoding of text files, such as `gbk`. Unset, it is detected.
        sheet: The sheet to read in an xlsx workbook.
        rows: Read only the rows with these values, such as `{"source": "EVAL"}`.
        records: Where a JSON file keeps its list of records, such as `results.results`.

    Returns:
        The `paths` written, the number of `items`, their `counts` in each, and any `warnings`.

    Raises:
        InputError: The samples do not fit the rubric, or a workbook exists already.

    Examples:
        >>> batch = calibrate.labels_next("human_labels/starter/samples.jsonl", count=5).samples
        >>> written = calibrate.labels_sheet(batch, "faithfulness", out="batch.xlsx", raters="ann")
        >>> written.paths[0].name, written.items
        ('batch-ann.xlsx', 5)
    """
    from calibrate.labelling.sheet import write_sheet  # openpyxl is slow to import

    options = read_options(
        columns=columns, encoding=encoding, sheet=sheet, rows=rows, records=records
    )
    paths = sheet_paths(out, raters, overlap)
    asked = prepare(samples, rubric, study, criteria, scale, language, options)
    shares = divide(asked.samples, len(paths), overlap)
    for (path, rater), share in zip(paths.items(), shares, strict=True):
        write_sheet(asked.form, blind_items(asked.form, share), rater, path)
    items, counts = len(asked.samples), tuple(map(len, shares))
    return Sheets(tuple(paths), items, asked.warnings, counts, asked.scales, asked.labels)


def sheet_paths(out: FilePath, raters: str | Sequence[str], overlap: int | None) -> dict[Path, str]:
    """Each workbook to be written, with its rater's name."""
    out, raters = Path(out).expanduser(), [raters] if isinstance(raters, str) else raters
    if out.suffix.lower() != ".xlsx":
        raise InputError(msg("{out}: the sheet is a workbook. Name it .xlsx.", out=out))
    names = [name.strip() for name in raters]
    tags = [re.sub(r"[^\w@.-]+", "_", name) for name in names]
    if not all(names) or len({tag.casefold() for tag in tags}) < len(names):
        raise InputError(
            msg("--rater: each needs a name of their own, and got {names}.", names=quoted(raters))
        )
    paths = [out.with_stem(f"{out.stem}-{tag}") for tag in tags] or [out]
    for path in paths:
        if path.exists():
            raise InputError(
                msg("{path} exists, and may hold labels. Choose another --out.", path=path)
            )
    check_overlap(overlap, len(names), msg("Name each with --rater."))
    return dict(zip(paths, names or [""], strict=True))
