"""Tables to files that open rightly in a spreadsheet and read back unchanged."""

import codecs
import json
import re
import shutil
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.records import VERDICT_COLUMNS, JudgeProfile, Verdicts
from calibrate.core.text_files import replacing, writing
from calibrate.data.cells import as_typed, cell_text, jsonable, may_nest
from calibrate.data.formats.formulas import guard
from calibrate.data.places import place_in

_ROWS_AT_ONCE = 50_000
_EXCEL_ROWS = 1_048_576
_EXCEL_CELL_CHARACTERS = 32_767
_NEEDS_ESCAPE_IN_XLSX = re.compile(
    r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x(?:00[01][0-9A-F]|005F|FFF[EF]))", re.IGNORECASE
)


def write_table(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write .csv, .xlsx, .jsonl or .parquet. A failure leaves the old file as it was."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in (".csv", ".xlsx", ".jsonl", ".parquet"):
        raise InputError(msg("{path}: name the file .csv, .xlsx, .jsonl or .parquet.", path=path))
    with replacing(path) as draft:
        if suffix == ".csv":
            append_csv(frame, draft)
        elif suffix == ".xlsx":
            _write_workbook(frame, draft, path)
        elif suffix == ".jsonl":
            _write_json_lines(frame, draft)
        else:
            _write_parquet(frame, draft)


def append_csv(frame: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Add rows to a CSV file with the same columns, or start one.

    Excel needs a byte-order mark to read anything but ASCII, while Python's csv module takes the
    mark for part of the first header. So a file gets it only once it holds such text.
    """
    path = Path(path).expanduser()
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        for text in _csv_text(frame, header=path.stat().st_size == 0):
            if not text.isascii():
                _mark_as_utf8(path)
            with path.open("ab") as file:
                file.write(text.encode())


def _mark_as_utf8(path: Path) -> None:
    with path.open("rb") as file:
        if file.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8:
            return
    with replacing(path) as draft, draft.open("wb") as marked, path.open("rb") as file:
        marked.write(codecs.BOM_UTF8)
        shutil.copyfileobj(file, marked)


def _csv_text(frame: pd.DataFrame, header: bool) -> Iterator[str]:
    if header:
        yield ",".join(_csv_cells(pd.Series(frame.columns))) + "\n"
    for start in range(0, len(frame), _ROWS_AT_ONCE):
        part = frame.iloc[start : start + _ROWS_AT_ONCE]
        columns = [_csv_cells(column) for _, column in part.items()]
        yield "\n".join(map(",".join, zip(*columns, strict=True))) + "\n"


def _csv_cells(column: pd.Series) -> list[str]:
    codes, distinct = pd.factorize(as_typed(column) if may_nest(column) else column)
    text = guard(as_typed(pd.Series(distinct)).fillna(""))
    # A spreadsheet may split at a semicolon or tab, and what followed could be a formula.
    text = text.mask(text.str.contains('[",;\t\r\n]'), '"' + text.str.replace('"', '""') + '"')
    cells: list[str] = np.array([*text.tolist(), ""], dtype=object)[codes].tolist()
    return cells


def _values(frame: pd.DataFrame) -> Iterator[tuple[Any, ...]]:
    plain = frame.astype(object)
    return plain.where(plain.notna(), None).itertuples(index=False, name=None)


def _write_json_lines(frame: pd.DataFrame, draft: Path) -> None:
    headers = list(map(str, frame.columns))
    with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        for row in _values(frame):
            record = dict(zip(headers, row, strict=True))
            file.write(json.dumps(record, ensure_ascii=False, default=jsonable) + "\n")


def _write_parquet(frame: pd.DataFrame, draft: Path) -> None:
    """A Parquet column has one type, so a mixed one is written as text."""
    mixed = {
        str(name): as_typed(column)
        for name, column in frame.items()
        if column.dtype == object and not all(isinstance(cell, list) for cell in column.dropna())
    }
    typed = frame.assign(**mixed)
    typed.attrs = {}
    typed.to_parquet(draft, index=False)


def _write_workbook(frame: pd.DataFrame, draft: Path, path: Path) -> None:
    from openpyxl import Workbook

    if len(frame) >= _EXCEL_ROWS:
        raise InputError(
            msg(
                "{path}: a sheet holds {rows:,} rows. Write a .csv file instead.",
                path=path,
                rows=_EXCEL_ROWS,
            )
        )
    rows = [
        [_workbook_value(value, path, number) for value in row]
        for number, row in enumerate([tuple(map(str, frame.columns)), *_values(frame)], 1)
    ]
    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"
    with draft.open("wb") as file:
        for row in rows:
            sheet.append([text_cell(sheet, one) if isinstance(one, str) else one for one in row])
        book.save(file)


def text_cell(sheet: Any, text: str) -> Any:
    """A cell for an openpyxl sheet that holds `text` as text, whatever it looks like."""
    from openpyxl.cell import WriteOnlyCell

    cell = WriteOnlyCell(sheet, _escaped(text))
    cell.data_type = "s"  # openpyxl would take a leading = for a formula
    cell.quotePrefix = text.startswith(("=", "+", "-", "@"))  # and so would Excel, on an edit
    return cell


def _escaped(text: str) -> str:
    return _NEEDS_ESCAPE_IN_XLSX.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _workbook_value(value: Any, path: Path, row: int) -> Any:
    # A spreadsheet keeps only 15 digits of a number.
    if value is None or (isinstance(value, int | float) and abs(value) < 1e15):
        return value
    text = cell_text(value) or ""
    if len(_escaped(text)) > _EXCEL_CELL_CHARACTERS:
        raise InputError(
            msg(
                "{where}: a cell of {count:,} characters is over Excel's limit of {most:,}. Write "
                "a .csv or .jsonl file instead.",
                where=place_in(path, "row", row),
                count=len(text),
                most=_EXCEL_CELL_CHARACTERS,
            )
        )
    return text


def write_verdicts(verdicts: Verdicts, path: str | PathLike[str]) -> None:
    """Write a verdict table, with what `read_verdicts` needs to know about each judge."""
    table = verdicts.table.reset_index(drop=True)
    scored = set(table["judge"][table["score"].notna()].unique())
    about = pd.DataFrame(
        [_judge_columns(judge, judge.name in scored) for judge in verdicts.judges],
        [judge.name for judge in verdicts.judges],
        dtype=object,
    )
    positions = about.index.get_indexer(pd.Index(table["judge"]))
    columns = {name: table[name] for name in VERDICT_COLUMNS}
    for name, values in about.items():
        spread = pd.Series(pd.Categorical(as_typed(values)).take(positions, allow_fill=True))
        if name == "model":
            columns["model"] = as_typed(table["model"]).fillna(as_typed(spread))
        elif name not in columns:
            columns[str(name)] = spread
    always = ("id", "judge", "order", "repeat", "verdict")
    kept = {name: cells for name, cells in columns.items() if name in always or cells.notna().any()}
    write_table(pd.DataFrame(kept, copy=False), path)


def _judge_columns(judge: JudgeProfile, scored: bool) -> dict[str, Any]:
    return {
        **judge.factors,
        "model": judge.model,
        "scale": str(judge.scale),
        "pass_at": judge.pass_at,
        "score_threshold": judge.score_threshold if scored else None,
        "score_range": judge.configuration.get("score_range") if scored else None,
        "lower_is_better": True if scored and judge.lower_is_better else None,
        "family": judge.family,
        "own_names": list(judge.own_names) or None,
    }
